/* Copies and memsets, in all their shapes. */
#include "call.h"
#include "driver.h"

typedef struct cudaExtent extent;

side destination_of(enum cudaMemcpyKind kind)
{
    if (kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice)
        return SIDE_DEVICE;
    return kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyHostToHost ? SIDE_HOST : SIDE_ANY;
}

side source_of(enum cudaMemcpyKind kind)
{
    if (kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice)
        return SIDE_DEVICE;
    return kind == cudaMemcpyHostToDevice || kind == cudaMemcpyHostToHost ? SIDE_HOST : SIDE_ANY;
}

static region region_of(const end *e, extent size)
{
    region made = {.start = {.at = e->address}, .claimed = e->claimed, .width = size.width};
    if (size.height > 1 || size.depth > 1) {
        made.height = size.height;
        made.depth = size.depth;
        made.row_pitch = e->row_pitch;
        made.slice_pitch = e->slice_pitch;
    }
    return made;
}

/* A fill, if `from` is NULL. */
static void moves(call *c, const end *to, const end *from, extent size, CUstream stream)
{
    if (c->phase != CALL_STARTING || !size.width || !size.height || !size.depth)
        return;
    if (c->outer)
        c->outer->reached_copy = true;
    needs(c, 0, size.height > 1 || size.depth > 1 ? 0 : size.width);

    region target = region_of(to, size), source = from ? region_of(from, size) : target;
    /* Where the device can address all of the host's memory, the direction is only a hint. */
    if (reaches_pageable(c->data->context))
        target.claimed = source.claimed = SIDE_ANY;
    const transfer wanted = {
        .call = c->name,
        .to = to->is_opaque ? NULL : &target,
        .from = !from || from->is_opaque ? NULL : &source,
        .queue = queue_for(c, stream == SYNCHRONOUS ? NULL : stream),
        .blocks = stream == SYNCHRONOUS,
        .unless_on_device = true,
        .stages_pageable = !from || from->staging != STAGED_NEVER,
        .stages_source = from && from->staging == STAGED_ALWAYS,
    };
    check_transfer(&wanted);
    if (wanted.queue == CAPTURED_QUEUE)
        note_queue_done(CAPTURED_QUEUE);
}

void copies(call *c, end to, end from, size_t width, size_t height, CUstream stream)
{
    moves(c, &to, &from, (extent){width, height, 1}, stream);
}

void fills(call *c, end to, size_t width, size_t height, CUstream stream)
{
    moves(c, &to, NULL, (extent){width, height, 1}, stream);
}

/* Only cudart knows where a symbol is, and it refuses a bad copy without asking the driver. */
void copies_symbol(call *c, size_t size, size_t offset)
{
    leave_to_driver(c);
    if (c->phase == CALL_FAILED && !c->reached_copy && c->result == cudaErrorInvalidValue)
        report_error("copy-out-of-bounds", "copy no more than sizeof the variable",
                     "%s copies %zu bytes at offset %zu, past the end of the variable", c->name,
                     size, offset);
}

/* ---- Boxes ----------------------------------------------------------------------------------- */

static end corner(uintptr_t base, side claimed, size_t pitch, size_t rows, struct cudaPos at)
{
    return (end){.address = base + at.x + (at.y + at.z * rows) * pitch,
                 .claimed = claimed,
                 .row_pitch = pitch,
                 .slice_pitch = pitch * rows};
}

static end pitched_end(struct cudaPitchedPtr box, side claimed, struct cudaPos at)
{
    return corner((uintptr_t)box.ptr, claimed, box.pitch, box.ysize, at);
}

void copies_pitched(call *c, const struct cudaMemcpy3DParms *copy, CUstream stream)
{
    needs(c, 0, 0);
    if (!copy)
        return;
    if (copy->dstArray || copy->srcArray) {
        leave_to_driver(c); /* the width is in the array's elements */
        return;
    }
    const end to = pitched_end(copy->dstPtr, destination_of(copy->kind), copy->dstPos);
    const end from = pitched_end(copy->srcPtr, source_of(copy->kind), copy->srcPos);
    moves(c, &to, &from, copy->extent, stream);
}

void fills_pitched(call *c, struct cudaPitchedPtr to, extent size, CUstream stream)
{
    const end box = pitched_end(to, SIDE_DEVICE, (struct cudaPos){0, 0, 0});
    moves(c, &box, NULL, size, stream);
}

