/* Commands on images. Their own layout is the driver's, so only the other side is judged. */
#include "check/opencl/adapter.h"

static size_t channels_of(cl_channel_order order)
{
    switch (order) {
    case CL_RG:
    case CL_RA:
        return 2;
    case CL_RGB:
    case CL_sRGB:
        return 3;
    case CL_RGBA:
    case CL_BGRA:
    case CL_ARGB:
    case CL_ABGR:
    case CL_sRGBA:
    case CL_sBGRA:
        return 4;
    default:
        return 1;
    }
}

size_t pixel_size(const cl_image_format *format)
{
    const size_t channels = channels_of(format->image_channel_order);
    switch (format->image_channel_data_type) {
    case CL_SNORM_INT8:
    case CL_UNORM_INT8:
    case CL_SIGNED_INT8:
    case CL_UNSIGNED_INT8:
        return channels;
    case CL_SNORM_INT16:
    case CL_UNORM_INT16:
    case CL_SIGNED_INT16:
    case CL_UNSIGNED_INT16:
    case CL_HALF_FLOAT:
        return 2 * channels;
    case CL_SIGNED_INT32:
    case CL_UNSIGNED_INT32:
    case CL_FLOAT:
        return 4 * channels;
    case CL_UNORM_SHORT_565:
    case CL_UNORM_SHORT_555:
        return 2;
    case CL_UNORM_INT_101010:
    case CL_UNORM_INT_101010_2:
        return 4;
    default:
        return 1;
    }
}

/* Where the image's pixels lie on the other side. Just the first byte, if the image cannot be
 * asked. */
static region pixels(const char *call, cl_mem image, region in, const size_t *extent,
                     size_t row_pitch, size_t slice_pitch)
{
    const handle known = handle_at(image);
    size_t pixel = 0;
    cl_mem_object_type type = 0;
    if (!call || !extent || known.type != HANDLE_MEMORY || !known.references ||
        REAL(clGetImageInfo)(image, CL_IMAGE_ELEMENT_SIZE, sizeof pixel, &pixel, NULL) !=
            CL_SUCCESS)
        return in;
    REAL(clGetMemObjectInfo)(image, CL_MEM_TYPE, sizeof type, &type, NULL);
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY && slice_pitch)
        row_pitch = slice_pitch; /* each of its rows is a slice */
    const size_t origin[3] = {0}, bytes[3] = {extent[0] * pixel, extent[1], extent[2]};
    return box(in, origin, bytes, row_pitch, slice_pitch);
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocks,
                          const size_t *origin, const size_t *extent, size_t row_pitch,
                          size_t slice_pitch, void *host, WAITS_AND_EVENT)
{
    BEGIN_COMMAND(blocks);
    const region to = pixels(call, image, address_range(host, 1), extent, row_pitch, slice_pitch);
    object_use(call, image);
    check_copy(&work, &to, NULL);
    return end_command(&work, REAL(clEnqueueReadImage)(queue, image, blocks, origin, extent,
                                                       row_pitch, slice_pitch, host, PASS_EVENTS));
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocks,
                           const size_t *origin, const size_t *extent, size_t row_pitch,
                           size_t slice_pitch, const void *host, WAITS_AND_EVENT)
{
    BEGIN_COMMAND(blocks);
    const region from = pixels(call, image, address_range(host, 1), extent, row_pitch, slice_pitch);
    object_use(call, image);
    check_copy(&work, NULL, &from);
    return end_command(&work, REAL(clEnqueueWriteImage)(queue, image, blocks, origin, extent,
                                                        row_pitch, slice_pitch, host, PASS_EVENTS));
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void *color,
                          const size_t *origin, const size_t *extent, WAITS_AND_EVENT)
{
    BEGIN_COMMAND(false);
    object_use(call, image);
    return end_command(&work,
                       REAL(clEnqueueFillImage)(queue, image, color, origin, extent, PASS_EVENTS));
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem source, cl_mem target,
                          const size_t *source_origin, const size_t *target_origin,
                          const size_t *extent, WAITS_AND_EVENT)
{
    BEGIN_COMMAND(false);
    object_use(call, source);
    object_use(call, target);
    return end_command(&work, REAL(clEnqueueCopyImage)(queue, source, target, source_origin,
                                                       target_origin, extent, PASS_EVENTS));
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer,
                                  const size_t *origin, const size_t *extent, size_t offset,
                                  WAITS_AND_EVENT)
{
    BEGIN_COMMAND(false);
    const region to = pixels(call, image, buffer_range(buffer, offset, 1), extent, 0, 0);
    object_use(call, image);
    check_copy(&work, &to, NULL);
    return end_command(&work, REAL(clEnqueueCopyImageToBuffer)(queue, image, buffer, origin, extent,
                                                               offset, PASS_EVENTS));
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image,
                                  size_t offset, const size_t *origin, const size_t *extent,
                                  WAITS_AND_EVENT)
{
    BEGIN_COMMAND(false);
    const region from = pixels(call, image, buffer_range(buffer, offset, 1), extent, 0, 0);
    object_use(call, image);
    check_copy(&work, NULL, &from);
    return end_command(&work, REAL(clEnqueueCopyBufferToImage)(queue, buffer, image, offset, origin,
                                                               extent, PASS_EVENTS));
}

/* Where the pixel lies in the buffer that the image lives in, if it has one. */
static size_t offset_of_pixel(cl_mem image, const size_t *origin)
{
    size_t pixel = 0, row_pitch = 0;
    REAL(clGetImageInfo)(image, CL_IMAGE_ELEMENT_SIZE, sizeof pixel, &pixel, NULL);
    REAL(clGetImageInfo)(image, CL_IMAGE_ROW_PITCH, sizeof row_pitch, &row_pitch, NULL);
    return origin[0] * pixel + origin[1] * row_pitch;
}

void *clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocks, cl_map_flags flags,
                        const size_t *origin, const size_t *extent, size_t *row_pitch,
                        size_t *slice_pitch, WAITS_AND_EVENT, cl_int *status)
{
    BEGIN_COMMAND(blocks);
    NEED_STATUS;
    object_use(call, image);
    void *host = REAL(clEnqueueMapImage)(queue, image, blocks, flags, origin, extent, row_pitch,
                                         slice_pitch, PASS_EVENTS, status);
    const size_t offset = call && host ? offset_of_pixel(image, origin) : 0;
    return end_map(&work, buffer_range(image, offset, 1), flags, host, *status);
}
