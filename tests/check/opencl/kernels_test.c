/* Correct launches that are easy to mistake for wrong ones. ferry check must find nothing. */
#include "device.h"

enum { SIZE = 256 };

static void run(cl_kernel kernel)
{
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
}

/* The second word holds what an earlier owner of the memory might have left there. */
static void run_on_stale_bytes(const char *source)
{
    cl_kernel kernel = build_kernel_with(source, "first", "-DUNUSED");
    void *other = malloc(SIZE), *words[4] = {NULL, other};
    cl_mem table = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof words, (void *)words, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof table, &table));
    run(kernel);
    CHECK(clFinish(queue));
    CHECK(clReleaseMemObject(table));
    CHECK(clReleaseKernel(kernel));
    free(other);
}

static void run_on_host_address(const char *source)
{
    cl_kernel kernel = build_kernel(source, "first");
    cl_mem out = new_buffer(SIZE);
    void *base = malloc(SIZE);
    CHECK(clSetKernelArg(kernel, 0, sizeof out, &out));
    /* ferry-lint: ignore host-pointer-on-device */
    CHECK(clSetKernelArg(kernel, 1, sizeof base, (void *)&base));
    run(kernel);
    CHECK(clFinish(queue));
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseKernel(kernel));
    free(base);
}

static void run_beside_mapped_svm(void)
{
    cl_kernel kernel = new_kernel();
    char *arena = clSVMAlloc(context, CL_MEM_READ_WRITE, (size_t)3 * SIZE, 0);
    CHECK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, arena + SIZE, SIZE, 0, NULL, NULL));
    for (size_t part = 0; part < 3; part += 2) {
        CHECK(clSetKernelArgSVMPointer(kernel, 0, arena + part * SIZE));
        run(kernel);
    }
    CHECK(clEnqueueSVMUnmap(queue, arena + SIZE, 0, NULL, NULL));
    CHECK(clFinish(queue));
    clSVMFree(context, arena);
    CHECK(clReleaseKernel(kernel));
}

/* The map and the free are enqueued before the kernels that they are to follow. */
static void run_before_what_was_enqueued_earlier(void)
{
    cl_kernel kernel = new_kernel();
    cl_command_queue later = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_event go = clCreateUserEvent(context, NULL);
    cl_mem out = new_buffer(SIZE);
    void *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0);
    void *host =
        clEnqueueMapBuffer(later, out, CL_FALSE, CL_MAP_WRITE, 0, SIZE, 1, &go, NULL, NULL);
    CHECK(clEnqueueSVMFree(later, 1, &shared, NULL, NULL, 0, NULL, NULL));
    CHECK(clSetKernelArg(kernel, 0, sizeof out, &out));
    run(kernel);
    CHECK(clSetKernelArgSVMPointer(kernel, 0, shared));
    run(kernel);
    CHECK(clFinish(queue));
    CHECK(clSetUserEventStatus(go, CL_COMPLETE));
    CHECK(clEnqueueUnmapMemObject(later, out, host, 0, NULL, NULL));
    CHECK(clFinish(later));
    CHECK(clReleaseEvent(go));
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseCommandQueue(later));
    CHECK(clReleaseKernel(kernel));
}

static void tune_by_trying(void)
{
    cl_kernel kernel = new_kernel();
    cl_mem out = new_buffer(SIZE);
    CHECK(clSetKernelArg(kernel, 0, sizeof out, &out));
    size_t group = 1 << 16;
    while (group && clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &group, &group, 0, NULL, NULL))
        group /= 4;
    EXPECT(group > 0 && group < 1 << 16);
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseKernel(kernel));
    EXPECT(clReleaseMemObject(NULL) == CL_INVALID_MEM_OBJECT);
}

int main(void)
{
    open_device(0);
    run_on_stale_bytes("typedef float real; kernel void first(global real *v) { v[0] = 1; }");
    run_on_stale_bytes("struct item { long id; global char *name; };"
                       "kernel void first(global struct item *it) { it->id = 1; }");
    run_on_stale_bytes("kernel void first(global int *v) { *(global char *)v = 1; }");
    run_on_host_address("kernel void first(global ulong *links, ulong base) { *links -= base; }");
    run_on_host_address("struct tag { ulong name; };"
                        "kernel void first(global int *out, struct tag unread) { *out = 1; }");
    run_beside_mapped_svm();
    run_before_what_was_enqueued_earlier();
    tune_by_trying();
    return close_device();
}
