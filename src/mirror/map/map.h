/* The second phase's result: where each sent host byte lies in the image, and what each word is.
 *
 *     resident | results | two-way solids | packed | input solids | tokens | scratch
 *              ^ begin   ^ results_end    ^ packed_begin          ^ end
 *
 * A solid is a large plain array that touches only others, and is copied whole. All else is packed:
 * its words keep the order of their addresses, without the holes between them. */
#ifndef FY_MAP_H
#define FY_MAP_H

#include "mirror/loops/loops.h"
#include "mirror/trace/marks.h"

#define FY_NOWHERE SIZE_MAX

/* Transfers work in chunks, which count from `begin`. */
enum { FY_CHUNK_CELLS = 32, FY_CHUNK_WORDS = FY_CHUNK_CELLS * FY_CELL_WORDS };
#define FY_CHUNK (FY_CHUNK_WORDS * FY_WORD)

/* A pointer with a count of 0 leads to a token of this size, so that it can be told from others. */
#define FY_TOKEN ((size_t)16)

/* How a byte moves. */
enum {
    FY_UP = 1,
    FY_BACK = 2,
    FY_CHECKED = 4, /* a pull must not overwrite the host's changes */
    FY_BOTH_WAYS = FY_UP | FY_BACK | FY_CHECKED,
    FY_MOVES = 8
};

typedef struct fy_solid {
    uintptr_t host;
    size_t size, offset;
    unsigned moves;
    bool has_left;
} fy_solid;

enum { FY_RESULT_SOLIDS, FY_TWO_WAY_SOLIDS, FY_INPUT_SOLIDS, FY_SOLID_GROUPS };

/* A slot that the planes do not tell all about: FERRY_OUT, _SET, _KEEP, _SCRATCH and _RESIDENT, and
 * a link that is off the grid of words or lies in a solid. */
typedef struct fy_special {
    size_t offset;
    uintptr_t slot;
    uintptr_t value; /* what is set; the size that is owned; or the host's link as last moved */
    size_t place;    /* of what is owned */
    const ferry_site *site;
    bool is_link; /* a FERRY_OUT becomes one when a link comes back */
} fy_special;

/* An address that was sent with a count of 0. */
typedef struct fy_empty {
    uintptr_t address;
    size_t lines;  /* that led to it */
    size_t offset; /* if it was the end of something that may have left; else 0 */
} fy_empty;

/* Finds a leaf's cells with no search. */
typedef struct fy_index_entry {
    uintptr_t key;    /* the leaf's last address, which is never 0 */
    uint32_t present; /* a bit for each cell; 0 if the leaf is cut up, or shared with a solid */
    uint32_t first;
} fy_index_entry;

/* After the planes of slots: a word that is part of the same array or string as the next. */
enum { FY_TIED = FERRY_PLANES_, FY_MAP_PLANES };

/* Zero is an empty map. */
typedef struct fy_map {
    const fy_loops *loops;
    size_t origin, residents_end, begin, results_end, packed_begin, packed_end, end, scratch, limit;
    size_t align;

    fy_index_entry *index;
    size_t index_mask;
    unsigned index_shift;
    fy_cell *cells; /* by address, and so by offset */
    uintptr_t *hosts;
    size_t cell_count;

    /* These count words from packed_begin. NULL stands for all bytes, and for no bits. */
    uint8_t *mask;
    uint64_t *planes[FY_MAP_PLANES];

    fy_solid *solids; /* by offset, and within each group by address */
    size_t solid_ends[FY_SOLID_GROUPS];
    fy_special *specials; /* by offset */
    size_t special_count;
    fy_notes stretches; /* packed bytes that are not two-way: offset, and size * FY_MOVES + moves */
    fy_empty *empties;  /* by address */
    size_t empty_count;
    fy_notes results, fixed_bytes;

    size_t visits;
    bool has_loose_types, has_cursors, has_special_links, has_lost_objects, has_unnamed_links;
    struct fy_table *tables;
    size_t table_bytes;
} fy_map;

/* Zeroed if asked, and freed with the map. NULL, with an error, if memory ran out. */
void *fy_map_take(fy_map *map, size_t size, bool zeroed);
void fy_map_give_back(fy_map *map, const void *taken);
void fy_map_free(fy_map *map);

static inline size_t fy_packed_words(const fy_map *map)
{
    return (map->packed_end - map->packed_begin) / FY_WORD;
}

static inline size_t fy_plane_size(const fy_map *map)
{
    return (fy_packed_words(map) / 64 + 2) * sizeof(uint64_t);
}

static inline size_t fy_chunk_count(const fy_map *map)
{
    return fy_units(map->end - map->begin, FY_CHUNK);
}

static inline size_t fy_solid_count(const fy_map *map)
{
    return map->solid_ends[FY_SOLID_GROUPS - 1];
}

static inline bool fy_is_packed(const fy_map *map, size_t offset)
{
    return offset - map->packed_begin < map->packed_end - map->packed_begin;
}

static inline bool fy_is_packed_and_sent(const fy_map *map, size_t offset)
{
    return fy_is_packed(map, offset) &&
           (!map->mask || fy_mask_has(map->mask, offset - map->packed_begin));
}

