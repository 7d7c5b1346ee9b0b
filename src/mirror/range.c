/* Moves one range of host bytes. Bytes that touch on the host touch in the image, so a range is one
 * stretch on both sides. */
#include "memory/copies/stream_copy.h"
#include "mirror/explain.h"
#include "mirror/mirror.h"

typedef struct range {
    ferry_mirror *mirror;
    uintptr_t host;
    fy_window whole;
    size_t piece_size;      /* pieces end on its multiples, so that none splits a leaf */
    size_t first_part, end; /* the parts that it covers, if it has any slot */
    fy_strays strays;
} range;

static uintptr_t piece_host(const range *job, size_t piece)
{
    const uintptr_t start = job->host - job->host % job->piece_size + piece * job->piece_size;
    return fy_min(fy_max(start, job->host), job->host + job->whole.size);
}

static fy_window window_of(const range *job, size_t piece, char *buffer)
{
    const uintptr_t host = piece_host(job, piece);
    return (fy_window){buffer, job->whole.offset + (host - job->host),
                       piece_host(job, piece + 1) - host, host};
}

static size_t part_index(const fy_layout *layout, uintptr_t host)
{
    return (size_t)(fy_part_at(layout, host) - layout->parts);
}

/* The parts of a piece whose links need translating. */
static fy_part *parts_of(const range *job, size_t piece, fy_part **end)
{
    const fy_layout *layout = &job->mirror->layout;
    if (job->first_part == job->end)
        return *end = layout->parts;
    *end = fy_part_at(layout, piece_host(job, piece + 1) - 1) + 1;
    return fy_part_at(layout, piece_host(job, piece));
}

/* The slot that has bytes on both sides of this address, or 0. */
static uintptr_t slot_across(const range *job, uintptr_t host)
{
    const fy_layout *layout = &job->mirror->layout;
    const fy_part *part = fy_part_at(layout, host);
    if (part && host % FY_GRANULE && fy_plane_has(part->cells[fy_cell_index(host)], FY_SLOT, host))
        return host - host % FY_GRANULE;
    const fy_special *special = fy_special_at(layout, job->whole.offset + (host - job->host));
    return special && special->slot < host ? special->slot : 0;
}

static bool has_slots(const range *job)
{
    const fy_layout *layout = &job->mirror->layout;
    const uintptr_t end = job->host + job->whole.size;
    if (fy_solid_at(layout, job->host))
        return false;
    for (uintptr_t at = job->host, next = 0; at < end; at = next) {
        next = fy_stretch_end(at, end, FY_CELL_SPAN);
        const fy_part *part = fy_part_at(layout, at);
        if (part[1].first_special > part->first_special ||
            fy_plane(part->cells[fy_cell_index(at)], FY_SLOT) & fy_granules_of(at, next))
            return true;
    }
    return false;
}

static ferry_status plan_range(range *job, size_t size)
{
    const ferry_mirror *mirror = job->mirror;
    const fy_layout *layout = &mirror->layout;
    if (!fy_layout_has(layout, job->host, size))
        return fy_fail(FERRY_ERROR_ARGUMENT, "the %zu bytes at %p are not all in the mirror", size,
                       (void *)job->host);
    job->whole =
        (fy_window){.offset = fy_offset_of(layout, job->host), .size = size, .host = job->host};
    const uintptr_t split = fy_max(slot_across(job, job->host), slot_across(job, job->host + size));
    if (split)
        return fy_fail_at_slot(layout, &mirror->roots, split, FERRY_ERROR_ARGUMENT,
                               "is split by the range of %zu bytes at %p", size, (void *)job->host);
    if (!has_slots(job))
        return FERRY_OK;
    job->first_part = part_index(layout, job->host);
    job->end = part_index(layout, job->host + size - 1) + 1;
    return FERRY_OK;
}

static size_t boundary(void *context, size_t piece)
{
    return window_of(context, piece, NULL).offset;
}

static void translate(const range *job, fy_translation *links, fy_part *part,
                      const fy_window *window)
{
    fy_select_links(links, job->mirror->kernels, part, window);
    fy_translate_links(links, &job->mirror->layout);
}

