#include "mirror/transfer/download.h"

#include "mirror/loops/hash.h"
#include "mirror/transfer/guard.h"
#include "os/checkers.h"
#include "os/parallel.h"

/* So much is all checked before any is written. A second pass over more would hold up the bus. */
#define WORTH_TWO_PASSES (16 * FY_MIB)

/* So many words of a chunk are quicker dealt with one by one. */
enum { FEW_CHANGES = FY_CHUNK_WORDS / 16 };

typedef struct downloading {
    fy_pull *pull;
    bool writes_solids;
} downloading;

/* One chunk, with the device's words beside the host's. */
typedef struct comparing {
    fy_pull *pull;
    fy_pen *pen;
    fy_chunk *host;
    const uintptr_t *device;
    uint64_t differs[FY_CHUNK_CELLS + 1]; /* but for links */
    size_t difference_count;
} comparing;

/* ---- Links ----------------------------------------------------------------------------------- */

static void refuse_fixed(const comparing *job, const uint64_t *changed)
{
    const fy_chunk *host = job->host;
    uint64_t fixed[FY_CHUNK_CELLS];
    if (!host->map->planes[FERRY_FIXED_])
        return;
    fy_chunk_plane(host, host->map->planes[FERRY_FIXED_], fixed);
    for (size_t cell = 0; cell < host->count / FY_CELL_WORDS; cell++)
        FY_EACH_BIT (word, cell * FY_CELL_WORDS, fixed[cell] & changed[cell]) {
            const uintptr_t address = fy_chunk_host(host, word * FY_WORD);
            if ((host->words[word] ^ job->device[word]) & fy_spread(host->mask[word]) &
                fy_fixed_bits(host->map, address))
                fy_report(&job->pull->fault, (fy_fault){FY_CONTAINER, .address = address});
        }
}

__attribute__((noinline)) static void compare_links(const comparing *job)
{
    const fy_chunk *host = job->host;
    uintptr_t links[FY_CHUNK_WORDS];
    uint64_t changed[FY_CHUNK_CELLS];
    memcpy(links, host->words, host->count * FY_WORD);
    fy_translate(job->pull->image, host, links, FY_NO_FETCHES, NULL);
    host->map->loops->compare(changed, links, job->device, host->count);
    for (size_t cell = 0; cell < host->count / FY_CELL_WORDS; cell++)
        FY_EACH_BIT (word, cell * FY_CELL_WORDS, changed[cell] &= host->links[cell])
            fy_pen_suspect(job->pen, host->begin + word * FY_WORD, job->device[word], true);
    refuse_fixed(job, changed);
}

/* ---- Values ---------------------------------------------------------------------------------- */

/* Adds up to 64 words from `first` on, which lie at the bits of `room` from `address` on. The
 * host's gathered words become what the patch will make them. */
FY_INLINE void add_words(const comparing *job, size_t first, uint64_t changed, uint64_t room,
                         uintptr_t address)
{
    const fy_chunk *host = job->host;
    const fy_image *image = job->pull->image;
    const fy_suspicion suspicion = job->pull->suspicion;
    fy_pen *pen = job->pen;
    if (!fy_pen_has_room(pen, 2 + 4 * fy_ones(changed)))
        return;
    uintptr_t *const words = host->words + (ptrdiff_t)first;
    const uintptr_t *const device = job->device + (ptrdiff_t)first;
    const uint8_t *const mask = host->mask + (ptrdiff_t)first;
    uint64_t *next = pen->next + 2;
    uint64_t odd = 0;
    FY_EACH_BIT (word, 0, changed) {
        const uintptr_t value = device[word];
        if (FY_RARELY(mask[word] != FY_WHOLE || value - suspicion.first < suspicion.size)) {
            odd |= UINT64_C(1) << word;
        } else {
            *next++ = words[word] ^ value;
            words[word] = value;
        }
    }
    if (changed != odd) {
        pen->next[0] = address;
        pen->next[1] = fy_unpack_bits(host->map->loops->is_vector, changed ^ odd, room);
        pen->next = next;
    }
    FY_EACH_BIT (word, 0, odd) {
        const size_t offset = host->begin + (first + word) * FY_WORD;
        if (mask[word] == FY_WHOLE &&
            (host->is_two_way || fy_moves_at(host->map, offset) != FY_BACK)) {
            fy_pen_suspect(pen, offset, device[word],
                           device[word] - image->link_base < image->moving.map.limit);
        } else if (mask[word]) {
            const uintptr_t difference = (words[word] ^ device[word]) & fy_spread(mask[word]);
            const size_t at =
                fy_lowest(fy_unpack_bits(host->map->loops->is_vector, UINT64_C(1) << word, room));
            fy_pen_word(pen, address + at * FY_WORD, difference, false);
            words[word] ^= difference;
        }
    }
}

