// expect: svm-not-mapped
// The host may use coarse-grained SVM only between a map and an unmap.
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

int shared(cl_context context, cl_command_queue queue)
{
    int *fine = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 64, 0);
    int *coarse = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
    int sum = fine[0] = 1;
    clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, coarse, 64, 0, NULL, NULL);
    coarse[0] = 1;
    clEnqueueSVMUnmap(queue, coarse, 0, NULL, NULL);
#ifndef FIXED
    sum += coarse[0]; // <- here
#endif
    clSVMFree(context, coarse);
    clSVMFree(context, fine);
    return sum;
}
