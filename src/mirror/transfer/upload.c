#include "mirror/transfer/upload.h"

#include "memory/copies/stream_copy.h"
#include "mirror/trace/site.h"
#include "mirror/transfer/chunk.h"
#include "os/parallel.h"

typedef struct uploading {
    const fy_image *image;
    const fy_upload *upload;
    fy_fault *fault;
    bool streamed;
} uploading;

/* ---- Links that no walk has vouched for ------------------------------------------------------ */

static void check_link(const fy_image *image, uintptr_t slot, uintptr_t target, bool is_cursor,
                       fy_fault *fault)
{
    size_t offset = 0;
    const fy_spot spot = target ? fy_image_find(image, target, &offset) : FY_SENT;
    if (spot < (is_cursor ? FY_EMPTY : FY_SENT))
        fy_report(fault,
                  (fy_fault){FY_UNSENT_TARGET, slot,
                             .is_near = spot != FY_OUTSIDE && image->moving.map.has_lost_objects});
}

static void check_chunk(const fy_image *image, const fy_map *map, size_t index, unsigned moves,
                        fy_window window, fy_fault *fault)
{
    fy_chunk chunk;
    fy_chunk_open(&chunk, map, index, moves, window);
    uint64_t any = 0;
    for (size_t cell = 0; cell < FY_CHUNK_CELLS; cell++)
        any |= chunk.links[cell];
    if (!any)
        return;
    fy_chunk_gather(&chunk);
    for (size_t cell = 0; cell < FY_CHUNK_CELLS; cell++)
        FY_EACH_BIT (word, cell * FY_CELL_WORDS, chunk.links[cell]) {
            size_t offset = 0;
            const uintptr_t target = chunk.words[word];
            if (target && fy_image_find(image, target, &offset) != FY_SENT)
                check_link(image, fy_chunk_host(&chunk, word * FY_WORD), target,
                           fy_plane_has(map, FERRY_CURSORS_, chunk.begin + word * FY_WORD), fault);
        }
}

typedef struct checking {
    const fy_image *image;
    const fy_map *map;
    fy_window window;
    fy_fault *fault;
} checking;

static void check_chunks(void *context, size_t begin, size_t end)
{
    const checking *job = context;
    const size_t first = fy_chunk_index(job->map, job->window.begin);
    for (size_t i = begin; i < end; i++)
        check_chunk(job->image, job->map, first + i, FY_BOTH_WAYS, job->window, job->fault);
}

void fy_check_links(const fy_image *image, const fy_map *map, fy_window window, fy_fault *fault)
{
    if (map->planes[FERRY_LINKS_] && window.begin < map->packed_end &&
        window.end > map->packed_begin)
        fy_parallel_for(image->threads,
                        fy_chunk_index(map, window.end - 1) - fy_chunk_index(map, window.begin) + 1,
                        4, check_chunks, &(checking){image, map, window, fault});
    FY_EACH_SPECIAL (special, map, window)
        if (special->is_link)
            check_link(image, special->slot, fy_read_slot(special), true, fault);
}

/* ---- Filling a chunk ------------------------------------------------------------------------- */

static uintptr_t special_value(const uploading *job, fy_special *special, bool begins_here)
{
    const fy_image *image = job->image;
    if (fy_site_owns_memory(special->site))
        return special->value ? image->link_base + special->place : 0;
    if (!special->is_link)
        return special->site->kind == FERRY_SITE_SET ? special->value : 0;

    const uintptr_t target = fy_read_slot(special);
    size_t offset = 0;
    if (begins_here)
        special->value = target;
    if (target && job->upload->layer != &image->moving &&
        fy_map_find(&job->upload->layer->map, target, &offset) < FY_EMPTY)
        fy_report(job->fault, (fy_fault){FY_ENTANGLED, .address = special->slot});
    else if (target && fy_image_find(image, target, &offset) < FY_EMPTY)
        fy_report(job->fault,
                  (fy_fault){job->upload->kind == FY_AFTER_WALK ? FY_DANGLING : FY_UNSENT_TARGET,
                             .address = special->slot});
    return fy_link_for(image, target);
}

/* The margins take the part of a slot that lies in another chunk. */
static void put_specials(const uploading *job, fy_chunk *chunk, fy_window window)
{
    const fy_map *map = chunk->map;
    FY_EACH_SPECIAL (special, map, window)
        if (special->site->kind != FERRY_SITE_KEEP)
            fy_store((char *)chunk->words + (ptrdiff_t)(special->offset - chunk->begin),
                     special_value(job, special, special->offset >= chunk->begin));
}

