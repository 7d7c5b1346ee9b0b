/* Moves the whole image, a piece to a thread at a time. */
#include "memory/copies/stream_copy.h"
#include "mirror/mirror.h"
#include "os/parallel.h"

typedef struct sweep {
    const ferry_mirror *mirror;
    bool walked, streamed;
    fy_strays strays;
} sweep;

static fy_window window_of(const fy_layout *layout, size_t piece, char *buffer)
{
    const fy_piece *bounds = &layout->pieces[piece];
    return (fy_window){buffer, bounds->offset, bounds[1].offset - bounds->offset, 0};
}

static size_t boundary(void *context, size_t piece)
{
    return ((const sweep *)context)->mirror->layout.pieces[piece].offset;
}

static fy_transfer transfer_of(sweep *job, bool upload)
{
    fy_transfer transfer = fy_image_transfer(job->mirror, upload, job);
    transfer.pieces = job->mirror->layout.piece_count;
    transfer.piece_size = job->mirror->layout.piece_size;
    transfer.boundary = boundary;
    return transfer;
}

/* The bytes of a solid that lie in a window. */
typedef struct slice {
    char *host, *staged;
    size_t size;
} slice;

static const fy_solid *first_solid(const fy_layout *layout, const fy_window *window)
{
    const size_t before = fy_count_up_to(&layout->solids->offset, layout->solid_count,
                                         sizeof(fy_solid), window->offset);
    return layout->solids + (before > 0 ? before - 1 : 0);
}

static bool next_slice(const fy_layout *layout, const fy_window *window, const fy_solid **next,
                       slice *found)
{
    const size_t window_end = window->offset + window->size;
    for (; *next < layout->solids + layout->solid_count && (*next)->offset < window_end; ++*next) {
        const fy_solid *solid = *next;
        const size_t begin = fy_max(solid->offset, window->offset);
        const size_t end = fy_min(solid->offset + solid->size, window_end);
        if (begin < end) {
            *found = (slice){(char *)solid->host + (begin - solid->offset),
                             window->buffer + (begin - window->offset), end - begin};
            ++*next;
            return true;
        }
    }
    return false;
}

/* ---- Up -------------------------------------------------------------------------------------- */

static void pack_part(sweep *job, fy_part *part, const fy_window *window)
{
    const fy_layout *layout = &job->mirror->layout;
    char *image = window->buffer + (part->offset - window->offset);
    fy_prefetch_cells(part[1].cells, false);
    fy_translation links;
    fy_select_links(&links, job->mirror->kernels, part, window);
    fy_translate_links(&links, layout);
    if (!job->walked)
        fy_find_stray_links(&links, layout, &job->strays);
    fy_record_links(&links, layout);
    if (part->padded)
        memset(image, 0, part[1].offset - part->offset);
    job->mirror->kernels->compress(part, links.device, image);
}

/* Packs in the cache, since streaming takes whole lines. */
static void stream_part(sweep *job, fy_part *part, const fy_window *window)
{
    _Alignas(64) char packed[FY_LARGEST_PART];
    const fy_window own = {packed, part->offset, part[1].offset - part->offset, 0};
    pack_part(job, part, &own);
    fy_stream_copy(window->buffer + (own.offset - window->offset), packed, own.size);
}

/* Gaps are zeroed, so that the image never holds what an earlier transfer left in the buffer. */
static void pack_solids(const sweep *job, const fy_window *window)
{
    const fy_layout *layout = &job->mirror->layout;
    const size_t parts_end = layout->parts[layout->part_count].offset;
    if (window->offset + window->size <= parts_end)
        return;
    char *packed = window->buffer + (fy_max(parts_end, window->offset) - window->offset);
    const fy_solid *next = first_solid(layout, window);
    for (slice bytes; next_slice(layout, window, &next, &bytes);
         packed = bytes.staged + bytes.size) {
        memset(packed, 0, (size_t)(bytes.staged - packed));
        if (job->streamed)
            fy_stream_copy(bytes.staged, bytes.host, bytes.size);
        else
            memcpy(bytes.staged, bytes.host, bytes.size);
    }
    memset(packed, 0, (size_t)(window->buffer + window->size - packed));
}

