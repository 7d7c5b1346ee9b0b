/* One chunk of the image as the host has it: its bytes gathered into their places, in the cache.
 * Uploads, pulls and checks all begin with this. */
#ifndef FY_CHUNK_H
#define FY_CHUNK_H

#include "mirror/transfer/image.h"

/* The cells at a chunk's edges are gathered whole. */
enum { FY_MARGIN = FY_CELL_WORDS + 8 };

/* The share of what is still to be fetched that suits each loop. The last takes FY_WHOLE_SHARE. */
enum { FY_GATHER_SHARE = 5, FY_SUM_SHARE = 6, FY_LINKS_SHARE = 9 };

typedef struct fy_chunk {
    const fy_map *map;
    size_t index, begin, end;
    size_t count; /* of words, in whole cells */
    size_t first_cell, end_cell;
    unsigned moves;
    fy_window window;               /* the part of it that is wanted */
    bool is_full;                   /* the mask has every byte */
    bool is_two_way;                /* the mask has just the bytes that the checksum is of */
    bool may_be_freed;              /* in part, unless a walk has just reached it */
    uint64_t links[FY_CHUNK_CELLS]; /* that the mask has */
    fy_ahead ahead;                 /* the next chunk's memory, once this one is gathered */
    uint8_t *mask;
    uintptr_t *words; /* zero where the mask has nothing */
    uint8_t mask_room[FY_MARGIN + FY_CHUNK_WORDS + FY_MARGIN];
    _Alignas(64) uintptr_t word_room[FY_MARGIN + FY_CHUNK_WORDS + FY_MARGIN];
} fy_chunk;

static inline size_t fy_chunk_index(const fy_map *map, size_t offset)
{
    return (offset - map->begin) / FY_CHUNK;
}

static inline fy_window fy_chunk_window(const fy_map *map, size_t index)
{
    const size_t begin = map->begin + index * FY_CHUNK;
    return (fy_window){begin, fy_min(begin + FY_CHUNK, map->end)};
}

static inline fy_window fy_overlap(fy_window a, fy_window b)
{
    const size_t begin = fy_max(a.begin, b.begin);
    return (fy_window){begin, fy_max(begin, fy_min(a.end, b.end))};
}

static inline fy_window fy_solid_within(const fy_solid *solid, fy_window window)
{
    return fy_overlap(window, (fy_window){solid->offset, solid->offset + solid->size});
}

/* Each solid or special slot that a window reaches. */
#define FY_EACH_SOLID(solid, map, window)                                                      \
    for (const fy_solid *solid = fy_solids_from(map, (window).begin);                          \
         solid && solid < (map)->solids + fy_solid_count(map) && solid->offset < (window).end; \
         solid++)
#define FY_EACH_SPECIAL(special, map, window)                           \
    for (fy_special *special = fy_specials_from(map, (window).begin);   \
         special && special < (map)->specials + (map)->special_count && \
         special->offset < (window).end;                                \
         special++)

static inline bool fy_has_specials(const fy_map *map, fy_window window)
{
    FY_EACH_SPECIAL (special, map, window)
        return true;
    return false;
}

#define FY_EVERYWHERE ((fy_window){0, SIZE_MAX})

/* Chooses the bytes within a window that move in any of these ways. Special slots, but for
 * FERRY_KEEP, are left out. It reads nothing yet. */
void fy_chunk_open(fy_chunk *chunk, const fy_map *map, size_t index, unsigned moves,
                   fy_window window);

/* Reads the mask's bytes from the host. */
void fy_chunk_gather(fy_chunk *chunk);

/* The host's word there. It may lie in an object that has been freed. */
uintptr_t fy_read_slot(const fy_special *special);

/* Opens and gathers the bytes that the checksum is of. */
void fy_chunk_read_checked(fy_chunk *chunk, const fy_map *map, size_t index);

/* A plane's bits for the chunk's words. */
void fy_chunk_plane(const fy_chunk *chunk, const uint64_t *plane, uint64_t bits[FY_CHUNK_CELLS]);

/* The host's address of a byte that is sent. */
uintptr_t fy_chunk_host(const fy_chunk *chunk, size_t byte);

/* Turns the links among `words` into the device's. It reports a cursor that leads nowhere, if it is
 * given a fault to report to. */
void fy_translate(const fy_image *image, const fy_chunk *chunk, uintptr_t *words,
                  fy_fetches fetches, fy_fault *fault);

/* What a chunk's checksum would be, if the host's bytes were moved now. */
fy_checksum fy_measure(const fy_image *image, size_t index);

/* What a hash, or a change to one, adds to a sum. */
static inline fy_sum fy_term(uint64_t hash, size_t word)
{
    return (fy_sum){hash, hash * word};
}

static inline fy_sum fy_sum_plus(fy_sum a, fy_sum b)
{
    return (fy_sum){a.total + b.total, a.moment + b.moment};
}

static inline void fy_add_to_lane(fy_sum lanes[FY_LANES], uint64_t hash, size_t word)
{
    lanes[word % FY_LANES] = fy_sum_plus(lanes[word % FY_LANES], fy_term(hash, word));
}

static inline fy_sum fy_sum_minus(fy_sum a, fy_sum b)
{
    return (fy_sum){a.total - b.total, a.moment - b.moment};
}

static inline bool fy_same_sum(fy_sum a, fy_sum b)
{
    return a.total == b.total && a.moment == b.moment;
}

#endif
