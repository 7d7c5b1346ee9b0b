/* Turning a chunk's links into the device's. */
#include "mirror/transfer/chunk.h"

enum {
    KNOWN_CELLS = 256,
    GROUP_CELLS = 8,
    FAR_LINKS = 64,
    /* Past either of these, a chunk's links are taken to be scattered. */
    MOST_GROUPS = 40,
    MOST_MISSES = 3
};
#define GROUP_SPAN (GROUP_CELLS * FY_CELL_SPAN)

/* The cells that links have led to lately, where most of an ordered heap's lead again. They are
 * listed by the complement of their address, which also gives the shift that tests a word. */
typedef struct known_cells {
    uintptr_t keys[KNOWN_CELLS];
    uintptr_t missed[KNOWN_CELLS / GROUP_CELLS]; /* groups that one link has led to */
    uint64_t rooms[KNOWN_CELLS];
    uintptr_t links[KNOWN_CELLS]; /* to the word before the cell's first */
} known_cells;

/* Any other link waits for its cell to arrive. */
typedef struct far_link {
    uintptr_t *word;
    const fy_cell *cell;
} far_link;

typedef struct translating {
    const fy_image *image;
    const fy_chunk *chunk;
    uintptr_t *words;
    fy_fault *fault;
    size_t groups; /* that were learnt */
    known_cells known;
} translating;

/* Whether an address with room at `offset` is sent, or is plainly the end of what is. The bit of
 * its word is the top one of `room`. */
FY_INLINE bool is_good_cursor(const fy_map *map, uint64_t room, size_t offset)
{
    const size_t byte = offset - map->packed_begin;
    return !map->mask || fy_mask_has(map->mask, byte) ||
           ((byte % FY_WORD > 0 || room >> 62 & 1) && fy_mask_has(map->mask, byte - 1));
}

/* The offset of an address with sent bytes on both sides, or FY_NOWHERE if that is not plain. */
FY_INLINE size_t offset_well_within(const fy_map *map, const fy_cell *cell, uintptr_t address)
{
    const size_t offset = cell ? fy_offset_in(cell, address) : FY_NOWHERE;
    return offset != FY_NOWHERE && address % FY_CELL_SPAN > 0 &&
                   fy_offset_in(cell, address - 1) == offset - 1 &&
                   fy_is_packed_and_sent(map, offset) && fy_is_packed_and_sent(map, offset - 1)
               ? offset
               : FY_NOWHERE;
}

/* Returns how many it leaves. Short loops let many cache misses overlap. */
static size_t finish_constant_links(const fy_image *image, const fy_map *map, far_link *links,
                                    size_t count)
{
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(links[i].cell = fy_cell_for(map, *links[i].word));
    for (size_t i = 0; map->mask && i < count; i++)
        if (links[i].cell)
            __builtin_prefetch(
                fy_mask_near(map, links[i].cell->offset + *links[i].word % FY_CELL_SPAN));
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t offset = offset_well_within(map, links[i].cell, *links[i].word);
        if (offset == FY_NOWHERE)
            links[left++] = links[i];
        else
            *links[i].word = image->link_base + offset;
    }
    return left;
}

/* Constants are laid out before the rest, and so lead only within their own layer. */
static uintptr_t general_link(const fy_image *image, const fy_chunk *chunk, size_t word,
                              uintptr_t target, fy_fault *fault)
{
    size_t offset = 0;
    const bool is_constant = chunk->map != &image->moving.map;
    const fy_spot spot = is_constant ? fy_map_find(chunk->map, target, &offset)
                                     : fy_image_find(image, target, &offset);
    if (fault && spot < FY_EMPTY)
        fy_report(fault, (fy_fault){is_constant ? FY_ENTANGLED : FY_DANGLING,
                                    .address = fy_chunk_host(chunk, word * FY_WORD)});
    else if (fault && image->constant_count > 0 &&
             (spot != FY_SENT ||
              fy_offset_of(&fy_layer_at(image, offset)->map, target - 1) == FY_NOWHERE) &&
             fy_is_between_layers(image, target))
        fy_report(fault, (fy_fault){FY_ENTANGLED, .address = fy_chunk_host(chunk, word * FY_WORD)});
    return spot == FY_OUTSIDE ? ~target | 1 : image->link_base + offset;
}

