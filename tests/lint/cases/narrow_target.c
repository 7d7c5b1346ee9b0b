// expect: double-free
// flags: -target i686-linux-gnu -ffreestanding
// Pointers are followed where they are narrower than ferry's own.
typedef struct _cl_mem *cl_mem;
cl_mem clCreateBuffer(void *context, unsigned long long flags, unsigned size, void *data, int *status);
int clReleaseMemObject(cl_mem buffer);

void both(void *context)
{
    struct {
        cl_mem in, out;
    } pair = {clCreateBuffer(context, 0, 64, 0, 0), clCreateBuffer(context, 0, 64, 0, 0)};
    clReleaseMemObject(pair.in);
    clReleaseMemObject(pair.out);
#ifndef FIXED
    clReleaseMemObject(pair.in); // <- here
#endif
}
