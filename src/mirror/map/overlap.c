#include "mirror/map/overlap.h"

#include "os/parallel.h"

typedef struct comparing {
    fy_map *map;
    const fy_map *other;
    atomic_bool overlaps;
} comparing;

static size_t first_cell_from(const fy_map *map, uintptr_t address)
{
    return fy_count_up_to(map->hosts, map->cell_count, FY_WORD,
                          address - address % FY_CELL_SPAN - 1);
}

static void add_packed(uint8_t mask[FY_CELL_WORDS], const fy_map *map, size_t cell)
{
    size_t at = (map->cells[cell].offset - map->packed_begin) / FY_WORD;
    FY_EACH_BIT (word, 0, map->cells[cell].room)
        mask[word] |= map->mask ? map->mask[at++] : FY_WHOLE;
}

/* Whether any solid reaches [begin, end). With a mask, which starts at `begin`, it adds them. */
static bool add_solids(uint8_t *mask, const fy_map *map, uintptr_t begin, uintptr_t end)
{
    bool any = false;
    for (size_t group = 0, first = 0; group < FY_SOLID_GROUPS; first = map->solid_ends[group++]) {
        size_t at = first == map->solid_ends[group]
                        ? 0
                        : fy_count_up_to(map->solids + first, map->solid_ends[group] - first,
                                         sizeof(fy_solid), end - 1);
        for (; at-- > 0 && map->solids[first + at].host + map->solids[first + at].size > begin;
             any = true) {
            const fy_solid *solid = &map->solids[first + at];
            if (mask)
                fy_mask_range(mask, fy_max(solid->host, begin) - begin,
                              fy_min(solid->host + solid->size, end) - begin, true);
        }
    }
    return any;
}

/* The words in which `map` sends something, of the cell at `host`, and those that `mask` has too.
 */
static uint64_t words_of(const fy_map *map, uintptr_t host, const uint8_t mask[FY_CELL_WORDS],
                         bool *overlaps)
{
    uint8_t sent[FY_CELL_WORDS] = {0};
    add_solids(sent, map, host, host + FY_CELL_SPAN);
    const bool has_leaf = fy_index_entry_for(map, host)->key != 0;
    for (size_t at = has_leaf ? first_cell_from(map, host) : SIZE_MAX;
         at < map->cell_count && map->hosts[at] == host; at++)
        add_packed(sent, map, at);
    uint64_t words = 0;
    for (size_t word = 0; word < FY_CELL_WORDS; word++) {
        words |= (uint64_t)(sent[word] != 0) << word;
        *overlaps |= (sent[word] & mask[word]) != 0;
    }
    return words;
}

static void compare_cells(void *context, size_t begin, size_t end)
{
    comparing *job = context;
    const fy_map *map = job->map;
    /* A cursor to the word after one of the other's may mean the end of that. */
    const bool has_cursors = map->planes[FERRY_CURSORS_];
    bool overlaps = false;
    for (size_t at = begin; at < end; at++) {
        const uintptr_t host = map->hosts[at];
        const bool follows = has_cursors && map->cells[at].room & 1 &&
                             fy_offset_of(job->other, host - 1) != FY_NOWHERE;
        if (!follows && !fy_index_entry_for(job->other, host)->key &&
            !add_solids(NULL, job->other, host, host + FY_CELL_SPAN))
            continue;
        uint8_t own[FY_CELL_WORDS] = {0};
        add_packed(own, map, at);
        const uint64_t theirs = words_of(job->other, host, own, &overlaps);
        if (follows || (theirs | theirs << has_cursors) & map->cells[at].room)
            __atomic_store_n(&fy_index_entry_for(map, host)->present, 0, __ATOMIC_RELAXED);
    }
    if (overlaps)
        job->overlaps = true;
}

bool fy_maps_overlap(fy_map *map, const fy_map *other, int threads)
{
    comparing job = {map, other, false};
    fy_parallel_for(threads, map->cell_count, 1024, compare_cells, &job);
    bool overlaps = job.overlaps;
    for (size_t i = 0; i < fy_solid_count(map) && !overlaps; i++) {
        const uintptr_t begin = map->solids[i].host;
        const uintptr_t end = begin + map->solids[i].size;
        overlaps = add_solids(NULL, other, begin, end);
        for (size_t at = first_cell_from(other, begin);
             at < other->cell_count && other->hosts[at] < end && !overlaps; at++) {
            uint8_t theirs[FY_CELL_WORDS] = {0};
            add_packed(theirs, other, at);
            words_of(map, other->hosts[at], theirs, &overlaps);
        }
    }
    return overlaps;
}
