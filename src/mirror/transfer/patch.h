/* What a pull writes, kept as differences, so that applying it again takes it back. It is collected
 * first, and a refusal writes nothing. A second pass over a large image would cost too much, so
 * there each chunk is written as soon as it has passed the guard. */
#ifndef FY_PATCH_H
#define FY_PATCH_H

#include "mirror/transfer/image.h"

/* A page of entries, each one of these:
 *
 *     address, bits, and a difference for each bit   whole words, from that address on
 *     address, 0, difference                         only the word's bytes that differ
 *     0, index of a sum, total, moment               a change to the checksums */
typedef struct fy_page {
    struct fy_page *next;
    size_t length;
    uint64_t entries[];
} fy_page;

typedef struct fy_patch {
    fy_checksum *checksums; /* of the layer */
    bool is_applied;        /* if this is set from the start, pens write to the host too */
    fy_arena arena;
    fy_page *_Atomic pages;
    _Atomic size_t page_count, length;
    fy_note_list suspects;    /* words that may be links: their offsets, and the device's values */
    atomic_bool has_values;   /* two-way ones have changed */
    atomic_bool has_links;    /* some suspect is likely to be one */
    atomic_bool ran_out;      /* of memory */
    uintptr_t *special_links; /* the device's value of each special slot, if any is a link */
} fy_patch;

/* One thread's means of adding to a patch. */
typedef struct fy_pen {
    fy_patch *patch;
    fy_cursor cursor;
    fy_page *page;
    uint64_t *applied, *next, *end;
    fy_batch *suspects;
    bool has_values, has_links;
} fy_pen;

static inline fy_pen fy_pen_for(fy_patch *patch)
{
    return (fy_pen){.patch = patch, .cursor = {.arena = &patch->arena}};
}

bool fy_pen_turn_page(fy_pen *pen, size_t room);
void fy_pen_end_chunk(fy_pen *pen);
void fy_pen_close(fy_pen *pen);

/* Whether `room` more numbers can be written at `pen->next`. */
FY_INLINE bool fy_pen_has_room(fy_pen *pen, size_t room)
{
    return (pen->next && (size_t)(pen->end - pen->next) >= room) || fy_pen_turn_page(pen, room);
}

/* With `whole`, all of the word may be written. */
FY_INLINE void fy_pen_word(fy_pen *pen, uintptr_t address, uintptr_t difference, bool whole)
{
    if (difference && fy_pen_has_room(pen, 3)) {
        *pen->next++ = address;
        *pen->next++ = whole;
        *pen->next++ = difference;
    }
}

/* Adds `change` to the first FY_LANES sums of a chunk's checksum. */
void fy_pen_sums(fy_pen *pen, size_t chunk, const fy_sum change[FY_LANES]);

void fy_pen_suspect(fy_pen *pen, size_t offset, uintptr_t value, bool is_likely_link);

/* FERRY_ERROR_HOST_MEMORY if any pen ran out. */
ferry_status fy_patch_status(const fy_patch *patch);

/* Writes the values and the checksums, unless that has been done. */
ferry_status fy_patch_apply(fy_patch *patch, int threads);

/* Takes back whatever was written. */
void fy_patch_undo(fy_patch *patch);

#endif