static void pack_piece(void *context, size_t piece, char *buffer)
{
    sweep *job = context;
    const fy_layout *layout = &job->mirror->layout;
    const fy_window window = window_of(layout, piece, buffer);
    for (size_t i = layout->pieces[piece].first_part; i < layout->pieces[piece + 1].first_part; i++)
        (job->streamed ? stream_part : pack_part)(job, &layout->parts[i], &window);
    pack_solids(job, &window);
    if (job->streamed)
        fy_stream_fence();
    if (!job->walked)
        fy_find_stray_specials(layout, &window, &job->strays);
    fy_store_specials(layout, &window);
}

ferry_status fy_upload_image(ferry_mirror *mirror, bool walked)
{
    fy_layout *layout = &mirror->layout;
    FY_TRY(fy_share_outside_blocks(mirror, &(fy_window){.size = layout->image_size}));
    sweep job = {.mirror = mirror,
                 .walked = walked,
                 .streamed = fy_is_worth_streaming(mirror, layout->image_size)};
    fy_transfer transfer = transfer_of(&job, true);
    transfer.visit = pack_piece;
    if (walked)
        transfer.zeroed = (fy_extent){layout->image_size, layout->size - layout->image_size};
    else
        fy_sort_empties(layout);
    FY_TRY(fy_staging_run(mirror->device->staging, &transfer));
    return fy_require_no_strays(mirror, &job.strays, true);
}

/* ---- Down ------------------------------------------------------------------------------------ */

/* Translating is most of a sweep's work, and is needed only where a kernel has changed a link. */
static void unpack_links(sweep *job, fy_part *part, const fy_window *window)
{
    const fy_kernels *kernels = job->mirror->kernels;
    const size_t count = part[1].first_link - part->first_link;
    if (count == 0)
        return;
    fy_link_row fetched;
    kernels->list_staged_links(part, window->buffer + (part->offset - window->offset), fetched);
    if (part->seal && part->seal == kernels->seal(fetched, count))
        return;
    fy_translation links;
    fy_select_links(&links, kernels, part, window);
    fy_translate_links(&links, &job->mirror->layout);
    fy_take_links(&links, fetched, &job->mirror->layout, &job->strays);
}

static void unpack_piece(void *context, size_t piece, char *buffer)
{
    sweep *job = context;
    const fy_layout *layout = &job->mirror->layout;
    const fy_kernels *kernels = job->mirror->kernels;
    const fy_window window = window_of(layout, piece, buffer);
    fy_fetch_specials(layout, &window);
    for (size_t i = layout->pieces[piece].first_part; i < layout->pieces[piece + 1].first_part;
         i++) {
        fy_part *part = &layout->parts[i];
        fy_prefetch_cells(part[1].cells, false);
        unpack_links(job, part, &window);
        kernels->expand(part, buffer + (part->offset - window.offset));
    }
    const fy_solid *next = first_solid(layout, &window);
    for (slice bytes; next_slice(layout, &window, &next, &bytes);)
        kernels->write_changes(bytes.host, bytes.staged, bytes.size);
}

static void relink_specials(void *context, size_t begin, size_t end)
{
    sweep *job = context;
    for (size_t piece = begin; piece < end; piece++) {
        const fy_window window = window_of(&job->mirror->layout, piece, NULL);
        fy_relink_specials(&job->mirror->layout, &window, &job->strays);
    }
}

ferry_status fy_download_image(ferry_mirror *mirror)
{
    fy_layout *layout = &mirror->layout;
    FY_TRY(fy_require_same_links(mirror, 0, layout->part_count,
                                 &(fy_window){.size = layout->image_size}));
    sweep job = {.mirror = mirror};
    fy_transfer transfer = transfer_of(&job, false);
    transfer.visit = unpack_piece;
    FY_TRY(fy_staging_run(mirror->device->staging, &transfer));
    if (layout->special_count > 0)
        fy_parallel_for(mirror->threads, layout->piece_count, 4, relink_specials, &job);
    return fy_require_no_strays(mirror, &job.strays, false);
}