/* For those that do not plainly lead within the chunk's own layer. */
__attribute__((noinline)) static void finish_odd_links(const translating *job, far_link *links,
                                                       size_t count, fy_fault *fault)
{
    const fy_image *image = job->image;
    for (size_t i = 0; job->chunk->map == &image->moving.map && i < image->constant_count; i++)
        count = finish_constant_links(image, &image->constants[i]->map, links, count);
    for (size_t i = 0; i < count; i++) {
        uintptr_t *word = links[i].word;
        *word = general_link(image, job->chunk, (size_t)(word - job->words), *word, fault);
    }
}

/* Learns the cells around a target, unless it is the first there. */
FY_INLINE bool learn_group(translating *job, uintptr_t target)
{
    known_cells *known = &job->known;
    const uintptr_t group = ~target / GROUP_SPAN;
    uintptr_t *missed = &known->missed[group % (KNOWN_CELLS / GROUP_CELLS)];
    const bool is_second = *missed == group;
    *missed = is_second ? UINTPTR_MAX : group;
    if (!is_second)
        return false;

    job->groups++;
    const fy_leaf_cells leaf = fy_leaf_cells_for(job->chunk->map, target);
    const size_t first = target % FY_LEAF_SPAN / GROUP_SPAN * GROUP_CELLS;
    const fy_cell *cell = leaf.cells + fy_ones(leaf.present & fy_low_bits(first));
    FY_EACH_BIT (at, 0, leaf.present >> first & fy_low_bits(GROUP_CELLS)) {
        const uintptr_t key = group * GROUP_CELLS + (GROUP_CELLS - 1 - at);
        known->keys[key % KNOWN_CELLS] = key;
        known->rooms[key % KNOWN_CELLS] = cell->room;
        known->links[key % KNOWN_CELLS] = job->image->link_base + cell++->offset - FY_WORD;
    }
    return true;
}

FY_INLINE void finish_far_links(const translating *job, far_link *links, const far_link *end,
                                bool are_cursors)
{
    const uintptr_t base = job->image->link_base;
    size_t odd = 0;
    for (const far_link *link = links; link < end; link++) {
        const uintptr_t target = *link->word;
        const size_t offset = link->cell ? fy_offset_in(link->cell, target) : FY_NOWHERE;
        if (FY_RARELY(
                offset == FY_NOWHERE ||
                (are_cursors &&
                 !is_good_cursor(job->chunk->map,
                                 link->cell->room << ~target / FY_WORD % FY_CELL_WORDS, offset))))
            links[odd++] = *link;
        else
            *link->word = base + offset;
    }
    if (odd > 0)
        finish_odd_links(job, links, odd, are_cursors ? job->fault : NULL);
}

/* Returns the links that it leaves. */
FY_INLINE uint64_t translate_known(translating *job, uintptr_t *words, uint64_t links,
                                   bool are_cursors)
{
    const known_cells *known = &job->known;
    uint64_t left = 0;
    for (; links; links &= links - 1) {
        uintptr_t *word = words + fy_lowest(links);
        const uintptr_t target = *word;
        const uintptr_t key = ~target / FY_CELL_SPAN;
        const size_t at = key % KNOWN_CELLS;
        if (__builtin_expect(known->keys[at] == key, 1) ||
            (learn_group(job, target) && known->keys[at] == key)) {
            const uint64_t room = known->rooms[at] << ~target / FY_WORD % FY_CELL_WORDS;
            const uintptr_t link = known->links[at] + fy_ones(room) * FY_WORD + target % FY_WORD;
            if (__builtin_expect((int64_t)room < 0, 1) &&
                (!are_cursors ||
                 is_good_cursor(job->chunk->map, room, link - job->image->link_base))) {
                *word = link;
                continue;
            }
        }
        left |= links & (0 - links);
    }
    return left;
}

