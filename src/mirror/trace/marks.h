/* What a trace leaves: which host bytes are sent, and which words are slots. Marks are kept by host
 * address, and are only ever added, so sharing and overlaps merge by themselves in any order. */
#ifndef FY_MARKS_H
#define FY_MARKS_H

#include "mirror/loops/loops.h"
#include "mirror/trace/notes.h"
#include "mirror/trace/shapes.h"
#include "mirror/trace/site.h"
#include "mirror/trace/writer.h"
#include "os/error.h"

#define FY_LEAF_SPAN (FY_LEAF_WORDS * FY_WORD)

/* The index of a word that lies `offset` into a leaf; or for any other offset, a large number. */
FY_INLINE size_t fy_word_at(uintptr_t offset)
{
    return offset / FY_WORD | offset << (8 * FY_WORD - fy_lowest(FY_WORD));
}

FY_INLINE bool fy_are_near(uintptr_t a, uintptr_t b)
{
    return a - b + FY_LEAF_SPAN < 2 * FY_LEAF_SPAN;
}

/* The paints. The first three are directions; a byte may have several. Until the survey, their bits
 * say that a byte and the next lie in one array, which keeps apart arrays that only touch. */
typedef enum fy_paint {
    FY_TWO_WAY,
    FY_INPUT,
    FY_RESULT,
    FY_EXCEPTED, /* a member that does not share its object's direction */
    FY_LONE,     /* plus a direction: a byte with no such neighbour */
    FY_PAINTS = FY_LONE + FY_RESULT + 1
} fy_paint;

/* After the planes of slots comes one of the words that small objects take up. */
enum { FY_OBJECTS = FERRY_PLANES_, FY_PLANES };

/* The objects of one type, or the blocks of its arrays, that were visited and could take no tag. */
typedef struct fy_visited {
    struct fy_visited *next;
    ferry_describe *describe;
    size_t variety;
    uint64_t bits[FY_LEAF_CELLS];
} fy_visited;

/* The marks of FY_LEAF_SPAN host bytes. Most objects need only their tag. */
typedef struct fy_leaf {
    uintptr_t host;
    _Atomic size_t align; /* the most that any paint here must keep; later, any object too */
    uint64_t *_Atomic paints[FY_PAINTS]; /* masks, for what has no shape */
    uint64_t *_Atomic planes;            /* FY_PLANES of FY_LEAF_CELLS words, for the same */
    fy_visited *_Atomic visited;
    uint64_t spilled_words; /* of shapes that begin in the leaf before */
    uint64_t spilled_slots[FERRY_PLANES_ / 2];
    fy_leaf_lock lock;
    uint8_t used_planes;                      /* for the map */
    _Alignas(64) uint8_t tags[FY_LEAF_WORDS]; /* at each small object's first word */
} fy_leaf;

/* Drivers hand out memory in huge pages, so one test tells that a whole region is the host's. */
#define FY_REGION_SPAN FY_HUGE_PAGE
#define FY_REGION_LEAVES (FY_REGION_SPAN / FY_LEAF_SPAN)

typedef struct fy_region {
    uintptr_t host;
    fy_leaf *_Atomic leaves[FY_REGION_LEAVES];
    uint64_t stretches[FY_REGION_SPAN / FY_LARGE_SIZE / 64]; /* of long strings, that were read */
} fy_region;

/* A hash table that is replaced when it fills up. Readers need no lock, as old ones stay. */
typedef struct fy_directory {
    unsigned shift;
    size_t capacity;
    fy_region *_Atomic regions[];
} fy_directory;

typedef enum fy_list {
    FY_LARGE,                               /* arrays and their sizes, a list for each direction */
    FY_SPECIALS = FY_LARGE + FY_RESULT + 1, /* slots that no plane tells all about */
    FY_EMPTIES,                             /* pointers with a count of 0 */
    FY_FIXED_BYTES,                         /* in words whose other bytes may change */
    FY_RESULTS,                             /* each result, and its size */
    FY_INPUTS,                              /* where the blocks lead, with counts */
    FY_CONSTANTS,
    FY_CONSTANT_FIELDS, /* the constants whose links lie in their objects, with where those end */
    FY_CONSTANT_LINKS,  /* named by a constant block outside its object, with their sizes */
    FY_POSTPONED,       /* words of bitmaps in a leaf that was held, and bits to set there */
    FY_ALIGNED,         /* objects that need more than a word, and that have no tag to say so */
    FY_STRETCHES,       /* for the map */
    FY_LISTS
} fy_list;