static void add_cells(const comparing *job)
{
    const fy_chunk *host = job->host;
    const fy_map *map = host->map;
    for (size_t at = host->first_cell; at < host->end_cell; at++) {
        const fy_cell cell = map->cells[at];
        const size_t count = fy_ones(cell.room);
        const size_t before =
            fy_min(cell.offset < host->begin ? (host->begin - cell.offset) / FY_WORD : 0, count);
        const size_t first = (size_t)((ptrdiff_t)(cell.offset - host->begin) / (ptrdiff_t)FY_WORD);
        const uint64_t changed =
            before < count ? fy_bits_at(job->differs, first + before, count - before) << before : 0;
        if (changed)
            add_words(job, first, changed, cell.room, map->hosts[at]);
    }
}

static void add_solids(const comparing *job, fy_window window)
{
    const fy_chunk *host = job->host;
    FY_EACH_SOLID (solid, host->map, window) {
        const fy_window part = fy_solid_within(solid, window);
        const size_t end = fy_units(part.end - host->begin, FY_WORD);
        for (size_t first = (part.begin - host->begin) / FY_WORD; first < end;
             first += FY_CELL_WORDS) {
            const uint64_t changed =
                fy_bits_at(job->differs, first, fy_min(end - first, FY_CELL_WORDS));
            if (changed)
                add_words(job, first, changed, UINT64_MAX,
                          solid->host + (host->begin + first * FY_WORD - solid->offset));
        }
    }
}

/* A page that would not change is not written, so it may be read-only. */
static void write_solids(const fy_map *map, fy_window window, const char *bytes)
{
    FY_EACH_SOLID (solid, map, window) {
        const fy_window part = fy_solid_within(solid, window);
        const bool is_result = solid->moves == FY_BACK;
        for (size_t at = part.begin, size = 0; at < part.end && !solid->has_left; at += size) {
            char *to = (char *)solid->host + (at - solid->offset);
            const char *from = bytes + (at - window.begin);
            size = is_result ? part.end - at
                             : fy_min(part.end - at, FY_PAGE - (uintptr_t)to % FY_PAGE);
            fy_vouch_for(to, size);
            if (is_result || memcmp(to, from, size) != 0)
                memcpy(to, from, size);
        }
    }
}

/* ---- Chunks ---------------------------------------------------------------------------------- */

__attribute__((noinline)) static bool has_same_links(const fy_pull *pull, const fy_chunk *checked)
{
    uintptr_t links[FY_CHUNK_WORDS];
    memcpy(links, checked->words, checked->count * FY_WORD);
    fy_translate(pull->image, checked, links, FY_NO_FETCHES, NULL);
    return fy_same_sum(
        checked->map->loops->sum_links(links, checked->links, checked->count, NULL, FY_NO_FETCHES),
        pull->layer->checksums[checked->index].sums[FY_LINK_SUM]);
}