/* For fetching, so the offset may be a guess. */
static inline const void *fy_mask_near(const fy_map *map, size_t offset)
{
    return (const void *)((uintptr_t)map->mask + (offset - map->packed_begin) / FY_WORD);
}

/* Whether the word that begins at `offset` has its bit. */
static inline bool fy_plane_has(const fy_map *map, size_t plane, size_t offset)
{
    return map->planes[plane] && offset % FY_WORD == 0 && fy_is_packed(map, offset) &&
           fy_bit(map->planes[plane], (offset - map->packed_begin) / FY_WORD);
}

/* Which bits of the fixed word at this host address a kernel must not change. */
uintptr_t fy_fixed_bits(const fy_map *map, uintptr_t word);

/* ---- From the host to the image -------------------------------------------------------------- */

/* The leaf's entry, or an empty one. */
FY_INLINE fy_index_entry *fy_index_entry_for(const fy_map *map, uintptr_t address)
{
    const uintptr_t key = address | (FY_LEAF_SPAN - 1);
    size_t at = (size_t)(address / FY_LEAF_SPAN * FY_GOLDEN >> map->index_shift);
    while (FY_RARELY(map->index[at].key != key) && map->index[at].key)
        at = (at + 1) & map->index_mask;
    return &map->index[at];
}

/* An entry, as the quick lookup wants it. */
typedef struct fy_leaf_cells {
    uintptr_t key;
    uint32_t present;
    const fy_cell *cells;
} fy_leaf_cells;

FY_INLINE fy_leaf_cells fy_leaf_cells_for(const fy_map *map, uintptr_t address)
{
    const fy_index_entry *entry = fy_index_entry_for(map, address);
    return (fy_leaf_cells){entry->key, entry->present, map->cells + entry->first};
}

/* NULL if the address has none in that leaf, or the leaf is unusual. Shifting a bit to the top both
 * tests it and drops those above it. */
FY_INLINE const fy_cell *fy_cell_in(const fy_leaf_cells *leaf, uintptr_t address)
{
    const uint32_t cells = leaf->present << ~address / FY_CELL_SPAN % FY_LEAF_CELLS;
    if (FY_RARELY((int32_t)cells >= 0))
        return NULL;
    const fy_cell *cell = leaf->cells + fy_ones(cells) - 1;
    if (!cell)
        __builtin_unreachable();
    return cell;
}

FY_INLINE const fy_cell *fy_cell_for(const fy_map *map, uintptr_t address)
{
    const fy_leaf_cells leaf = fy_leaf_cells_for(map, address);
    return fy_cell_in(&leaf, address);
}

/* The offset of an address in that cell, or FY_NOWHERE if it has no room. It may be padding. */
FY_INLINE size_t fy_offset_in(const fy_cell *cell, uintptr_t address)
{
    const uint64_t room = cell->room << ~address / FY_WORD % FY_CELL_WORDS;
    if (FY_RARELY((int64_t)room >= 0))
        return FY_NOWHERE;
    const size_t offset = cell->offset + (fy_ones(room) - 1) * FY_WORD + address % FY_WORD;
    if (offset == FY_NOWHERE)
        __builtin_unreachable();
    return offset;
}

/* What an address or an offset is. */
typedef enum fy_spot {
    FY_OUTSIDE,
    FY_GONE,  /* padding, or an object that has left the mirror */
    FY_OWNED, /* scratch or resident memory */
    FY_EMPTY,
    FY_END, /* just past something that is sent */
    FY_SENT
} fy_spot;

/* Sets `offset` unless the address is FY_OUTSIDE. */
fy_spot fy_map_find(const fy_map *map, uintptr_t address, size_t *offset);

/* Or NULL. */
const fy_empty *fy_empty_at(const fy_map *map, uintptr_t address);

/* The offset of a sent byte, or FY_NOWHERE. */
size_t fy_offset_of(const fy_map *map, uintptr_t address);

/* Whether all of a range, of at least a byte, is sent, and lies together from `offset` on. */
bool fy_map_has(const fy_map *map, uintptr_t address, size_t size, size_t *offset);

/* ---- From the image to the host -------------------------------------------------------------- */

/* Sets `address` for FY_EMPTY and above, and for what has left the mirror. */
fy_spot fy_map_find_host(const fy_map *map, size_t offset, uintptr_t *address);

/* Starts to fetch what that will read. */
void fy_expect_offset(const fy_map *map, size_t offset);

/* The last cell that begins at or before a packed offset, or the first. */
size_t fy_cell_at(const fy_map *map, size_t offset);

/* The first of each that ends after `offset`; or one past the last. */
const fy_solid *fy_solids_from(const fy_map *map, size_t offset);
fy_special *fy_specials_from(const fy_map *map, size_t offset);
const fy_note *fy_stretches_from(const fy_map *map, size_t offset);

/* The one that begins there, or NULL. */
fy_special *fy_special_at(const fy_map *map, size_t offset);

/* Whether no special slot has any of the word at `offset`. */
static inline bool fy_is_plain_word(const fy_map *map, size_t offset)
{
    const fy_special *special = map->special_count ? fy_specials_from(map, offset) : NULL;
    return !special || special == map->specials + map->special_count ||
           special->offset >= offset + FY_WORD;
}

/* How a sent byte moves. */
unsigned fy_moves_at(const fy_map *map, size_t offset);

#endif
