/* Correct uses of OpenCL that are easy to mistake for wrong ones. ferry check must find nothing. */
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include "device.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdatomic.h>

enum { SIZE = 256 };

static cl_mem buffer;
static atomic_int callbacks_due;

static void await_callbacks(void)
{
    CHECK(clFlush(queue));
    while (callbacks_due > 0)
        sched_yield();
}

static void *start_upload(cl_event *done)
{
    void *source = calloc(SIZE, 1);
    CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, SIZE, source, 0, NULL, done));
    CHECK(clFlush(queue));
    return source;
}

static cl_int status_of(cl_event event)
{
    cl_int status = CL_COMPLETE;
    CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

static void free_after_polling(void)
{
    cl_event done;
    void *source = start_upload(&done);
    while (status_of(done) > CL_COMPLETE)
        sched_yield();
    free(source);
    CHECK(clReleaseEvent(done));
}

static void free_after_another_queue_waited(void)
{
    cl_event done;
    void *source = start_upload(&done);
    cl_command_queue other = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    CHECK(clEnqueueMarkerWithWaitList(other, 1, &done, NULL));
    CHECK(clReleaseEvent(done));
    CHECK(clFinish(other));
    free(source);
    CHECK(clReleaseCommandQueue(other));
}

static void CL_CALLBACK free_source(cl_event event, cl_int status, void *source)
{
    free(source);
    EXPECT(status_of(event) <= status);
    callbacks_due--;
}

static void free_in_callback_of_released_event(void)
{
    cl_event done, gate = clCreateUserEvent(context, NULL);
    CHECK(clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL));
    void *source = start_upload(&done);
    callbacks_due++;
    CHECK(clSetEventCallback(done, CL_COMPLETE, free_source, source));
    CHECK(clReleaseEvent(done));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clReleaseEvent(gate));
    await_callbacks();
}

static void CL_CALLBACK release_buffer(cl_event event, cl_int status, void *other)
{
    (void)event, (void)status;
    CHECK(clReleaseMemObject(other));
    callbacks_due--;
}

/* The driver may run this callback before clSetEventCallback returns. */
static void release_in_callback_of_complete_event(void)
{
    cl_event done;
    CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &done));
    CHECK(clWaitForEvents(1, &done));
    callbacks_due++;
    CHECK(clSetEventCallback(done, CL_COMPLETE, release_buffer, new_buffer(SIZE)));
    await_callbacks();
    CHECK(clReleaseEvent(done));
}

static void CL_CALLBACK free_store(cl_mem object, void *store)
{
    (void)object;
    free(store);
    callbacks_due--;
}

static void free_store_in_destructor(void)
{
    void *store = calloc(SIZE, 1);
    cl_mem stored = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, SIZE, store, NULL);
    callbacks_due++;
    CHECK(clSetMemObjectDestructorCallback(stored, free_store, store));
    CHECK(clEnqueueCopyBuffer(queue, stored, buffer, 0, 0, SIZE, 0, NULL, NULL));
    CHECK(clReleaseMemObject(stored));
    CHECK(clFinish(queue));
    await_callbacks();
}

static void copy_the_last_corner(void)
{
    const size_t corner[3] = {12, 14, 0}, start[3] = {0}, extent[3] = {4, 2, 1};
    char *tile = calloc(4, 2);
    CHECK(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, corner, start, extent, 16, 0, 0, 0, tile,
                                  0, NULL, NULL));
    free(tile);
    CHECK(clEnqueueCopyBufferRect(queue, buffer, buffer, corner, start, extent, 16, 0, 16, 0, 0,
                                  NULL, NULL));
    CHECK(clFinish(queue));
}

static void CL_CALLBACK free_natively(void *source)
{
    free(*(void **)source);
}

static void free_in_native_kernel(void)
{
    cl_event done;
    void *source = start_upload(&done);
    CHECK(clEnqueueNativeKernel(queue, free_natively, (void *)&source, sizeof source, 0, NULL, NULL,
                                1, &done, NULL));
    CHECK(clFinish(queue));
    CHECK(clReleaseEvent(done));
}

/* The program has let go of the holder, but what was made from it keeps it alive. */
static void use_and_release(cl_mem holder, cl_mem made)
{
    CHECK(clReleaseMemObject(holder));
    CHECK(clEnqueueMigrateMemObjects(queue, 1, &holder, 0, 0, NULL, NULL));
    CHECK(clFinish(queue));
    CHECK(clReleaseMemObject(made));
}