typedef struct fy_marks {
    fy_directory *_Atomic directory;
    _Alignas(64) fy_first_error error;
    fy_shapes shapes;

    _Alignas(64) fy_arena arena;
    fy_spinlock lock; /* for adding a region */
    size_t region_count;
    _Atomic size_t leaf_count;
    fy_note_list lists[FY_LISTS];
    _Atomic size_t visits;       /* of objects, arrays and strings */
    _Atomic size_t detours;      /* how often the general code had to take over */
    atomic_bool has_loose_types; /* packed ones, whose links may lie at any byte */
    atomic_bool has_cursors;     /* FERRY_INSIDE, FERRY_OUT or a count of 0, outside the shapes */
} fy_marks;

ferry_status fy_marks_init(fy_marks *marks);
void fy_marks_free(fy_marks *marks);

static inline bool fy_marks_have_cursors(const fy_marks *marks)
{
    return marks->has_cursors || fy_plane_of(marks->shapes.used, FERRY_CURSORS_);
}

FY_INLINE fy_region *fy_find_region(const fy_marks *marks, uintptr_t address)
{
    const fy_directory *table = atomic_load_explicit(&marks->directory, memory_order_acquire);
    const uintptr_t host = address - address % FY_REGION_SPAN;
    for (size_t at = (size_t)(host / FY_REGION_SPAN * FY_GOLDEN >> table->shift);;
         at = (at + 1) & (table->capacity - 1)) {
        fy_region *region = atomic_load_explicit(&table->regions[at], memory_order_acquire);
        if (!region || region->host == host)
            return region;
    }
}

FY_INLINE fy_leaf *fy_find_leaf(const fy_marks *marks, uintptr_t address)
{
    fy_region *region = fy_find_region(marks, address);
    return region ? atomic_load_explicit(&region->leaves[address % FY_REGION_SPAN / FY_LEAF_SPAN],
                                         memory_order_acquire)
                  : NULL;
}

typedef struct fy_listed_leaf {
    uintptr_t host;
    fy_leaf *leaf;
} fy_listed_leaf;

/* Every leaf, by address. */
ferry_status fy_sorted_leaves(fy_marks *marks, fy_listed_leaf **leaves, size_t *count);

/* ---- Marking --------------------------------------------------------------------------------- */

/* One thread's means of marking. If a call fails it sets the marks' error, and marks nothing. */
typedef struct fy_marker {
    fy_marks *marks;
    fy_writer writer;
    fy_cursor cursor;
    fy_batch *batches[FY_LISTS];
} fy_marker;

static inline fy_marker fy_marker_for(fy_marks *marks)
{
    return (fy_marker){.marks = marks, .cursor = {.arena = &marks->arena}};
}

/* NULL if the address is a device's, for which `site` is blamed. */
fy_region *fy_region_for(fy_marker *marker, const ferry_site *site, uintptr_t address);
fy_leaf *fy_add_leaf(fy_marker *marker, const ferry_site *site, uintptr_t address);

FY_INLINE fy_leaf *fy_leaf_for(fy_marker *marker, const ferry_site *site, uintptr_t address)
{
    fy_leaf *leaf = fy_find_leaf(marker->marks, address);
    return FY_RARELY(!leaf) ? fy_add_leaf(marker, site, address) : leaf;
}

/* Gives an empty place some zeroed memory, unless another thread is first. */
uint64_t *fy_add_table(fy_marker *marker, uint64_t *_Atomic *place, size_t size);

FY_INLINE uint64_t *fy_table_for(fy_marker *marker, uint64_t *_Atomic *place, size_t size)
{
    uint64_t *table = atomic_load_explicit(place, memory_order_acquire);
    return FY_RARELY(!table) ? fy_add_table(marker, place, size) : table;
}

