// expect: used-while-in-flight
// Only the last function plainly reads too early.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#define READ(blocking, to) clEnqueueReadBuffer(queue, buffer, blocking, 0, 4, to, 0, NULL, NULL)

void elsewhere(void);

int doubtful(cl_command_queue queue, cl_mem buffer, int *front, int *back, cl_bool blocking)
{
    int total = 0, value = 0;
    READ(CL_FALSE, &value);
    total += (int)sizeof value;
    elsewhere();
    total += value;

    READ(blocking, &value);
    total += value;

    if (blocking)
        READ(CL_FALSE, &value);
    else
        total += value;

    READ(CL_FALSE, front);
    front = back;
    total += front[0];

    READ(CL_FALSE, back + 1);
    return total + back[0];
}

int sum(cl_command_queue queue, cl_mem buffer)
{
    int values[4], total = 0;
    if (READ(CL_FALSE, values) != CL_SUCCESS)
        return -1;
    clFlush(queue);
#ifdef FIXED
    clFinish(queue);
#endif
    for (int i = 0; i < 4; i++)
        total += values[i]; // <- here
    return total;
}
