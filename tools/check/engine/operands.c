#include "operands.h"

#include "describe.h"
#include "engine.h"
#include "outside.h"

enum { NEARBY = 4096 }; /* an unknown address this far past a block was meant to be in it */

static size_t add_steps(size_t bytes, size_t count, size_t pitch)
{
    size_t steps;
    if (count > 1 && (__builtin_mul_overflow(count - 1, pitch, &steps) ||
                      __builtin_add_overflow(bytes, steps, &bytes)))
        return SIZE_MAX;
    return bytes;
}

static size_t extent_of(const region *r)
{
    size_t row_pitch = r->row_pitch ? r->row_pitch : r->width;
    size_t slice_pitch =
        r->slice_pitch ? r->slice_pitch : add_steps(row_pitch, r->height, row_pitch);
    return add_steps(add_steps(r->width, r->height, row_pitch), r->depth, slice_pitch);
}

/* Whether it would be a finding, in no block, unless the driver knows better. */
static bool is_doubtful(const fy_operand *it)
{
    return it->region->claimed == SIDE_DEVICE || it->host.kind == HOST_FREED;
}

fy_operand fy_operand_at(const char *call, const char *role, const region *r)
{
    fy_operand found = {.call = call, .role = role};
    if (!r || !r->width)
        return found;
    found.region = r;
    found.extent = extent_of(r);
    found.block = fy_block_at(r->start);
    if (found.block) {
        found.offset = fy_block_offset(found.block, r->start);
    } else if (!r->start.object) {
        found.host = host_block_at(r->start.at);
        found.is_drivers = is_doubtful(&found) && fy_driver_knows(r->start.at);
    }
    return found;
}

static bool refuse(report *finding, const fy_operand *it, const char *cure)
{
    fy_describe_host(finding, it->host);
    fy_conclude(finding, it->block, cure);
    return false;
}

static bool check_fits(const fy_operand *it, size_t offset, size_t size, const char *noun)
{
    if (offset <= size && it->extent <= size - offset)
        return true;
    return refuse(report_begin(AS_ERROR, "copy-out-of-bounds", stack_here(),
                               "%s: %s is %zu bytes at offset %zu, in %s of only %zu bytes",
                               it->call, it->role, it->extent, offset, noun, size),
                  it, "check both sizes and the offset, which are in bytes, not elements");
}

static bool check_pitch(const fy_operand *it)
{
    const region *r = it->region;
    if (r->height <= 1 || !r->row_pitch || r->width <= r->row_pitch)
        return true;
    return refuse(report_begin(AS_ERROR, "copy-out-of-bounds", stack_here(),
                               "%s: %s has rows of %zu bytes, but a pitch of only %zu", it->call,
                               it->role, r->width, r->row_pitch),
                  it, "give the pitch in bytes, from the start of one row to the next");
}

static bool refuse_direction(const fy_operand *it, const char *noun)
{
    return refuse(report_begin(AS_ERROR, "copy-direction", stack_here(),
                               "%s: %s should be on the %s, but is %s", it->call, it->role,
                               it->region->claimed == SIDE_HOST ? "host" : "device", noun),
                  it, "check the direction, and the order of the arguments");
}

/* The block's size, with as many of the blocks that carry on from it as the transfer needs. */
static size_t joined_size(const fy_operand *it)
{
    const allocation *made = &it->block->made;
    size_t size = made->size;
    while (made->is_virtual && size - it->offset < it->extent) {
        const fy_block *next = fy_block_live(fy_address(made->start.at + size));
        if (!next || !next->made.is_virtual || !next->made.size)
            break;
        size += next->made.size;
    }
    return size;
}

/* A variable's own size is unknown, but it cannot reach past the stack or module that holds it. */
static bool check_host_fits(const fy_operand *it, host_block host)
{
    size_t offset = it->region->start.at - host.start;
    if (host.kind == HOST_HEAP)
        return check_fits(it, offset, host.size, fy_host_noun(host.kind));
    if (!fy_is_live_host(host) || it->extent <= host.size - offset)
        return true;
    return refuse(report_begin(AS_ERROR, "copy-out-of-bounds", stack_here(),
                               "%s: %s is %zu bytes, but is in %s that ends within %zu bytes",
                               it->call, it->role, it->extent, fy_host_noun(host.kind),
                               host.size - offset),
                  it, "check the variable's size, and that a pointer was not given with &");
}