static void put_carried(const fy_upload *upload, fy_chunk *chunk)
{
    size_t at =
        fy_count_up_to(upload->carried, upload->carried_count, sizeof(fy_carried), chunk->begin);
    for (at -= at > 0; at < upload->carried_count && upload->carried[at].offset < chunk->end;
         at++) {
        const fy_carried *kept = &upload->carried[at];
        const fy_window part = fy_overlap((fy_window){chunk->begin, chunk->end},
                                          (fy_window){kept->offset, kept->offset + kept->size});
        for (size_t offset = part.begin; offset < part.end; offset++)
            if (!fy_mask_has(chunk->mask, offset - chunk->begin))
                ((char *)chunk->words)[offset - chunk->begin] = kept->bytes[offset - kept->offset];
    }
}

static void fill_chunk(const uploading *job, size_t index, fy_window window, char *to)
{
    const fy_upload *upload = job->upload;
    const fy_map *map = &upload->layer->map;
    const fy_window own = fy_chunk_window(map, index);
    const bool is_covered =
        upload->kind != FY_RANGE || (window.begin == own.begin && window.end == own.end);
    fy_checksum *checksum = upload->layer->checksums && is_covered && upload->kind != FY_TO_TWIN
                                ? &upload->layer->checksums[index]
                                : NULL;
    const bool may_be_checked = own.begin < map->packed_end;

    fy_chunk chunk;
    fy_chunk_open(&chunk, map, index, upload->kind == FY_RANGE ? FY_BOTH_WAYS : FY_UP, window);
    chunk.may_be_freed = upload->kind != FY_AFTER_WALK;
    fy_chunk_gather(&chunk);
    const bool is_summed = checksum && may_be_checked && chunk.is_two_way;
    const bool has_links = chunk.first_cell != chunk.end_cell && map->planes[FERRY_LINKS_];
    /* The last sum can send the words on their way, if nothing is put into them after it. */
    const bool goes_with_sum = is_summed && job->streamed &&
                               window.end - window.begin == FY_CHUNK && (uintptr_t)to % 64 == 0 &&
                               upload->carried_count == 0 && !fy_has_specials(map, window);
    uintptr_t *copy = goes_with_sum ? (uintptr_t *)(void *)to : NULL;
    fy_checksum fresh = {0};
    if (is_summed)
        map->loops->sum(fresh.sums, chunk.words, chunk.count, has_links ? NULL : copy,
                        fy_take_fetches(&chunk.ahead, has_links ? FY_SUM_SHARE : FY_WHOLE_SHARE));
    fy_fault cursor = {0}; /* with no walk, check_chunk judges those that lead nowhere */
    fy_translate(job->image, &chunk, chunk.words, fy_take_fetches(&chunk.ahead, FY_LINKS_SHARE),
                 &cursor);
    if (cursor.kind && (upload->kind == FY_AFTER_WALK || cursor.kind == FY_ENTANGLED))
        fy_report(job->fault, cursor);
    if (is_summed && has_links)
        fresh.sums[FY_LINK_SUM] =
            map->loops->sum_links(chunk.words, chunk.links, chunk.count, copy,
                                  fy_take_fetches(&chunk.ahead, FY_WHOLE_SHARE));
    else if (checksum && may_be_checked && !is_summed)
        fresh = fy_measure(job->image, index);

    /* Links that are as they were need no second look. */
    if (upload->kind == FY_VALUES &&
        (!chunk.is_two_way || !checksum ||
         !fy_same_sum(fresh.sums[FY_LINK_SUM], checksum->sums[FY_LINK_SUM])))
        check_chunk(job->image, map, index, FY_UP, window, job->fault);
    if (checksum)
        *checksum = fresh;

    if (goes_with_sum)
        return;
    put_specials(job, &chunk, window);
    put_carried(upload, &chunk);
    const char *from = (const char *)chunk.words + (window.begin - chunk.begin);
    if (job->streamed)
        fy_stream_copy(to, from, window.end - window.begin);
    else
        memcpy(to, from, window.end - window.begin);
}

static void fill_piece(void *context, fy_window piece, char *buffer)
{
    const uploading *job = context;
    const fy_map *map = &job->upload->layer->map;
    for (size_t index = fy_chunk_index(map, piece.begin);
         index <= fy_chunk_index(map, piece.end - 1); index++) {
        const fy_window part = fy_overlap(piece, fy_chunk_window(map, index));
        fill_chunk(job, index, part, buffer + (part.begin - piece.begin));
    }
    if (job->streamed)
        fy_stream_fence();
}

ferry_status fy_upload_window(fy_image *image, const fy_upload *upload, fy_fault *fault)
{
    const fy_map *map = &upload->layer->map;
    const size_t size = upload->window.end - upload->window.begin;
    uploading job = {image, upload, fault, size >= fy_driver_of(image)->backend->worth_streaming};
    const size_t shift = upload->kind == FY_TO_TWIN ? image->twin - map->begin : 0;
    return fy_image_move(image, &(fy_move){true, map, upload->window, shift, fill_piece, &job});
}