FY_INLINE void translate_some(translating *job, const uint64_t *links, fy_fetches fetches,
                              bool are_cursors)
{
    const fy_map *map = job->chunk->map;
    const size_t cells = job->chunk->count / FY_CELL_WORDS;
    far_link far[FAR_LINKS + FY_CELL_WORDS];
    far_link *next = far;
    size_t misses = 0; /* cells in a row with few links but far ones */
    for (size_t cell = 0, owed = 0; cell < cells; cell++) {
        fy_fetch_in_turn(&fetches, &owed, cells);
        uint64_t left = links[cell];
        if (left && misses < MOST_MISSES && job->groups < MOST_GROUPS) {
            left = translate_known(job, job->words + cell * FY_CELL_WORDS, left, are_cursors);
            misses = 4 * fy_ones(left) > 3 * fy_ones(links[cell]) ? misses + 1 : 0;
        }
        FY_EACH_BIT (word, cell * FY_CELL_WORDS, left) {
            *next = (far_link){job->words + word, fy_cell_for(map, job->words[word])};
            __builtin_prefetch(next++->cell);
        }
        if (next - far >= FAR_LINKS || cell + 1 == cells) {
            finish_far_links(job, far, next, are_cursors);
            next = far;
        }
    }
}

FY_INLINE void translate(bool vector, const fy_image *image, const fy_chunk *chunk,
                         uintptr_t *words, fy_fetches fetches, fy_fault *fault)
{
    (void)vector;
    const fy_map *map = chunk->map;
    translating job;
    job.image = image;
    job.chunk = chunk;
    job.words = words;
    job.fault = fault;
    job.groups = 0;
    memset(&job.known, 0xff, offsetof(known_cells, rooms)); /* no key is that large */
    uint64_t links[FY_CHUNK_CELLS];
    uint64_t cursors[FY_CHUNK_CELLS];
    map->loops->compare(links, words, NULL, chunk->count);
    fy_chunk_plane(chunk, map->planes[FERRY_CURSORS_], cursors);
    for (size_t cell = 0; cell < chunk->count / FY_CELL_WORDS; cell++) {
        cursors[cell] &= links[cell] & chunk->links[cell];
        links[cell] &= chunk->links[cell] & ~cursors[cell];
    }
    translate_some(&job, links, fetches, false);
    if (map->planes[FERRY_CURSORS_])
        translate_some(&job, cursors, FY_NO_FETCHES, true);
}

FY_TWICE(translate,
         (const fy_image *image, const fy_chunk *chunk, uintptr_t *words, fy_fetches fetches,
          fy_fault *fault),
         image, chunk, words, fetches, fault)

void fy_translate(const fy_image *image, const fy_chunk *chunk, uintptr_t *words,
                  fy_fetches fetches, fy_fault *fault)
{
    if (chunk->first_cell != chunk->end_cell && chunk->map->planes[FERRY_LINKS_])
        FY_CHOOSE(chunk->map->loops, translate)(image, chunk, words, fetches, fault);
}

fy_checksum fy_measure(const fy_image *image, size_t index)
{
    const fy_map *map = &image->moving.map;
    fy_checksum checksum;
    fy_chunk chunk;
    fy_chunk_read_checked(&chunk, map, index);
    map->loops->sum(checksum.sums, chunk.words, chunk.count, NULL,
                    fy_take_fetches(&chunk.ahead, FY_SUM_SHARE));
    fy_translate(image, &chunk, chunk.words, fy_take_fetches(&chunk.ahead, FY_WHOLE_SHARE), NULL);
    checksum.sums[FY_LINK_SUM] =
        map->loops->sum_links(chunk.words, chunk.links, chunk.count, NULL, FY_NO_FETCHES);
    return checksum;
}
