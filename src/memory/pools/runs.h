/* The pages of one pool: segments from the driver, cut into runs by best fit. Not thread-safe. */
#ifndef FY_RUNS_H
#define FY_RUNS_H

#include "memory/pools/slab.h"

/* A larger run has a segment to itself, so that nothing small keeps that from being freed. */
#define FY_LARGEST_SHARED_RUN (32 * FY_MIB)

/* Every block starts on a multiple of this. */
#define FY_BLOCK_UNIT ((size_t)256)

/* Segments come in multiples of this. */
#define FY_SEGMENT_UNIT (2 * FY_MIB)

/* Runs above this size keep to segments of their own: one small run that lives long would keep two
 * large gaps from joining. */
#define FY_LONG_RUN FY_MIB

enum { FY_RUN_BINS = 192 };

typedef struct fy_run {
    char *address;
    size_t size;
    fy_slab *slab; /* NULL if it is free */
    struct fy_tract *tract;
    struct fy_run *before, *after;  /* in its segment */
    struct fy_run *previous, *next; /* in its bin, if it is free */
} fy_run;

typedef enum fy_tract_use {
    FY_TRACT_SHARED,
    FY_TRACT_WHOLE, /* one run */
    FY_TRACT_EXACT  /* one run of exactly the size asked for, outside the page map */
} fy_tract_use;

/* A segment, and its runs. */
typedef struct fy_tract {
    fy_segment allocation; /* as the driver gave it */
    fy_segment segment;    /* the aligned part of that */
    fy_tract_use use;
    struct fy_bins *bins; /* where its free runs go */
    fy_run *first;
    struct fy_tract *previous, *next;
} fy_tract;

typedef struct fy_bins {
    uint64_t filled[FY_RUN_BINS / 64];
    fy_run *runs[FY_RUN_BINS];
} fy_bins;

typedef struct fy_runs {
    fy_driver *driver;
    fy_segment_kind kind;
    _Atomic size_t driver_align; /* the worst seen so far, up to FY_SLAB_PAGE */
    _Atomic size_t held;         /* may be read by any thread */
    fy_tract *tracts;
    fy_bins short_runs, long_runs;
} fy_runs;

static inline bool fy_runs_are_opaque(const fy_runs *runs)
{
    return runs->kind == FY_SEGMENT_DEVICE && !runs->driver->revocable;
}

/* The longest run that the driver can supply, or 0 if only the amount of memory limits it. */
size_t fy_runs_longest(const fy_runs *runs);

/* Adds a segment for runs like one of `run_size` bytes, as one run that is taken. */
ferry_status fy_runs_grow(fy_runs *runs, size_t size, size_t run_size, fy_tract_use use,
                          fy_run **run);

/* Takes a free run of a shared segment, of at least `size` bytes. NULL if there is none.
 * `anywhere` lets a short run go among long ones, and the reverse. */
fy_run *fy_runs_find(fy_runs *runs, size_t size, bool anywhere);

/* Frees what a run of a shared segment has beyond `size` bytes. */
void fy_run_shorten(fy_run *run, size_t size);

/* A run that has a segment to itself goes straight back to the driver. */
void fy_runs_give(fy_runs *runs, fy_run *run);

/* Gives the driver back the segments that are all free. */
void fy_runs_trim(fy_runs *runs);

#endif
