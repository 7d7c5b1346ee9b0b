/* Memory objects, from creation to release. */
#include "check/opencl/adapter.h"

static const family memory_objects = {"clReleaseMemObject"};

static cl_mem memory_made(const char *call, cl_mem object, cl_int status, allocation made)
{
    if (!object)
        judged(call, status, made.size);
    if (!call || !object)
        return object;
    made.call = call;
    made.start = in_object(object, 0);
    made.kind = MEMORY_DEVICE;
    made.family = &memory_objects;
    if (made.size == 0)
        REAL(clGetMemObjectInfo)(object, CL_MEM_SIZE, sizeof made.size, &made.size, NULL);
    object_made(&made, HANDLE_MEMORY);
    return object;
}

/* A source that may crash the driver is judged before there is an object to copy it to. Returns it
 * if it is sound, and otherwise NULL. */
static const void *check_source(const char *call, cl_mem_flags flags, region source)
{
    const bool is_used =
        call && source.start.at && flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR);
    return is_used && check_region(call, "the source", &source) ? (const void *)source.start.at
                                                                : NULL;
}

static uintptr_t store_in(cl_mem_flags flags, const void *source)
{
    return flags & CL_MEM_USE_HOST_PTR ? (uintptr_t)source : 0;
}

/* ---- Buffers --------------------------------------------------------------------------------- */

static cl_mem buffer_made(const char *call, cl_mem buffer, cl_int status, cl_mem_flags flags,
                          size_t size, const void *source)
{
    memory_made(
        call, buffer, status,
        (allocation){.noun = "a buffer", .size = size, .host_store = store_in(flags, source)});
    if (buffer && source)
        note_contents(call, in_object(buffer, 0), (uintptr_t)source, size);
    return buffer;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *status)
{
    BEGIN_CALL_WITH_STATUS;
    const void *source = check_source(call, flags, address_range(host, size));
    cl_mem buffer = REAL(clCreateBuffer)(context, flags, size, host, status);
    return buffer_made(call, buffer, *status, flags, size, source);
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
                                    cl_mem_flags flags, size_t size, void *host, cl_int *status)
{
    BEGIN_CALL_WITH_STATUS;
    const void *source = check_source(call, flags, address_range(host, size));
    cl_mem buffer =
        REAL(clCreateBufferWithProperties)(context, properties, flags, size, host, status);
    return buffer_made(call, buffer, *status, flags, size, source);
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                         const void *details, cl_int *status)
{
    BEGIN_CALL_WITH_STATUS;
    allocation made = {.noun = "a sub-buffer"};
    const cl_buffer_region *part = details;
    if (call && part && type == CL_BUFFER_CREATE_TYPE_REGION && is_accounted_for(parent)) {
        const region within = buffer_range(parent, part->origin, part->size);
        check_region(call, "the region", &within);
        made.size = part->size;
        made.parent = within.start;
    }
    cl_mem buffer = REAL(clCreateSubBuffer)(parent, flags, type, details, status);
    return memory_made(call, buffer, *status, made);
}

/* ---- Images ---------------------------------------------------------------------------------- */

/* Where the image's pixels lie at `host`. */
static region pixels_at(const void *host, const cl_image_format *format, const cl_image_desc *shape)
{
    const cl_mem_object_type type = shape->image_type;
    size_t extent[3] = {shape->image_width * pixel_size(format), 1, 1};
    if (type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
        type == CL_MEM_OBJECT_IMAGE3D)
        extent[1] = shape->image_height;
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
        extent[2] = shape->image_array_size;
    else if (type == CL_MEM_OBJECT_IMAGE3D)
        extent[2] = shape->image_depth;
    return box(address_range(host, 0), (size_t[3]){0}, extent, shape->image_row_pitch,
               shape->image_slice_pitch);
}

/* An image may live in host memory, or in another object, which it then keeps alive. */
static allocation check_image(const char *call, cl_mem_flags flags, const cl_image_format *format,
                              const cl_image_desc *shape, const void *host)
{
    allocation made = {.noun = "an image"};
    if (!call || !format || !shape)
        return made;
    object_use(call, shape->buffer);
    if (is_accounted_for(shape->buffer))
        made.parent = in_object(shape->buffer, 0);
    else
        made.host_store =
            store_in(flags, check_source(call, flags, pixels_at(host, format, shape)));
    return made;
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                     const cl_image_desc *shape, void *host, cl_int *status)
{
    BEGIN_CALL_WITH_STATUS;
    const allocation made = check_image(call, flags, format, shape, host);
    cl_mem image = REAL(clCreateImage)(context, flags, format, shape, host, status);
    return memory_made(call, image, *status, made);
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties,
                                   cl_mem_flags flags, const cl_image_format *format,
                                   const cl_image_desc *shape, void *host, cl_int *status)
{
    BEGIN_CALL_WITH_STATUS;
    const allocation made = check_image(call, flags, format, shape, host);
    cl_mem image =
        REAL(clCreateImageWithProperties)(context, properties, flags, format, shape, host, status);
    return memory_made(call, image, *status, made);
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                       size_t width, size_t height, size_t row_pitch, void *host, cl_int *status)
{
    BEGIN_CALL_WITH_STATUS;
    const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                                 .image_width = width,
                                 .image_height = height,
                                 .image_row_pitch = row_pitch};
    const allocation made = check_image(call, flags, format, &shape, host);
    cl_mem image =
        REAL(clCreateImage2D)(context, flags, format, width, height, row_pitch, host, status);
    return memory_made(call, image, *status, made);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                       size_t width, size_t height, size_t depth, size_t row_pitch,
                       size_t slice_pitch, void *host, cl_int *status)
{
    BEGIN_CALL_WITH_STATUS;
    const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE3D,
                                 .image_width = width,
                                 .image_height = height,
                                 .image_depth = depth,
                                 .image_row_pitch = row_pitch,
                                 .image_slice_pitch = slice_pitch};
    const allocation made = check_image(call, flags, format, &shape, host);
    cl_mem image = REAL(clCreateImage3D)(context, flags, format, width, height, depth, row_pitch,
                                         slice_pitch, host, status);
    return memory_made(call, image, *status, made);
}

/* ---- The rest -------------------------------------------------------------------------------- */

cl_mem clCreatePipe(cl_context context, cl_mem_flags flags, cl_uint packet_size, cl_uint packets,
                    const cl_pipe_properties *properties, cl_int *status)
{
    BEGIN_CALL_WITH_STATUS;
    cl_mem pipe = REAL(clCreatePipe)(context, flags, packet_size, packets, properties, status);
    return memory_made(call, pipe, *status, (allocation){.noun = "a pipe"});
}

cl_int clRetainMemObject(cl_mem object)
{
    BEGIN_CALL;
    object_retain(call, object);
    return judged(call, REAL(clRetainMemObject)(object), 0);
}

/* Code that cleans up often releases NULL, and no harm is done. */
cl_int clReleaseMemObject(cl_mem object)
{
    BEGIN_CALL;
    object_release(call, object, &memory_objects);
    return judged(object ? call : NULL, REAL(clReleaseMemObject)(object), 0);
}
