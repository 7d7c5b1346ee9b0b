#include "memory/pools/slab.h"

#include "os/error.h"
#include "os/lock.h"
#include "os/thread.h"

#include <stdlib.h>

enum { ROOMS = 9 };
_Static_assert(1 << (ROOMS - 1) == FY_MOST_BLOCKS, "rooms are the powers of two up to that");

static fy_spinlock lock;
static fy_slab *retired[ROOMS];

static void lock_retired(void)
{
    fy_spin_lock(&lock);
}

static void unlock_retired(void)
{
    fy_spin_unlock(&lock);
}

static fy_slab **retired_for(size_t count)
{
    return &retired[count > 1 ? 64 - __builtin_clzll(count - 1) : 0];
}

static fy_slab *blank_slab(size_t count)
{
    fy_slab **list = retired_for(count);
    lock_retired();
    fy_slab *slab = *list;
    if (slab)
        *list = slab->next;
    unlock_retired();
    if (slab)
        return slab;

    const size_t room = (size_t)1 << (list - retired);
    const size_t size = sizeof *slab + room * sizeof(fy_record);
    if (!(slab = calloc(1, size))) {
        fy_fail_memory(size, "the pool's records");
        return NULL;
    }
    slab->room = (uint16_t)room;
    for (size_t i = 0; i < room; i++)
        slab->records[i] = (fy_record){.size = FY_NOT_LIVE, .slab = slab};
    return slab;
}

/* The reciprocal is exact while offset times block size is under 2^40, and a slab of several blocks
 * is under a megabyte. */
fy_slab *fy_slab_create(char *base, size_t block_size, size_t count)
{
    fy_slab *slab = blank_slab(count);
    if (!slab)
        return NULL;
    atomic_store_explicit(&slab->base, (uintptr_t)base, memory_order_relaxed);
    atomic_store_explicit(&slab->block_size, block_size, memory_order_relaxed);
    atomic_store_explicit(&slab->size, block_size * count, memory_order_relaxed);
    atomic_store_explicit(&slab->reciprocal, count > 1 ? (UINT64_C(1) << 40) / block_size + 1 : 0,
                          memory_order_relaxed);
    slab->count = (uint16_t)count;
    slab->used = 0;
    slab->listed_as_empty = false;
    slab->free = NULL;
    for (size_t i = count; i-- > 0;) {
        slab->records[i].next = slab->free;
        slab->free = &slab->records[i];
    }
    return slab;
}

void fy_slab_retire(fy_slab *slab)
{
    for (size_t i = 0; slab->used > 0 && i < slab->count; i++)
        atomic_store_explicit(&slab->records[i].size, FY_NOT_LIVE, memory_order_relaxed);
    fy_slab **list = retired_for(slab->room);
    lock_retired();
    slab->next = *list;
    *list = slab;
    unlock_retired();
}

FY_INNER_FORK_GUARD static void watch_for_forks(void)
{
    fy_around_fork(lock_retired, unlock_retired);
}

__attribute__((destructor)) static void free_retired(void)
{
    if (!FY_THREADS_NEED_STOPPING)
        return;
    lock_retired();
    for (size_t i = 0; i < ROOMS; i++)
        for (fy_slab *next = NULL; retired[i]; retired[i] = next) {
            next = retired[i]->next;
            free(retired[i]);
        }
    unlock_retired();
}