static void pack_piece(void *context, size_t piece, char *buffer)
{
    const range *job = context;
    const fy_layout *layout = &job->mirror->layout;
    const fy_window window = window_of(job, piece, buffer);
    const bool has_links = job->first_part < job->end; /* which are patched in the cache */
    fy_copy_bytes(buffer, (const char *)piece_host(job, piece), window.size,
                  !has_links && fy_is_worth_streaming(job->mirror, job->whole.size));
    fy_part *end = NULL;
    for (fy_part *part = parts_of(job, piece, &end); part < end; part++) {
        fy_translation links;
        translate(job, &links, part, &window);
        fy_stage_links(&links, links.device, &window);
        fy_record_links(&links, layout);
    }
    fy_store_specials(layout, &window);
}

static void unpack_piece(void *context, size_t piece, char *buffer)
{
    range *job = context;
    const fy_layout *layout = &job->mirror->layout;
    const fy_window window = window_of(job, piece, buffer);
    fy_fetch_specials(layout, &window);
    fy_part *end = NULL;
    for (fy_part *part = parts_of(job, piece, &end); part < end; part++) {
        fy_translation links;
        translate(job, &links, part, &window);
        fy_link_row fetched;
        fy_unstage_links(&links, fetched, &window);
        fy_take_links(&links, fetched, layout, &job->strays);
        fy_stage_links(&links, links.host, &window);
    }
    job->mirror->kernels->write_changes((char *)piece_host(job, piece), buffer, window.size);
}

static ferry_status transfer_range(range *job, bool upload)
{
    fy_transfer transfer = fy_image_transfer(job->mirror, upload, job);
    job->piece_size = fy_piece_size(job->whole.size, transfer.threads);
    transfer.pieces =
        (job->host + job->whole.size - 1) / job->piece_size - job->host / job->piece_size + 1;
    transfer.piece_size = job->piece_size;
    transfer.boundary = boundary;
    transfer.visit = upload ? pack_piece : unpack_piece;
    return fy_staging_run(job->mirror->device->staging, &transfer);
}

/* Ahead of the transfer, so that a refused range changes nothing. */
static ferry_status require_links_within(range *job)
{
    fy_layout *layout = &job->mirror->layout;
    FY_TRY(fy_require_mapped(job->mirror, job->first_part, job->end));
    fy_sort_empties(layout);
    for (size_t i = job->first_part; i < job->end; i++) {
        fy_translation links;
        translate(job, &links, &layout->parts[i], &job->whole);
        fy_find_stray_links(&links, layout, &job->strays);
    }
    fy_find_stray_specials(layout, &job->whole, &job->strays);
    return fy_require_no_strays(job->mirror, &job->strays, true);
}

ferry_status ferry_push_range(ferry_mirror *mirror, const void *host_address, size_t size)
{
    FY_TRY(fy_require_current(mirror));
    if (size == 0)
        return FERRY_OK;
    range job = {.mirror = mirror, .host = (uintptr_t)host_address};
    FY_TRY(plan_range(&job, size));
    FY_TRY(require_links_within(&job));
    FY_TRY(fy_share_outside_blocks(mirror, &job.whole));
    FY_TRY(fy_require_no_capture(mirror->device));
    const ferry_status status = transfer_range(&job, true);
    mirror->current = status == FERRY_OK;
    return status;
}

ferry_status ferry_pull_range(ferry_mirror *mirror, const void *host_address, size_t size)
{
    FY_TRY(fy_require_current(mirror));
    if (size == 0)
        return FERRY_OK;
    range job = {.mirror = mirror, .host = (uintptr_t)host_address};
    FY_TRY(plan_range(&job, size));
    FY_TRY(fy_require_same_links(mirror, job.first_part, job.end, &job.whole));
    FY_TRY(transfer_range(&job, false));
    fy_relink_specials(&mirror->layout, &job.whole, &job.strays);
    return fy_require_no_strays(mirror, &job.strays, false);
}
