/* A row of equal blocks, and the record of each. Records are in host memory, apart from the blocks,
 * so no kernel can damage them. */
#ifndef FY_SLAB_H
#define FY_SLAB_H

#include "backend/backend.h"
#include "os/pages.h"

#include <stdatomic.h>

/* Slabs begin and end on these, so one lookup by page finds a slab. */
#define FY_SLAB_PAGE (16 * FY_KIB)

#define FY_NOT_LIVE SIZE_MAX

enum { FY_MOST_BLOCKS = 256 };

typedef struct fy_record {
    _Atomic size_t size; /* as asked for, or FY_NOT_LIVE */
    struct fy_slab *slab;
    union {
        const char *file;       /* while live */
        struct fy_record *next; /* while free, or waiting to be */
    };
    int line;
    bool is_mirror;
    atomic_bool given_to_kernel; /* so the back end has something to forget */
} fy_record;

/* A slab is only ever reused as a slab with as many records, and never freed. So a thread that
 * looks up a dangling pointer with no lock, and reads only the atomic members, cannot come to harm.
 */
typedef struct fy_slab {
    _Atomic uintptr_t base;
    _Atomic size_t block_size;
    _Atomic size_t size;         /* of all its blocks */
    _Atomic uint64_t reciprocal; /* 2^40 / block_size, rounded up; 0 if there is one block */
    ferry_device *_Atomic device;
    _Atomic ferry_memory_kind kind;
    atomic_bool opaque; /* the host cannot touch it, and no driver would say so */
    uint16_t room;      /* for records */

    /* The rest is under its pool's locks. */
    uint16_t count, used;
    uint16_t size_class;
    bool listed_as_empty;
    struct fy_pool *pool;
    fy_record *free;
    struct fy_slab *previous, *next; /* among those of its class that have a free block */
    struct fy_slab *next_empty;
    struct fy_run *run;
    const fy_segment *segment;
    fy_record records[];
} fy_slab;

/* With `count` free blocks from `base` on, and no owner yet. NULL if memory ran out. */
fy_slab *fy_slab_create(char *base, size_t block_size, size_t count);
void fy_slab_retire(fy_slab *slab);

#define FY_RELAXED(member) atomic_load_explicit(&(member), memory_order_relaxed)

static inline char *fy_record_address(const fy_record *record)
{
    const fy_slab *slab = record->slab;
    return (char *)FY_RELAXED(slab->base) +
           (size_t)(record - slab->records) * FY_RELAXED(slab->block_size);
}

/* The record of the block that has `address`, live or not, and how far in that is. NULL if the
 * address is in none. */
static inline fy_record *fy_slab_record(fy_slab *slab, uintptr_t address, size_t *within)
{
    const size_t offset = address - FY_RELAXED(slab->base);
    const size_t index = (size_t)(offset * FY_RELAXED(slab->reciprocal) >> 40);
    if (offset >= FY_RELAXED(slab->size) || index >= slab->room)
        return NULL;
    *within = offset - index * FY_RELAXED(slab->block_size);
    return &slab->records[index];
}

#endif