static end typed_end(CUmemorytype type, const void *host, CUdeviceptr device, size_t pitch,
                     size_t rows, struct cudaPos at)
{
    if (type == CU_MEMORYTYPE_HOST)
        return corner((uintptr_t)host, SIDE_HOST, pitch, rows, at);
    if (type == CU_MEMORYTYPE_DEVICE || type == CU_MEMORYTYPE_UNIFIED)
        return corner(device, type == CU_MEMORYTYPE_DEVICE ? SIDE_DEVICE : SIDE_ANY, pitch, rows,
                      at);
    return (end){.claimed = SIDE_DEVICE, .is_opaque = true};
}

/* The driver's three structs name their members alike. A pitch of 0 means packed rows. */
#define END_OF(copy, which, rows, z)                                                    \
    typed_end((copy)->which##MemoryType, (copy)->which##Host, (copy)->which##Device,    \
              (copy)->which##Pitch ? (copy)->which##Pitch : (copy)->WidthInBytes, rows, \
              (struct cudaPos){(copy)->which##XInBytes, (copy)->which##Y, z})

void copies_2d(call *c, const CUDA_MEMCPY2D *copy, CUstream stream)
{
    if (copy)
        copies(c, END_OF(copy, dst, 0, 0), END_OF(copy, src, 0, 0), copy->WidthInBytes,
               copy->Height, stream);
}

#define DEFINE_COPY_3D(function, type)                                                         \
    void function(call *c, const type *copy, CUstream stream)                                  \
    {                                                                                          \
        if (!copy)                                                                             \
            return;                                                                            \
        const end to = END_OF(copy, dst, copy->dstHeight, copy->dstZ);                         \
        const end from = END_OF(copy, src, copy->srcHeight, copy->srcZ);                       \
        moves(c, &to, &from, (extent){copy->WidthInBytes, copy->Height, copy->Depth}, stream); \
    }

DEFINE_COPY_3D(copies_3d, CUDA_MEMCPY3D)
DEFINE_COPY_3D(copies_3d_peer, CUDA_MEMCPY3D_PEER)

/* ---- Batches --------------------------------------------------------------------------------- */

#if CUDA_VERSION >= 13000
/* Unlike the other copies, these promise to be done with a source on return only if asked to. */
static end batch_source(end from, CUmemcpySrcAccessOrder order)
{
    from.staging =
        order == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL ? STAGED_ALWAYS : STAGED_NEVER;
    return from;
}

void copies_each(call *c, batch all, CUstream stream)
{
    needs(c, 0, 0);
    if (!all.to || !all.from || !all.sizes || !all.attributes || !all.firsts ||
        !all.attribute_count)
        return;
    for (size_t i = 0, applying = 0; i < all.count; i++) {
        if (applying + 1 < all.attribute_count && all.firsts[applying + 1] <= i)
            applying++;
        const end from =
            batch_source((end){.address = all.from[i]}, all.attributes[applying].srcAccessOrder);
        copies(c, (end){.address = all.to[i]}, from, all.sizes[i], 1, stream);
    }
}

/* With an array on the other side these count its elements, so they fall short of the bytes. */
static end operand_end(const CUmemcpy3DOperand *operand, CUextent3D size)
{
    if (operand->type != CU_MEMCPY_OPERAND_TYPE_POINTER)
        return (end){.claimed = SIDE_DEVICE, .is_opaque = true};
    const size_t row = operand->op.ptr.rowLength, rows = operand->op.ptr.layerHeight;
    return corner(operand->op.ptr.ptr, SIDE_ANY, row ? row : size.width, rows ? rows : size.height,
                  (struct cudaPos){0, 0, 0});
}

void copies_each_box(call *c, const CUDA_MEMCPY3D_BATCH_OP *boxes, size_t count, CUstream stream)
{
    needs(c, 0, 0);
    for (size_t i = 0; boxes && i < count; i++) {
        const CUextent3D size = boxes[i].extent;
        const end to = operand_end(&boxes[i].dst, size);
        const end from = batch_source(operand_end(&boxes[i].src, size), boxes[i].srcAccessOrder);
        moves(c, &to, &from, (extent){size.width, size.height, size.depth}, stream);
    }
}
#endif
