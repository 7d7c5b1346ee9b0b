/* The inner loops that have a vector version. Both versions give the same results. */
#ifndef FY_LOOPS_H
#define FY_LOOPS_H

#include "mirror/loops/words.h"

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

/* A bit for each of 64 bytes. */
typedef struct fy_byte_bits {
    uint64_t any, first, last; /* it is not zero; it has a word's first byte; and its last */
} fy_byte_bits;

/* Counts of words are multiples of FY_CELL_WORDS. Words may lie at any address. */
typedef struct fy_loops {
    /* The bits of `bits` at the set bits of `where`, side by side; and the other way. */
    uint64_t (*pack_bits)(uint64_t bits, uint64_t where);
    uint64_t (*unpack_bits)(uint64_t bits, uint64_t where);

    /* The same for 64 bytes. It may write all 64. */
    void (*pack_bytes)(uint8_t *to, const uint8_t *from, uint64_t where);

    void (*scan_bytes)(fy_byte_bits *to, const uint8_t *from, size_t cells);

    /* Copies the words that have room, each cell's to its offset less `origin`. Only the bytes in
     * `mask`, which is indexed like `to`, are sure to arrive, and a cell with none is not read. It
     * may write four words past each cell's. */
    void (*gather)(uintptr_t *to, const uint8_t *mask, size_t origin, const fy_cell *cells,
                   const uintptr_t *hosts, size_t count);

    /* Clears the bytes that `mask` lacks. */
    void (*keep)(uintptr_t *words, const uint8_t *mask, size_t count);

    void (*sum)(fy_sum lanes[FY_LANES], const uintptr_t *words, size_t count);

    /* Of the words that `links` has, and that are not NULL. */
    fy_sum (*sum_links)(const void *words, const uint64_t *links, size_t count);

    /* A bit for each word in which the two differ. With no `others`, for each that is not zero. */
    void (*compare)(uint64_t *differs, const uintptr_t *words, const void *others, size_t count);

    /* Whether any word lies in [first, first + size). */
    bool (*any_within)(const void *words, size_t count, uintptr_t first, size_t size);
} fy_loops;

extern const fy_loops fy_plain_loops;

/* NULL if this processor lacks them. */
const fy_loops *fy_vector_loops(void);

#endif
