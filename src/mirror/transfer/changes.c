/* A patch from only the words that differ from the twin, which the device finds. */
#include "mirror/loops/hash.h"
#include "mirror/transfer/download.h"
#include "mirror/transfer/guard.h"
#include "os/checkers.h"

enum {
    SHORTEST_LIST = 2048,
    BATCH = 32, /* changes whose host words are fetched together */
};

typedef struct located {
    size_t offset;
    uintptr_t address, was, now;
    uint8_t bytes, checked; /* masks: what comes back, and what of the word is two-way */
} located;

/* One thread's run through part of the list. */
typedef struct reading {
    fy_pull *pull;
    const fy_map *map;
    fy_pen pen;
    size_t cell;
    size_t chunk; /* whose checksum `change` is to */
    fy_sum change[FY_LANES];
} reading;

/* ---- Where a change goes --------------------------------------------------------------------- */

static uintptr_t packed_address(reading *job, size_t offset)
{
    const fy_map *map = job->map;
    const fy_cell *cell = &map->cells[job->cell];
    if (offset - cell->offset >= fy_ones(cell->room) * FY_WORD) {
        const bool is_next =
            job->cell + 2 < map->cell_count && cell[1].offset <= offset && offset < cell[2].offset;
        job->cell = is_next ? job->cell + 1 : fy_cell_at(map, offset);
        cell = &map->cells[job->cell];
    }
    const uint64_t word = fy_unpack_bits(
        map->loops->is_vector, UINT64_C(1) << (offset - cell->offset) / FY_WORD, cell->room);
    return map->hosts[job->cell] + fy_lowest(word) * FY_WORD;
}

/* For the rare word that has more than one direction, or part of a special slot. */
static void sort_out_bytes(const fy_map *map, located *word)
{
    FY_EACH_BIT (byte, 0, word->bytes) {
        const unsigned moves = fy_moves_at(map, word->offset + byte);
        const fy_special *special = fy_specials_from(map, word->offset + byte);
        const bool is_special = special && special < map->specials + map->special_count &&
                                special->offset <= word->offset + byte &&
                                special->site->kind != FERRY_SITE_KEEP;
        if (is_special || !(moves & FY_BACK))
            word->bytes &= (uint8_t) ~(1U << byte);
        if (is_special || !(moves & FY_CHECKED))
            word->checked &= (uint8_t) ~(1U << byte);
    }
}

static bool is_plainly_two_way(const fy_map *map, size_t offset)
{
    const fy_note *stretch = map->stretches.count ? fy_stretches_from(map, offset) : NULL;
    return fy_is_plain_word(map, offset) &&
           (!stretch || stretch == map->stretches.items + map->stretches.count ||
            stretch->address >= offset + FY_WORD);
}

/* False if none of the word comes back. */
FY_INLINE bool locate(reading *job, located *word)
{
    const fy_map *map = job->map;
    word->bytes = word->checked = 0;
    if (fy_is_packed(map, word->offset)) {
        if (!fy_plane_has(map, FERRY_HIDDEN_, word->offset))
            word->bytes = word->checked =
                map->mask ? map->mask[(word->offset - map->packed_begin) / FY_WORD] : FY_WHOLE;
        if (word->bytes)
            word->address = packed_address(job, word->offset);
    } else {
        const fy_window own = {word->offset, word->offset + FY_WORD};
        FY_EACH_SOLID (solid, map, own) {
            const fy_window part = fy_solid_within(solid, own);
            fy_mask_range(&word->bytes, part.begin - own.begin, part.end - own.begin,
                          !solid->has_left && solid->moves & FY_BACK);
            word->checked = solid->moves & FY_CHECKED ? word->bytes : 0;
            word->address = solid->host + (word->offset - solid->offset);
        }
    }
    if (FY_RARELY((map->stretches.count | map->special_count) &&
                  !is_plainly_two_way(map, word->offset)))
        sort_out_bytes(map, word);
    return word->bytes != 0;
}

/* ---- Whether it may -------------------------------------------------------------------------- */

/* Other threads may be at work on the word's other unit. */
FY_DOUBTFUL_READS static inline uintptr_t read_host(const located *word)
{
    typedef uintptr_t __attribute__((may_alias, aligned(1))) any_word;
    uintptr_t value = 0;
    if (word->bytes == FY_WHOLE)
        value = *(const any_word *)word->address;
    else
        FY_EACH_BIT (byte, 0, word->bytes)
            value |= (uintptr_t)((const unsigned char *)word->address)[byte] << 8 * byte;
    fy_vouch_for(&value, sizeof value);
    return value;
}

