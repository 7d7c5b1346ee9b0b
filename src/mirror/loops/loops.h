/* The inner loops that have vector versions. All versions give the same results. */
#ifndef FY_LOOPS_H
#define FY_LOOPS_H

#include "mirror/loops/fetch.h"
#include "mirror/loops/twice.h"

#include <ferry.h>

/* The sum of some words' hashes, and the sum of each hash times its word's index. */
typedef struct fy_sum {
    uint64_t total, moment;
} fy_sum;

/* Word i counts in lane i % FY_LANES. */
enum { FY_LANES = 8 };

/* Which words of one cell of host memory have room in the image, and where the first lies. */
typedef struct fy_cell {
    uint64_t room;
    size_t offset;
} fy_cell;

/* The loops over marks take this many cells at a time. */
enum { FY_LEAF_CELLS = FERRY_LEAF_CELLS_, FY_LEAF_WORDS = FY_LEAF_CELLS * FY_CELL_WORDS };

/* A bit for each word of a leaf. */
typedef struct fy_painted {
    uint64_t tied[FY_LEAF_CELLS]; /* it lies in one array with the next word */
    uint64_t any[FY_LEAF_CELLS], last[FY_LEAF_CELLS], all[FY_LEAF_CELLS]; /* of its bytes */
} fy_painted;

/* Counts of words are multiples of FY_CELL_WORDS. Words may lie at any address. */
typedef struct fy_loops {
    bool is_vector;

    /* A leaf's share of a mask, for the words that have `room`: all of those that are `whole`, and
     * what is `painted` of the others. It may write 64 bytes more. */
    void (*pack_mask)(uint8_t *to, const uint8_t *painted, const uint64_t *whole,
                      const uint64_t *room);

    /* The trace leaves a leaf's mask with a bit for each byte but the last of its array. This adds
     * those, and the `lone` ones unless that is NULL. */
    void (*finish_paint)(fy_painted *to, uint8_t *mask, const uint8_t *lone);

    /* A bit for each byte that is `value`. */
    void (*match_bytes)(uint64_t *to, const uint8_t *from, size_t cells, uint8_t value);

    /* Copies the words that have room, each cell's to its offset less `origin`. Only the bytes in
     * `mask`, which is indexed like `to`, are sure to arrive, and a cell with none is not read. It
     * may write eight words past each cell's. */
    void (*gather)(uintptr_t *to, const uint8_t *mask, size_t origin, const fy_cell *cells,
                   const uintptr_t *hosts, size_t count, fy_fetches fetches);

    /* Clears the bytes that `mask` lacks. */
    void (*keep)(uintptr_t *words, const uint8_t *mask, size_t count);

    /* Unless `copy` is NULL, the words go there too, round the cache. It starts on 64 bytes. */
    void (*sum)(fy_sum lanes[FY_LANES], const uintptr_t *words, size_t count, uintptr_t *copy,
                fy_fetches fetches);

    /* The same for the words that `links` has. */
    fy_sum (*sum_links)(const void *words, const uint64_t *links, size_t count, uintptr_t *copy,
                        fy_fetches fetches);

    /* A bit for each word in which the two differ. With no `others`, for each that is not zero. */
    void (*compare)(uint64_t *differs, const uintptr_t *words, const void *others, size_t count);

    /* Whether any word lies in [first, first + size). */
    bool (*any_within)(const void *words, size_t count, uintptr_t first, size_t size);
} fy_loops;

extern const fy_loops fy_plain_loops;

#endif
