/* Commands that copy, fill, map or move buffers. */
#include "check/opencl/adapter.h"

static const region *if_known(const region *range)
{
    if (!range || range->claimed != SIDE_DEVICE)
        return range;
    return is_accounted_for((const void *)range->start.object) ? range : NULL;
}

void check_copy(const command *work, const region *to, const region *from)
{
    if (work->call)
        check_transfer(&(transfer){.call = work->call,
                                   .to = if_known(to),
                                   .from = if_known(from),
                                   .queue = work->lane,
                                   .blocks = work->blocks});
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t size, void *host, WAITS_AND_EVENT)
{
    BEGIN_COMMAND(blocks);
    const region to = address_range(host, size), from = buffer_range(buffer, offset, size);
    check_copy(&work, &to, &from);
    return end_command(
        &work, REAL(clEnqueueReadBuffer)(queue, buffer, blocks, offset, size, host, PASS_EVENTS));
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t size, const void *host, WAITS_AND_EVENT)
{
    BEGIN_COMMAND(blocks);
    const region to = buffer_range(buffer, offset, size), from = address_range(host, size);
    check_copy(&work, &to, &from);
    return end_command(
        &work, REAL(clEnqueueWriteBuffer)(queue, buffer, blocks, offset, size, host, PASS_EVENTS));
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target,
                           size_t source_offset, size_t target_offset, size_t size, WAITS_AND_EVENT)
{
    BEGIN_COMMAND(false);
    const region to = buffer_range(target, target_offset, size);
    const region from = buffer_range(source, source_offset, size);
    check_copy(&work, &to, &from);
    return end_command(&work, REAL(clEnqueueCopyBuffer)(queue, source, target, source_offset,
                                                        target_offset, size, PASS_EVENTS));
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, WAITS_AND_EVENT)
{
    BEGIN_COMMAND(false);
    const region to = buffer_range(buffer, offset, size);
    check_copy(&work, &to, NULL);
    return end_command(&work, REAL(clEnqueueFillBuffer)(queue, buffer, pattern, pattern_size,
                                                        offset, size, PASS_EVENTS));
}

region box(region in, const size_t *origin, const size_t *extent, size_t row_pitch,
           size_t slice_pitch)
{
    if (!origin || !extent)
        return in;
    in.width = extent[0];
    in.height = extent[1];
    in.depth = extent[2];
    in.row_pitch = row_pitch ? row_pitch : in.width;
    in.slice_pitch = slice_pitch ? slice_pitch : in.height * in.row_pitch;
    in.start.at += origin[0] + origin[1] * in.row_pitch + origin[2] * in.slice_pitch;
    return in;
}

#define BUFFER_BOX(side) \
    box(buffer_range(side, 0, 0), side##_origin, extent, side##_row, side##_slice)
#define HOST_BOX(side) box(address_range(side, 0), side##_origin, extent, side##_row, side##_slice)

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                               const size_t *buffer_origin, const size_t *host_origin,
                               const size_t *extent, size_t buffer_row, size_t buffer_slice,
                               size_t host_row, size_t host_slice, void *host, WAITS_AND_EVENT)
{
    BEGIN_COMMAND(blocks);
    const region to = HOST_BOX(host), from = BUFFER_BOX(buffer);
    check_copy(&work, &to, &from);
    return end_command(&work,
                       REAL(clEnqueueReadBufferRect)(queue, buffer, blocks, buffer_origin,
                                                     host_origin, extent, buffer_row, buffer_slice,
                                                     host_row, host_slice, host, PASS_EVENTS));
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                const size_t *buffer_origin, const size_t *host_origin,
                                const size_t *extent, size_t buffer_row, size_t buffer_slice,
                                size_t host_row, size_t host_slice, const void *host,
                                WAITS_AND_EVENT)
{
    BEGIN_COMMAND(blocks);
    const region to = BUFFER_BOX(buffer), from = HOST_BOX(host);
    check_copy(&work, &to, &from);
    return end_command(&work,
                       REAL(clEnqueueWriteBufferRect)(queue, buffer, blocks, buffer_origin,
                                                      host_origin, extent, buffer_row, buffer_slice,
                                                      host_row, host_slice, host, PASS_EVENTS));
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem source, cl_mem target,
                               const size_t *source_origin, const size_t *target_origin,
                               const size_t *extent, size_t source_row, size_t source_slice,
                               size_t target_row, size_t target_slice, WAITS_AND_EVENT)
{
    BEGIN_COMMAND(false);
    const region to = BUFFER_BOX(target), from = BUFFER_BOX(source);
    check_copy(&work, &to, &from);
    return end_command(&work, REAL(clEnqueueCopyBufferRect)(
                                  queue, source, target, source_origin, target_origin, extent,
                                  source_row, source_slice, target_row, target_slice, PASS_EVENTS));
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                         size_t offset, size_t size, WAITS_AND_EVENT, cl_int *status)
{
    BEGIN_COMMAND(blocks);
    NEED_STATUS;
    const region part = buffer_range(buffer, offset, size);
    if (call && is_accounted_for(buffer))
        check_region(call, "the region", &part);
    void *host =
        REAL(clEnqueueMapBuffer)(queue, buffer, blocks, flags, offset, size, PASS_EVENTS, status);
    return end_map(&work, part, flags, host, *status);
}

void *end_map(const command *work, region part, cl_map_flags flags, void *host, cl_int status)
{
    if (work->call && host && is_accounted_for((const void *)part.start.object))
        note_mapped(work->call, part.start, part.width, (uintptr_t)host, maps_for_writing(flags),
                    work->lane);
    end_command(work, status);
    return host;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem object, void *host, WAITS_AND_EVENT)
{
    BEGIN_COMMAND(false);
    if (call && is_accounted_for(object))
        check_unmap(call, in_object(object, 0), (uintptr_t)host, work.lane);
    return end_command(&work, REAL(clEnqueueUnmapMemObject)(queue, object, host, PASS_EVENTS));
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                  cl_mem_migration_flags flags, WAITS_AND_EVENT)
{
    BEGIN_COMMAND(false);
    for (cl_uint i = 0; objects && i < count; i++)
        object_use(call, objects[i]);
    return end_command(&work,
                       REAL(clEnqueueMigrateMemObjects)(queue, count, objects, flags, PASS_EVENTS));
}