/* Whether the region takes a pitched block's rows to have no padding between them. A flat copy is
 * right if it takes the padding along, and so ends where a row or its padding does. */
static bool ignores_pitch(const fy_operand *it)
{
    const allocation *made = &it->block->made;
    const region *r = it->region;
    if (!made->row_size || made->row_size >= made->pitch || it->offset % made->pitch)
        return false;
    if (r->height > 1)
        return r->row_pitch == made->row_size;
    const size_t packed = made->size / made->pitch * made->row_size, rest = r->width % made->pitch;
    if (r->width <= made->row_size || r->width > packed || r->width % made->row_size)
        return false;
    return r->width == packed || (rest && rest != made->row_size);
}

/* A warning, since a program that ignores the pitch everywhere works. */
static void check_padding(const fy_operand *it)
{
    if (ignores_pitch(it))
        fy_conclude(
            report_begin(AS_WARNING, "pitch-ignored", stack_here(),
                         "%s: %s is taken as packed, but its rows of %zu bytes are %zu apart",
                         it->call, it->role, it->block->made.row_size, it->block->made.pitch),
            it->block, "use the 2D or 3D form of the call, with the allocation's pitch");
}

static bool check_in_block(const fy_operand *it)
{
    const fy_block *block = it->block;
    place start = it->region->start;
    if (!fy_check_alive(block, it->call, it->role))
        return false;
    if (!start.object && block->made.kind == MEMORY_DEVICE && it->region->claimed == SIDE_HOST)
        return refuse_direction(it, fy_block_noun(block));
    if (block->made.is_users_memory && !start.object)
        return check_host_fits(it, host_block_at(start.at));
    if (block->made.size && !check_fits(it, it->offset, joined_size(it), fy_block_noun(block)))
        return false;
    check_padding(it);
    return true;
}

/* The call says that it is on the device, but it is in no block and the driver disowns it. */
static bool check_stray(const fy_operand *it)
{
    uintptr_t address = it->region->start.at;
    if (it->host.kind != HOST_UNKNOWN)
        return refuse_direction(it, fy_host_noun(it->host.kind));
    if (!fy_driver_answers())
        return true;
    if (fy_host_can_read(address))
        return refuse_direction(it, fy_host_noun(HOST_UNKNOWN));

    fy_operand past = *it;
    past.block = fy_block_below(address);
    if (past.block) {
        size_t offset = address - past.block->made.start.at, size = past.block->made.size;
        if (offset - size < NEARBY || offset / sizeof(double) < size) /* or was scaled twice */
            return check_fits(&past, offset, size, fy_block_noun(past.block));
    }
    return refuse(report_begin(AS_ERROR, "invalid-pointer", stack_here(),
                               "%s: %s is %#zx, which is in no allocation", it->call, it->role,
                               (size_t)address),
                  it, "check that it was allocated, and that the allocation succeeded");
}

static bool check_outside_blocks(const fy_operand *it)
{
    const region *r = it->region;
    if (!r->start.object && !it->is_drivers && r->claimed == SIDE_DEVICE)
        return check_stray(it);
    if (!r->start.object && !r->start.at)
        return refuse(report_begin(AS_ERROR, "invalid-pointer", stack_here(), "%s: %s is NULL",
                                   it->call, it->role),
                      it, "check that it was allocated, and that the allocation succeeded");
    if (r->start.object || it->is_drivers || it->host.kind == HOST_UNKNOWN) {
        note_unchecked(UNCHECKED_BOUNDS);
        return true;
    }
    if (it->host.kind == HOST_FREED)
        return refuse(report_begin(AS_ERROR, "use-after-free", stack_here(),
                                   "%s: %s is host memory that was freed", it->call, it->role),
                      it, "free it after its last use");
    return check_host_fits(it, it->host);
}

bool fy_check_operand(const fy_operand *it)
{
    if (!it->region)
        return true;
    return fy_check_size(it->call, it->region->width) && check_pitch(it) &&
           (it->block ? check_in_block(it) : check_outside_blocks(it));
}

bool check_region(const char *call, const char *role, const region *wanted)
{
    if (!fy_engine_enter())
        return true;
    const fy_operand it = fy_operand_at(call, role, wanted);
    const bool is_right = fy_check_operand(&it);
    fy_engine_leave();
    return is_right;
}