/* False if the host has changed what this pull may not overwrite. `now` has its lanes. */
static bool passes_guard(const comparing *job, const fy_chunk *checked, const fy_sum *now)
{
    fy_pull *pull = job->pull;
    fy_checksum *stored = &pull->layer->checksums[checked->index];
    if (memcmp(now, stored->sums, FY_LANES * sizeof *now) == 0)
        return true;
    /* Finding the word takes long, and a host that changed one has often changed them all. */
    if ((pull->kind != FY_PULL_ALL ||
         fy_outranks(&pull->fault,
                     (fy_fault){FY_HOST_EDITED, .address = fy_chunk_host(checked, 0)})) &&
        has_same_links(pull, checked))
        return pull->kind != FY_PULL_ALL;
    const fy_fault left =
        fy_reconcile(pull->image, (fy_evidence){checked, job->device, job->device, NULL}, stored);
    if (!left.kind || (left.kind == FY_HOST_EDITED && pull->kind != FY_PULL_ALL))
        return true;
    fy_report(&pull->fault, left);
    return false;
}

static void find_differences(comparing *job, bool is_covered)
{
    const fy_chunk *host = job->host;
    const fy_loops *loops = host->map->loops;
    const fy_checksum *stored = job->pull->layer->checksums;
    const bool has_links = host->first_cell != host->end_cell && host->map->planes[FERRY_LINKS_];
    if (has_links &&
        (!is_covered || !stored || !host->is_two_way ||
         !fy_same_sum(loops->sum_links(job->device, host->links, host->count, NULL,
                                       fy_take_fetches(&job->host->ahead, FY_LINKS_SHARE)),
                      stored[host->index].sums[FY_LINK_SUM])))
        compare_links(job);

    memset(job->differs, 0, sizeof job->differs);
    loops->compare(job->differs, host->words, job->device, host->count);
    job->difference_count = 0;
    for (size_t cell = 0; cell < FY_CHUNK_CELLS; cell++)
        job->difference_count += fy_ones(job->differs[cell] &= ~host->links[cell]);
    refuse_fixed(job, job->differs);
}

static void sum_new_words(const comparing *job, fy_sum sums[FY_LANES], const uintptr_t *words)
{
    fy_chunk *host = job->host;
    host->map->loops->sum(sums, words, host->count, NULL,
                          fy_take_fetches(&host->ahead, FY_WHOLE_SHARE));
}

/* Adds or takes away the hashes of the words that differ. */
static void sum_differing(fy_sum sums[FY_LANES], const comparing *job, const fy_chunk *checked,
                          uint64_t sign)
{
    for (size_t cell = 0; cell < FY_CHUNK_CELLS; cell++)
        FY_EACH_BIT (word, cell * FY_CELL_WORDS, job->differs[cell])
            fy_add_to_lane(sums, sign * fy_hash(checked->words[word], word), word);
}

/* Where results or a range's other bytes are mixed in, the checksum is of a second gathering. */
static void follow_changes(const comparing *job, fy_chunk *checked)
{
    const fy_chunk *host = job->host;
    for (size_t cell = 0; cell < FY_CHUNK_CELLS; cell++)
        FY_EACH_BIT (word, cell * FY_CELL_WORDS, job->differs[cell]) {
            const uintptr_t both = fy_spread(host->mask[word] & checked->mask[word]);
            checked->words[word] = (checked->words[word] & ~both) | (host->words[word] & both);
        }
}

/* Leaves in `sums`, which are those of the host's words now, what they will be. */
static void patch_values(const comparing *job, fy_chunk *checked, fy_sum sums[FY_LANES],
                         fy_window window)
{
    const bool are_few = job->difference_count <= FEW_CHANGES;
    if (checked && are_few)
        sum_differing(sums, job, checked, UINT64_MAX);
    add_cells(job);
    add_solids(job, window);
    if (checked && checked != job->host)
        follow_changes(job, checked);
    if (checked && are_few)
        sum_differing(sums, job, checked, 1);
    else if (checked)
        sum_new_words(job, sums, checked->words);
}