FY_INLINE fy_access fy_access_to(fy_marker *marker, fy_leaf *leaf)
{
    return fy_ask_for_leaf(&marker->writer, &leaf->lock);
}

void fy_postpone_bits(fy_marker *marker, uint64_t *to, uint64_t bits);

/* Sets those bits, once the other threads have stopped. */
ferry_status fy_mark_postponed(fy_marks *marks);

FY_INLINE void fy_mark_bits(fy_marker *marker, fy_access access, uint64_t *to, uint64_t bits)
{
    if (access == FY_PLAINLY)
        *to |= bits;
    else if (FY_RARELY(access == FY_LATER))
        fy_postpone_bits(marker, to, bits);
    else
        fy_or_shared(to, bits);
}

static inline void fy_raise_align(fy_leaf *leaf, size_t align)
{
    size_t old = atomic_load_explicit(&leaf->align, memory_order_relaxed);
    while (old < align && !atomic_compare_exchange_weak(&leaf->align, &old, align)) {
    }
}

/* Sets the bits of bytes [begin, end) in a leaf's mask, and at least one. */
FY_INLINE void fy_paint_mask(fy_marker *marker, fy_access access, uint64_t *mask, size_t begin,
                             size_t end)
{
    const uint64_t used = FY_WHOLE * UINT64_C(0x0101010101010101);
    const size_t first = begin / FY_WORD * 8 + begin % FY_WORD;
    const size_t last = (end - 1) / FY_WORD * 8 + (end - 1) % FY_WORD;
    const uint64_t head = used & UINT64_MAX << first % 64;
    const uint64_t tail = used & UINT64_MAX >> (63 - last % 64);

    /* Whether a short array has its ends in one word is hard to predict, so this does not branch.
     */
    const uint64_t apart = 0 - (uint64_t)(first / 64 != last / 64);
    fy_mark_bits(marker, access, &mask[first / 64], head & (tail | apart));
    fy_mark_bits(marker, access, &mask[last / 64], tail & apart);
    for (size_t at = first / 64 + 1; FY_RARELY(at < last / 64); at++)
        fy_mark_bits(marker, access, &mask[at], used);
}

FY_INLINE void fy_paint_leaf(fy_marker *marker, fy_leaf *leaf, fy_paint paint, size_t begin,
                             size_t end)
{
    uint64_t *mask = fy_table_for(marker, &leaf->paints[paint], FY_LEAF_WORDS);
    if (mask)
        fy_paint_mask(marker, fy_access_to(marker, leaf), mask, begin, end);
}

/* Any number of bytes, of which the first keeps `align`. */
void fy_paint_bytes(fy_marker *marker, const ferry_site *site, fy_paint paint, uintptr_t begin,
                    size_t size, size_t align);

FY_INLINE size_t fy_cell_in_planes(size_t plane, uintptr_t address)
{
    return plane * FY_LEAF_CELLS + address % FY_LEAF_SPAN / FY_CELL_SPAN;
}

/* Sets bits of one plane, in some cells of the leaf that has `address`. `cells` has a bit for each
 * of `bits`, which count from that address's cell. */
void fy_mark_cells(fy_marker *marker, const ferry_site *site, size_t plane, uintptr_t address,
                   const uint64_t *bits, uint32_t cells);

static inline void fy_mark_slots(fy_marker *marker, const ferry_site *site, size_t plane,
                                 uintptr_t address, uint64_t bits)
{
    fy_mark_cells(marker, site, plane, address, &bits, 1);
}

/* What a shape's `words` would have said. */
void fy_mark_words(fy_marker *marker, const ferry_site *site, uintptr_t object, size_t words);

/* True for the first to ask about the FY_LARGE_SIZE bytes at `address`. */
bool fy_claim_stretch(fy_marker *marker, const ferry_site *site, uintptr_t address);

/* True for the first to ask about this type, address and level, in a leaf that has the address. */
bool fy_claim(fy_marker *marker, fy_leaf *leaf, ferry_describe *describe, uintptr_t address,
              size_t level);

void fy_add_note(fy_marker *marker, fy_list list, fy_note note);

#endif
