/* Turning a chunk's links into the device's. */
#include "mirror/transfer/chunk.h"

enum { NEAR_LEAVES = 4, NEAR_CELLS = NEAR_LEAVES * FY_LEAF_CELLS, FAR_LINKS = 64, MOST_MISSES = 3 };

/* The cells around the chunk's own, where most links of an ordered heap lead. They are listed down
 * from `top`, so that one subtraction gives the cell, and the shift that tests the word. */
typedef struct neighbourhood {
    uintptr_t top;
    uint64_t rooms[NEAR_CELLS];
    uintptr_t links[NEAR_CELLS]; /* to the word before the cell's first */
} neighbourhood;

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
    neighbourhood near;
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
static size_t offset_well_within(const fy_map *map, uintptr_t address)
{
    const fy_leaf_cells leaf = fy_leaf_cells_for(map, address);
    const fy_cell *cell = fy_cell_in(&leaf, address);
    const size_t offset = cell ? fy_offset_in(cell, address) : FY_NOWHERE;
    return offset != FY_NOWHERE && address % FY_CELL_SPAN > 0 &&
                   fy_offset_in(cell, address - 1) == offset - 1 &&
                   fy_is_packed_and_sent(map, offset) && fy_is_packed_and_sent(map, offset - 1)
               ? offset
               : FY_NOWHERE;
}