/* The bits of each 4-byte unit in which any is set. */
static inline uintptr_t units_of(uint64_t bits)
{
    return (uintptr_t)(((uint32_t)bits ? UINT32_MAX : 0) |
                       (bits >> 32 ? ~(uint64_t)UINT32_MAX : 0));
}

static void end_chunk(reading *job, size_t next)
{
    if (job->chunk != SIZE_MAX)
        fy_pen_sums(&job->pen, job->chunk, job->change);
    memset(job->change, 0, sizeof job->change);
    job->chunk = next;
}

static void take_link(reading *job, const located *word, uintptr_t host, bool was_link)
{
    const uintptr_t link = fy_link_for(job->pull->image, host);
    if ((was_link ? link : host) != word->was && link != word->now && host != word->now)
        fy_report(&job->pull->fault, (fy_fault){FY_HOST_EDITED, .address = word->address});
    fy_pen_suspect(&job->pen, word->offset, word->now, was_link);
}

FY_INLINE void take_word(reading *job, const located *word)
{
    fy_pull *pull = job->pull;
    if (FY_RARELY(pull->readable != NULL) && fy_readable_from(pull->readable, word->address) == 0) {
        fy_report(&pull->fault, (fy_fault){FY_UNREADABLE, .address = word->address});
        return;
    }
    const uintptr_t host = read_host(word);
    const uintptr_t sent = word->bytes == FY_WHOLE ? UINTPTR_MAX : fy_spread(word->bytes);
    const uintptr_t checked = word->checked == word->bytes ? sent : fy_spread(word->checked);
    const uintptr_t units = units_of((word->was ^ word->now) & sent) & sent;
    const bool was_link = fy_plane_has(job->map, FERRY_LINKS_, word->offset);
    if (FY_RARELY(units && fy_plane_has(job->map, FERRY_FIXED_, word->offset)) &&
        (word->was ^ word->now) & fy_fixed_bits(job->map, word->address)) {
        fy_report(&pull->fault, (fy_fault){FY_CONTAINER, .address = word->address});
        return;
    }
    /* Where the host has changed the other unit, the word is two numbers and no link. */
    if (FY_RARELY(was_link || (checked == UINTPTR_MAX && fy_is_suspicious(pull, word->now) &&
                               !((host ^ word->was) & ~units)))) {
        take_link(job, word, host, was_link);
        return;
    }
    const uintptr_t guarded = units & checked;
    const uintptr_t clash =
        units_of((host ^ word->was) & guarded) & units_of((host ^ word->now) & guarded);
    if (FY_RARELY(clash))
        fy_report(
            &pull->fault,
            (fy_fault){FY_HOST_EDITED, .address = word->address + fy_lowest(clash & guarded) / 8});
    fy_pen_word(&job->pen, word->address, (host ^ word->now) & units, units == UINTPTR_MAX);

    const size_t within = word->offset - job->map->begin;
    if (within / FY_CHUNK != job->chunk)
        end_chunk(job, within / FY_CHUNK);
    const size_t index = within % FY_CHUNK / FY_WORD;
    fy_add_to_lane(job->change,
                   fy_hash(word->now & checked, index) - fy_hash(word->was & checked, index),
                   index);
}

/* Changes that lie far apart each cost several misses in the map. */
static void expect_changes(const fy_map *map, const fy_change *changes, size_t end, size_t first)
{
    for (size_t i = first; i < end; i++) {
        const size_t offset = map->begin + (size_t)changes[i].offset;
        if (!fy_is_packed(map, offset) ||
            (i > 0 && changes[i].offset - changes[i - 1].offset < FY_CELL_SPAN))
            continue;
        const size_t word = (offset - map->packed_begin) / FY_WORD;
        fy_expect_offset(map, offset);
        if (map->mask)
            __builtin_prefetch(&map->mask[word]);
        if (map->planes[FERRY_LINKS_])
            __builtin_prefetch(&map->planes[FERRY_LINKS_][word / 64]);
    }
}

static void take_changes(fy_pull *pull, const fy_change *changes, size_t count)
{
    reading job = {pull, &pull->layer->map, fy_pen_for(&pull->patch), .chunk = SIZE_MAX};
    located words[BATCH * sizeof(uint64_t) / FY_WORD];
    for (size_t done = 0; done < count;) {
        size_t found = 0;
        expect_changes(job.map, changes + done, fy_min(count - done, 2 * (size_t)BATCH),
                       done ? BATCH : 0);
        for (const size_t end = fy_min(done + BATCH, count); done < end; done++) {
            const fy_change *change = &changes[done];
            const size_t offset = job.map->begin + (size_t)change->offset;
            if (FY_RARELY(pull->patch.special_links))
                fy_take_special_bytes(pull, (fy_window){offset, offset + sizeof change->now},
                                      (const char *)&change->now);
            for (size_t at = 0; at < sizeof change->now; at += FY_WORD) {
                located *word = &words[found];
                *word = (located){offset + at, .was = (uintptr_t)(change->was >> 8 * at),
                                  .now = (uintptr_t)(change->now >> 8 * at)};
                found += word->was != word->now && locate(&job, word);
                __builtin_prefetch((const void *)word->address, 1);
            }
        }
        for (size_t i = 0; i < found; i++)
            take_word(&job, &words[i]);
    }
    end_chunk(&job, SIZE_MAX);
    fy_pen_close(&job.pen);
}