/* A kernel may have written between two solids, and that must not count. */
static void leave_out_gaps(const comparing *job, const fy_chunk *checked, fy_sum sums[FY_LANES])
{
    uint64_t whole[FY_CHUNK_CELLS];
    const size_t cells = checked->is_full ? 0 : checked->count / FY_CELL_WORDS;
    checked->map->loops->match_bytes(whole, checked->mask, cells, FY_WHOLE);
    for (size_t cell = 0; cell < cells; cell++)
        FY_EACH_BIT (word, cell * FY_CELL_WORDS, ~whole[cell]) {
            const uintptr_t value = job->device[word];
            const uintptr_t kept = value ? value & fy_spread(checked->mask[word]) : 0;
            if (kept != value)
                fy_add_to_lane(sums, fy_hash(kept, word) - fy_hash(value, word), word);
        }
}

/* For a chunk of solids alone. False if it has not changed, or some word may be a link. */
static bool write_plainly(const comparing *job, const fy_chunk *checked, fy_window window)
{
    const fy_chunk *host = job->host;
    const fy_map *map = host->map;
    const fy_suspicion suspicion = job->pull->suspicion;
    if (host->first_cell != host->end_cell ||
        fy_has_specials(map, (fy_window){host->begin, host->end}) ||
        memcmp(host->words, job->device, host->count * FY_WORD) == 0 ||
        map->loops->any_within(job->device, host->count, suspicion.first, suspicion.size))
        return false;
    write_solids(map, window, (const char *)job->device + (window.begin - host->begin));
    if (checked) {
        fy_sum *sums = job->pull->layer->checksums[checked->index].sums;
        sum_new_words(job, sums, job->device);
        leave_out_gaps(job, checked, sums);
        job->pen->has_values = true;
    }
    return true;
}

static void drain_chunk(const downloading *all, comparing *job, fy_chunk *checked, fy_window window)
{
    const fy_pull *pull = job->pull;
    const fy_chunk *host = job->host;
    const bool is_covered =
        fy_pull_is_whole(pull->kind) || (window.begin == host->begin && window.end == host->end);
    fy_sum now[FY_LANES] = {0};
    fy_sum before[FY_LANES] = {0};
    if (checked) {
        host->map->loops->sum(now, checked->words, checked->count, NULL,
                              fy_take_fetches(&job->host->ahead, FY_SUM_SHARE));
        if (is_covered && !passes_guard(job, checked, now))
            return;
        memcpy(before, is_covered ? pull->layer->checksums[host->index].sums : now, sizeof before);
    }
    if (all->writes_solids && is_covered && write_plainly(job, checked, window))
        return;
    find_differences(job, is_covered);
    if (job->difference_count > 0)
        patch_values(job, checked, now, window);
    for (size_t lane = 0; lane < FY_LANES; lane++)
        now[lane] = fy_sum_minus(now[lane], before[lane]);
    fy_pen_sums(job->pen, host->index, now);
    fy_pen_end_chunk(job->pen);
}

static void drain_piece(void *context, fy_window piece, char *buffer)
{
    const downloading *all = context;
    fy_pull *pull = all->pull;
    const fy_map *map = &pull->layer->map;
    const bool is_range = pull->kind == FY_PULL_RANGE;
    fy_pen pen = fy_pen_for(&pull->patch);
    fy_chunk host;
    fy_chunk checked;
    uintptr_t padded[FY_CHUNK_WORDS];
    fy_take_special_bytes(pull, piece, buffer);
    for (size_t index = fy_chunk_index(map, piece.begin);
         index <= fy_chunk_index(map, piece.end - 1); index++) {
        const fy_window own = fy_chunk_window(map, index);
        const fy_window part = fy_overlap(piece, own);
        const char *bytes = buffer + (part.begin - piece.begin);
        if (own.end <= map->results_end) {
            write_solids(map, part, bytes);
            continue;
        }
        fy_chunk_open(&host, map, index, is_range ? FY_BOTH_WAYS : FY_BACK, part);
        fy_chunk_gather(&host);
        comparing job = {pull, &pen, &host, (const uintptr_t *)(const void *)bytes,
                         .difference_count = 0};
        fy_expect(&host.ahead, (uintptr_t)bytes + FY_CHUNK, fy_min(piece.end - part.end, FY_CHUNK));
        if (part.end - part.begin != host.count * FY_WORD || (uintptr_t)bytes % FY_WORD != 0) {
            job.device = memset(padded, 0, host.count * FY_WORD);
            memcpy((char *)padded + (part.begin - own.begin), bytes, part.end - part.begin);
        }
        const bool has_checksum = pull->layer->checksums && own.begin < map->packed_end;
        if (has_checksum && !host.is_two_way)
            fy_chunk_read_checked(&checked, map, index);
        drain_chunk(all, &job, !has_checksum ? NULL : host.is_two_way ? &host : &checked, part);
    }
    fy_pen_close(&pen);
}