/* Constants are laid out before the rest, and so lead only within their own layer. */
__attribute__((noinline)) static uintptr_t general_link(const fy_image *image,
                                                        const fy_chunk *chunk, size_t word,
                                                        uintptr_t target, fy_fault *fault)
{
    size_t offset = 0;
    const bool is_constant = chunk->map != &image->moving.map;
    for (size_t i = 0; !is_constant && i < image->constant_count; i++)
        if ((offset = offset_well_within(&image->constants[i]->map, target)) != FY_NOWHERE)
            return image->link_base + offset;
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

FY_INLINE void find_neighbourhood(neighbourhood *near, const fy_chunk *chunk, uintptr_t base)
{
    const fy_map *map = chunk->map;
    const uintptr_t middle = map->hosts[(chunk->first_cell + chunk->end_cell) / 2];
    near->top = (middle + FY_LEAF_SPAN * (NEAR_LEAVES - 1) / 2) | (FY_LEAF_SPAN - 1);
    memset(near->rooms, 0, sizeof near->rooms);
    for (size_t i = 0; i < NEAR_LEAVES; i++) {
        const fy_leaf_cells leaf = fy_leaf_cells_for(map, near->top - i * FY_LEAF_SPAN);
        const fy_cell *cell = leaf.cells;
        FY_EACH_BIT (at, 0, leaf.present) {
            near->rooms[(i + 1) * FY_LEAF_CELLS - 1 - at] = cell->room;
            near->links[(i + 1) * FY_LEAF_CELLS - 1 - at] = base + cell++->offset - FY_WORD;
        }
    }
}

FY_INLINE void finish_far_links(const translating *job, const far_link *link, const far_link *end,
                                bool are_cursors)
{
    const uintptr_t base = job->image->link_base;
    for (; link < end; link++) {
        const uintptr_t target = *link->word;
        const size_t offset = link->cell ? fy_offset_in(link->cell, target) : FY_NOWHERE;
        if (FY_RARELY(
                offset == FY_NOWHERE ||
                (are_cursors &&
                 !is_good_cursor(job->chunk->map,
                                 link->cell->room << ~target / FY_WORD % FY_CELL_WORDS, offset))))
            *link->word = general_link(job->image, job->chunk, (size_t)(link->word - job->words),
                                       target, are_cursors ? job->fault : NULL);
        else
            *link->word = base + offset;
    }
}

/* Returns the links that it leaves. */
FY_INLINE uint64_t translate_near(const translating *job, uintptr_t *words, uint64_t links,
                                  bool are_cursors)
{
    const neighbourhood *near = &job->near;
    const uintptr_t top = near->top;
    uint64_t left = 0;
    for (; links; links &= links - 1) {
        uintptr_t *word = words + fy_lowest(links);
        const uintptr_t below = top - *word;
        const uint64_t room = below < NEAR_CELLS * FY_CELL_SPAN
                                  ? near->rooms[below / FY_CELL_SPAN]
                                        << below / FY_WORD % FY_CELL_WORDS
                                  : 0;
        if (__builtin_expect((int64_t)room < 0, 1)) {
            const uintptr_t link =
                near->links[below / FY_CELL_SPAN] + fy_ones(room) * FY_WORD + *word % FY_WORD;
            if (!are_cursors ||
                is_good_cursor(job->chunk->map, room, link - job->image->link_base)) {
                *word = link;
                continue;
            }
        }
        left |= links & (0 - links);
    }
    return left;
}

FY_INLINE void translate_some(const translating *job, const uint64_t *links, bool are_cursors)
{
    const fy_map *map = job->chunk->map;
    const size_t cells = job->chunk->count / FY_CELL_WORDS;
    const fy_meanwhile *meanwhile = &job->chunk->meanwhile;
    far_link far[FAR_LINKS + FY_CELL_WORDS];
    far_link *next = far;
    size_t misses = 0; /* cells in a row with only far links */
    for (size_t cell = 0; cell < cells; cell++) {
        if (!are_cursors && cell < meanwhile->later)
            fy_fetch_host(meanwhile->hosts[meanwhile->count + cell]);
        uint64_t left = links[cell];
        if (left && misses < MOST_MISSES) {
            left = translate_near(job, job->words + cell * FY_CELL_WORDS, left, are_cursors);
            misses = left == links[cell] ? misses + 1 : 0;
        }
        FY_EACH_BIT (word, cell * FY_CELL_WORDS, left) {
            const fy_leaf_cells leaf = fy_leaf_cells_for(map, job->words[word]);
            *next = (far_link){job->words + word, fy_cell_in(&leaf, job->words[word])};
            __builtin_prefetch(next++->cell);
        }
        if (next - far >= FAR_LINKS || cell + 1 == cells) {
            finish_far_links(job, far, next, are_cursors);
            next = far;
        }
    }
}

FY_INLINE void translate(bool vector, const fy_image *image, const fy_chunk *chunk,
                         uintptr_t *words, fy_fault *fault)
{
    (void)vector;
    const fy_map *map = chunk->map;
    translating job;
    job.image = image;
    job.chunk = chunk;
    job.words = words;
    job.fault = fault;
    find_neighbourhood(&job.near, chunk, image->link_base);
    uint64_t links[FY_CHUNK_CELLS];
    uint64_t cursors[FY_CHUNK_CELLS];
    map->loops->compare(links, words, NULL, chunk->count);
    fy_chunk_plane(chunk, map->planes[FERRY_CURSORS_], cursors);
    for (size_t cell = 0; cell < chunk->count / FY_CELL_WORDS; cell++) {
        cursors[cell] &= links[cell] & chunk->links[cell];
        links[cell] &= chunk->links[cell] & ~cursors[cell];
    }
    translate_some(&job, links, false);
    if (map->planes[FERRY_CURSORS_])
        translate_some(&job, cursors, true);
}

FY_TWICE(translate,
         (const fy_image *image, const fy_chunk *chunk, uintptr_t *words, fy_fault *fault), image,
         chunk, words, fault)

void fy_translate(const fy_image *image, const fy_chunk *chunk, uintptr_t *words, fy_fault *fault)
{
    if (chunk->first_cell != chunk->end_cell && chunk->map->planes[FERRY_LINKS_])
        FY_CHOOSE(chunk->map->loops, translate)(image, chunk, words, fault);
}

fy_checksum fy_measure(const fy_image *image, size_t index)
{
    const fy_map *map = &image->moving.map;
    fy_checksum checksum;
    fy_chunk chunk;
    fy_chunk_read_checked(&chunk, map, index);
    map->loops->sum(checksum.sums, chunk.words, chunk.count, &chunk.meanwhile);
    fy_translate(image, &chunk, chunk.words, NULL);
    checksum.sums[FY_LINK_SUM] = map->loops->sum_links(chunk.words, chunk.links, chunk.count, NULL);
    return checksum;
}
