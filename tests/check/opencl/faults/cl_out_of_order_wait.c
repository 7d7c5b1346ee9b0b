// expect: freed-while-in-flight
// On an out-of-order queue, a later blocking write does not finish an earlier one.
#include "../device.h"

int main(void)
{
    open_device(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    static const char flag[4];
    char *values = calloc(64, 1);
    cl_mem first = new_buffer(64), second = new_buffer(sizeof flag);
    CHECK(clEnqueueWriteBuffer(queue, first, CL_FALSE, 0, 64, values, 0, NULL, NULL));
#ifdef FIXED
    CHECK(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
#endif
    CHECK(clEnqueueWriteBuffer(queue, second, CL_TRUE, 0, sizeof flag, flag, 0, NULL, NULL));
    free(values); // <- here
    CHECK(clReleaseMemObject(first));
    CHECK(clReleaseMemObject(second));
    return close_device();
}