static void use_what_is_kept_alive(void)
{
    const cl_buffer_region part = {0, SIZE / 2};
    cl_mem holder = new_buffer(SIZE);
    use_and_release(holder,
                    clCreateSubBuffer(holder, 0, CL_BUFFER_CREATE_TYPE_REGION, &part, NULL));
    holder = new_buffer(SIZE);
    const cl_image_desc row = {
        .image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = SIZE / 4, .buffer = holder};
    use_and_release(holder, new_image(0, row, NULL));
}

/* The last row needs no padding. */
static void read_padded_rows(void)
{
    const size_t origin[3] = {0}, extent[3] = {8, 4, 1};
    const cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 4};
    cl_mem image = new_image(0, shape, NULL);
    char *rows = malloc(3 * 64 + 8 * 4);
    CHECK(clEnqueueReadImage(queue, image, CL_TRUE, origin, extent, 64, 0, rows, 0, NULL, NULL));
    CHECK(clEnqueueCopyImageToBuffer(queue, image, buffer, origin, extent, SIZE - 8 * 4 * 4, 0,
                                     NULL, NULL));
    CHECK(clFinish(queue));
    free(rows);
    CHECK(clReleaseMemObject(image));
}

static void read_beside_mapped_pixels(void)
{
    const cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = SIZE / 4, .buffer = buffer};
    const size_t origin[3] = {1, 0, 0}, extent[3] = {1, 1, 1};
    cl_mem image = new_image(0, shape, NULL);
    size_t pitch;
    void *second = clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_WRITE, origin, extent, &pitch,
                                     NULL, 0, NULL, NULL, NULL);
    cl_uint first;
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof first, &first, 0, NULL, NULL));
    CHECK(clEnqueueUnmapMemObject(queue, image, second, 0, NULL, NULL));
    CHECK(clFinish(queue));
    CHECK(clReleaseMemObject(image));
}

static void free_again_after_a_refusal(void)
{
    void *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0);
    EXPECT(clEnqueueSVMFree(queue, 1, &shared, NULL, NULL, 1, NULL, NULL) != CL_SUCCESS);
    clSVMFree(context, shared);
}

static void CL_CALLBACK free_with_context(cl_context gone, void *source)
{
    (void)gone;
    free(source);
    callbacks_due--;
}

static void free_in_destructor_of_context(void)
{
    open_device(0);
    buffer = new_buffer(SIZE);
    callbacks_due++;
    CHECK(clSetContextDestructorCallback(context, free_with_context, start_upload(NULL)));
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    while (callbacks_due > 0)
        sched_yield();
}

static void free_after_an_extensions_event(void)
{
    __typeof__(&clEnqueueMarkerWithWaitList) enqueue_unseen = NULL;
    *(void **)&enqueue_unseen = dlvsym(RTLD_NEXT, "clEnqueueMarkerWithWaitList", "OPENCL_1.2");
    cl_event done;
    buffer = new_buffer(SIZE);
    void *source = start_upload(NULL);
    CHECK(enqueue_unseen(queue, 0, NULL, &done));
    CHECK(clWaitForEvents(1, &done));
    free(source);
    CHECK(clReleaseEvent(done));
    CHECK(clReleaseMemObject(buffer));
}

/* The loader's own function stands for an extension's, whose objects are made unseen, and may have
 * the addresses of released ones. This turns checks off for good, so it comes last. */
static void release_what_an_extension_made(void)
{
    open_device(0);
    EXPECT(clGetExtensionFunctionAddress("clCreateEventFromGLsyncKHR") != NULL);
    __typeof__(&clCreateBuffer) create_unseen = NULL;
    *(void **)&create_unseen = dlvsym(RTLD_NEXT, "clCreateBuffer", "OPENCL_1.0");
    for (int round = 0; round < 16; round++) {
        CHECK(clReleaseMemObject(new_buffer(SIZE)));
        CHECK(clReleaseMemObject(create_unseen(context, CL_MEM_READ_WRITE, SIZE, NULL, NULL)));
    }
    free_after_an_extensions_event();
    close_device();
}

static void run_all(cl_command_queue_properties properties)
{
    open_device(properties);
    buffer = new_buffer(SIZE);
    free_after_polling();
    free_after_another_queue_waited();
    free_in_callback_of_released_event();
    release_in_callback_of_complete_event();
    free_store_in_destructor();
    copy_the_last_corner();
    free_in_native_kernel();
    use_what_is_kept_alive();
    read_padded_rows();
    read_beside_mapped_pixels();
    free_again_after_a_refusal();
    CHECK(clReleaseMemObject(buffer));
    close_device();
}

int main(void)
{
    run_all(0);
    run_all(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    free_in_destructor_of_context();
    release_what_an_extension_made();
    return failed;
}