typedef struct previewing {
    const fy_layer *layer;
    size_t first;
    atomic_bool has_changed;
} previewing;

static void preview_chunks(void *context, size_t begin, size_t end)
{
    previewing *job = context;
    fy_chunk chunk;
    for (size_t index = job->first + begin; index < job->first + end; index++) {
        fy_sum now[FY_LANES];
        fy_chunk_read_checked(&chunk, &job->layer->map, index);
        chunk.map->loops->sum(now, chunk.words, chunk.count, NULL,
                              fy_take_fetches(&chunk.ahead, FY_WHOLE_SHARE));
        if (memcmp(now, job->layer->checksums[index].sums, sizeof now) != 0)
            job->has_changed = true;
    }
}

/* Solids may hold the counts that go with changed links, so then they must be able to go back. Much
 * data will always have some number that is near an address, and that is no reason. */
static bool may_write_solids(const fy_pull *pull, fy_window solids)
{
    const fy_map *map = &pull->layer->map;
    const bool is_much = solids.end > map->results_end + WORTH_TWO_PASSES;
    if (is_much ? pull->patch.has_links : pull->patch.suspects != NULL)
        return false;
    if (pull->kind != FY_PULL_ALL || solids.end <= map->results_end || is_much)
        return true;
    previewing job = {pull->layer, fy_chunk_index(map, map->results_end), false};
    fy_parallel_for(pull->image->threads, fy_chunk_index(map, solids.end - 1) + 1 - job.first, 4,
                    preview_chunks, &job);
    return !job.has_changed;
}

static ferry_status download(fy_pull *pull, fy_window window, bool writes_solids)
{
    return fy_image_move(pull->image, &(fy_move){false, &pull->layer->map, window, 0, drain_piece,
                                                 &(downloading){pull, writes_solids}});
}

static ferry_status download_all(fy_pull *pull)
{
    const fy_map *map = &pull->layer->map;
    const fy_window window = pull->window;
    const size_t split = fy_chunk_window(map, fy_chunk_index(map, map->packed_begin)).begin;
    const fy_window solids = fy_overlap(window, (fy_window){0, split});
    const fy_window rest = fy_overlap(window, (fy_window){split, SIZE_MAX});
    FY_TRY(fy_expect_special_links(pull));
    FY_TRY(download(pull, rest, rest.begin >= map->packed_end));
    const bool specials_in_solids = map->special_count && map->specials->offset < split;
    if (!specials_in_solids)
        fy_judge_special_links(pull);
    FY_TRY(fy_patch_status(&pull->patch));
    if (pull->fault.kind)
        return FERRY_OK;
    FY_TRY(download(pull, solids, !specials_in_solids && may_write_solids(pull, solids)));
    if (specials_in_solids)
        fy_judge_special_links(pull);
    return fy_patch_status(&pull->patch);
}

ferry_status fy_download(fy_pull *pull)
{
    const fy_map *map = &pull->layer->map;
    const fy_window packed = fy_overlap(pull->window, (fy_window){map->packed_begin, SIZE_MAX});
    pull->patch.is_applied = packed.end - packed.begin > WORTH_TWO_PASSES;
    const ferry_status status = download_all(pull);
    if (status != FERRY_OK || pull->fault.kind)
        fy_patch_undo(&pull->patch);
    return status;
}