/* ---- The list -------------------------------------------------------------------------------- */

typedef struct listing {
    fy_pull *pull;
    size_t count, each; /* in all, and in a piece */
} listing;

static size_t boundary(void *context, size_t piece)
{
    const listing *list = context;
    return fy_min(piece * list->each, list->count) * sizeof(fy_change);
}

static void drain_piece(void *context, size_t piece, char *buffer)
{
    const listing *list = context;
    take_changes(list->pull, (const fy_change *)(const void *)buffer,
                 fy_min(list->each, list->count - piece * list->each));
}

static ferry_status find_changes(fy_image *image, fy_change_list *list, size_t capacity)
{
    const fy_map *map = &image->moving.map;
    fy_driver *driver = fy_driver_of(image);
    if (!(list->block = fy_take_beside(image, FY_CHANGES_HEADER + capacity * sizeof(fy_change))))
        return fy_fail(ferry_last_status(),
                       "%s; it was for a list of %zu changes, which ferry_pull does not need",
                       ferry_last_error(), capacity);

    const fy_location place = fy_location_in(list->block);
    uint64_t count = 0;
    fy_commands commands = {.image = image};
    if (fy_commands_ready(&commands))
        commands.status = driver->backend->find_changes(driver, fy_location_of(image, map->begin),
                                                        fy_location_of(image, image->twin),
                                                        fy_twin_size(map), place, capacity);
    if (fy_commands_ready(&commands))
        commands.status =
            driver->backend->download(driver, place.segment, place.offset, &count, sizeof count);
    FY_TRY(fy_commands_end(&commands));
    list->count = (size_t)count;
    image->moved += sizeof count;
    return FERRY_OK;
}

ferry_status fy_download_changes(fy_pull *pull, fy_change_list *list)
{
    fy_image *image = pull->image;
    const size_t size = fy_twin_size(&pull->layer->map);
    *list = (fy_change_list){0};
    if (size == 0)
        return FERRY_OK;
    /* A first guess that takes a sixteenth of the twin's room. */
    const size_t guess =
        fy_max(size / 16 / sizeof(fy_change), fy_min(SHORTEST_LIST, size / sizeof(uint64_t)));
    FY_TRY(find_changes(image, list, guess));
    if (list->count > guess) {
        fy_pool_give(list->block);
        FY_TRY(find_changes(image, list, list->count));
    }

    FY_TRY(fy_expect_special_links(pull));
    const fy_location place = fy_location_in(list->block);
    const size_t bytes = list->count * sizeof(fy_change);
    const size_t piece_size = fy_piece_size(bytes, image->threads);
    /* A change costs a few cache misses, so even a short list is worth sharing out. */
    listing all = {pull, list->count,
                   fy_min(piece_size / sizeof(fy_change),
                          fy_max(list->count / 4 / (size_t)image->threads, 2 * (size_t)BATCH))};
    image->moved += bytes;
    if (list->count > 0)
        FY_TRY(fy_staging_run(image->device->staging,
                              &(fy_transfer){.threads = image->threads,
                                             .segment = place.segment,
                                             .offset = place.offset + FY_CHANGES_HEADER,
                                             .pieces = fy_units(all.count, all.each),
                                             .piece_size = all.each * sizeof(fy_change),
                                             .boundary = boundary,
                                             .visit = drain_piece,
                                             .context = &all}));
    fy_judge_special_links(pull);
    return fy_patch_status(&pull->patch);
}

ferry_status fy_finish_changes(fy_image *image, fy_change_list list, bool accept)
{
    fy_driver *driver = fy_driver_of(image);
    fy_commands commands = {.image = image};
    if (accept && list.count > 0 && fy_commands_ready(&commands))
        commands.status = driver->backend->accept_changes(
            driver, fy_location_of(image, image->twin), fy_location_in(list.block), list.count);
    fy_commands_end(&commands);
    if (list.block)
        fy_pool_give(list.block);
    return commands.status;
}
