/* The geometry of the side bitmaps.
 *
 * Host memory is cut into granules of one pointer. A cell is one word that holds four planes of 16
 * bits, each with a bit for each of 16 granules. All that a small object needs is thus one OR into
 * one word. A leaf is the 64 cells for one aligned stretch (8 KiB with 8-byte pointers), and exists
 * only once something in that stretch is marked. Rarer facts go to further layers of leaves. */
#ifndef FY_CELL_H
#define FY_CELL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint64_t fy_cell;

#define FY_GRANULE sizeof(void *)
#define FY_CELL_GRANULES ((size_t)16)
#define FY_LEAF_CELLS ((size_t)64)
#define FY_LEAF_GRANULES (FY_LEAF_CELLS * FY_CELL_GRANULES)
#define FY_CELL_SPAN (FY_CELL_GRANULES * FY_GRANULE)
#define FY_LEAF_SPAN (FY_LEAF_CELLS * FY_CELL_SPAN)

/* The ragged layer is not made of cells: it has a bit for each byte. */
#define FY_RAGGED_WORDS (FY_LEAF_SPAN / 64)

enum {
    FY_LAYER_MAIN,
    FY_LAYER_PLACING, /* three layers, for the planes from FY_EDGE on */
    FY_LAYER_SPECIAL = FY_LAYER_PLACING + 3,
    FY_LAYER_RAGGED, /* bytes that are sent, in granules that are not sent whole */
    FY_LAYER_SEEN,   /* and up: what has been walked, for further types */
    FY_LAYERS = 4096
};

/* Plane p is the (p % 4)th of layer p / 4. */
enum {
    FY_LIVE,    /* the whole granule is sent */
    FY_SLOT,    /* it is a link */
    FY_END,     /* an end pointer may point at it, so it keeps room in the image */
    FY_SEEN,    /* an object of the first unstamped type starts here, and was walked */
    FY_EDGE,    /* a solid begins or ends here */
    FY_LARGE,   /* a large array starts here */
    FY_ALIGNED, /* ten planes: an object aligned to 8, 16 ... 4096 starts here */
    FY_SPECIAL = 4 * FY_LAYER_SPECIAL, /* an fy_special starts here */

    /* Ranking puts these in place of FY_END and FY_SEEN. */
    FY_SPACE = FY_END, /* the granule takes room in the image */
    FY_RANK = FY_SEEN  /* not bits: how far into its leaf's image the cell begins */
};

#define FY_MOST_ALIGNED ((size_t)4096)

/* An array of this size or more that stands alone starts on FY_LARGE_ALIGN in the image. */
#define FY_LARGE_SIZE ((size_t)4096)
#define FY_LARGE_ALIGN ((size_t)256)

static inline unsigned fy_plane_shift(unsigned plane)
{
    return 16 * (plane % 4);
}

static inline unsigned fy_plane(fy_cell cell, unsigned plane)
{
    return (unsigned)(cell >> fy_plane_shift(plane)) & 0xffffU;
}

/* The low 16 of `bits`, as a plane of a cell. */
static inline fy_cell fy_as_plane(uint64_t bits, unsigned plane)
{
    return (bits & 0xffffU) << fy_plane_shift(plane);
}

static inline fy_cell fy_ranked_cell(fy_cell marked, unsigned space, size_t rank)
{
    return (marked & UINT32_MAX) | fy_as_plane(space, FY_SPACE) | fy_as_plane(rank, FY_RANK);
}

static inline size_t fy_cell_index(uintptr_t address)
{
    return address / FY_CELL_SPAN % FY_LEAF_CELLS;
}

static inline unsigned fy_granule_index(uintptr_t address)
{
    return (unsigned)(address / FY_GRANULE % FY_CELL_GRANULES);
}

static inline bool fy_plane_has(fy_cell cell, unsigned plane, uintptr_t address)
{
    return cell >> (fy_plane_shift(plane) + fy_granule_index(address)) & 1;
}

/* A bit for each byte of a leaf's granule that the ragged layer has. */
static inline unsigned fy_ragged_bytes(const uint64_t *ragged, size_t granule)
{
    const size_t byte = granule * FY_GRANULE;
    return (unsigned)(ragged[byte / 64] >> byte % 64) & ((1U << FY_GRANULE) - 1);
}

/* Draws the low bits of eight bytes together. No two terms of the product meet, so none carries. */
static inline unsigned fy_low_bit_of_bytes(uint64_t bytes)
{
    return (unsigned)((bytes & 0x0101010101010101) * 0x0102040810204080 >> 56);
}

/* The granules, of those in a word of the ragged layer, that have any of `bytes`. Each granule's
 * bits are folded onto its lowest, and a multiplication draws those together. */
static inline unsigned fy_granules_with(uint64_t bytes)
{
    bytes |= bytes >> 1;
    bytes |= bytes >> 2;
    if (FY_GRANULE == 8)
        return fy_low_bit_of_bytes(bytes | bytes >> 4);
    bytes &= 0x1111111111111111;
    bytes = (bytes | bytes >> 3) & 0x0303030303030303;
    bytes = (bytes | bytes >> 6) & 0x000f000f000f000f;
    return (unsigned)(bytes * 0x0001001001001000 >> 48);
}

/* `cells` is a leaf, or NULL. */
static inline void fy_prefetch_cells(const fy_cell *cells, bool to_write)
{
    for (size_t line = 0; cells && line < FY_LEAF_CELLS * sizeof *cells / 64; line++)
        if (to_write)
            __builtin_prefetch((const char *)cells + 64 * line, 1);
        else
            __builtin_prefetch((const char *)cells + 64 * line);
}

/* Whether a byte is sent, by its leaves in the main and ragged layers. Either may be NULL. */
static inline bool fy_leaf_has(const fy_cell *cells, const uint64_t *ragged, uintptr_t address)
{
    return (cells && fy_plane_has(__atomic_load_n(&cells[fy_cell_index(address)], __ATOMIC_RELAXED),
                                  FY_LIVE, address)) ||
           (ragged && ragged[address % FY_LEAF_SPAN / 64] >> address % 64 & 1);
}

/* Where the aligned stretch of `span` bytes around `at` ends, or `end` if that is sooner. */
static inline uintptr_t fy_stretch_end(uintptr_t at, uintptr_t end, size_t span)
{
    return end - at < span - at % span ? end : at + (span - at % span);
}

/* `count` ones, 1 to 64 of them, from bit `first` up. */
static inline uint64_t fy_ones(size_t first, size_t count)
{
    return UINT64_MAX >> (64 - count) << first;
}

/* The granules that [begin, end) reaches, within one cell. */
static inline unsigned fy_granules_of(uintptr_t begin, uintptr_t end)
{
    const unsigned first = fy_granule_index(begin);
    return (unsigned)fy_ones(first, fy_granule_index(end - 1) - first + 1);
}

static inline unsigned fy_count_ones(uint64_t bits)
{
    return (unsigned)__builtin_popcountll(bits);
}

static inline unsigned fy_ones_below(unsigned bits, unsigned index)
{
    return fy_count_ones(bits & ((1U << index) - 1));
}

static inline unsigned fy_lowest_one(uint64_t bits)
{
    return (unsigned)__builtin_ctzll(bits);
}

static inline unsigned fy_highest_one(uint64_t bits)
{
    return 63 - (unsigned)__builtin_clzll(bits);
}

#endif
