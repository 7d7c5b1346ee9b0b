/* Running the descriptions on a mirror's host objects again, to learn which words are links now,
 * and which objects are still reached. Nothing outside the mirror is followed or read. */
#ifndef FY_RETRACE_H
#define FY_RETRACE_H

#include "mirror/trace/trace.h"
#include "mirror/transfer/image.h"
#include "os/readable.h"

/* A word that a kernel changed, and that was a link or looks like one. */
typedef struct fy_suspect {
    size_t offset;
    uintptr_t address;
    uintptr_t before, raw; /* the host's word, and the device's */
    uintptr_t target;      /* if `raw` is a link to `spot` */
    fy_spot spot;
    bool was_link;
    bool is_guessed;                  /* to be a link, until the descriptions have run */
    _Atomic(const ferry_site *) site; /* the line that describes it now */
    atomic_bool is_stray;
} fy_suspect;

typedef struct fy_retrace {
    const fy_image *image;
    const fy_roots *roots;
    const fy_readable *readable; /* NULL if all of the mirror is */
    bool trusts_host;            /* the host may have links that were never sent */
    bool may_mislead;            /* any of its links may be unsafe to read through */
    fy_arena arena;

    /* Bitmaps of the words from the map's `begin` on. */
    size_t bitmap_words;
    uint64_t *suspected, *links, *cursors, *reached;
    uint64_t *borders; /* a FERRY_INSIDE points at the word, or at the end of the one before */

    size_t *lines_to_empties; /* for each of the map's, in this run */

    fy_suspect *suspects; /* by offset */
    size_t suspect_count;

    /* Words that turn out to be links though they were not suspected. */
    fy_spinlock lock;
    struct fy_late_suspect *late;
    size_t late_count;

    fy_fault fault; /* why some description could not be run to its end */
    atomic_bool ran_out, skipped_inputs;
} fy_retrace;

/* The caller has set the first five members, and the suspects. */
ferry_status fy_retrace_prepare(fy_retrace *retrace);

/* Forgets what a run that was given up has reached. */
void fy_retrace_restart(const fy_retrace *retrace);

/* A watcher's function. It writes each suspect that is described as a link to the host as one. */
fy_verdict fy_retrace_see(void *context, fy_line *line);

/* Takes the trace's status. The late suspects join the list, or after a failure are put back. */
ferry_status fy_retrace_finish(fy_retrace *retrace, ferry_status status);

/* Shares out their indices. */
void fy_for_suspects(const fy_retrace *retrace,
                     void (*work)(void *context, size_t begin, size_t end), void *context);

/* Or NULL. */
fy_suspect *fy_suspect_at(const fy_retrace *retrace, size_t offset);

/* These count bytes of the image, and of the host, as reached. */
void fy_reach(const fy_retrace *retrace, size_t offset, size_t size);
void fy_reach_target(const fy_retrace *retrace, uintptr_t target, size_t size);

/* A FERRY_INSIDE holds on to the word that it points at, unless it is the end of what is reached.
 * That is known only after the run, when the second function decides. */
void fy_reach_inside(const fy_retrace *retrace, uintptr_t target);
void fy_settle_borders(const fy_retrace *retrace);

/* A run does not look into inputs, which the host may be changing. This adds what they reach. */
ferry_status fy_retrace_inputs(fy_retrace *retrace);

static inline size_t fy_word_index(const fy_map *map, size_t offset)
{
    return (offset - map->begin) / FY_WORD;
}

/* Whether a description may read all of a range, which then lies from `offset` on. */
bool fy_is_within(const fy_image *image, const fy_readable *readable, uintptr_t address,
                  size_t size, size_t *offset);

/* Whether a description may go on past this line without leaving the mirror, or looping for ever.
 */
fy_verdict fy_keep_within(const fy_image *image, const fy_readable *readable, const fy_line *line);

#endif
