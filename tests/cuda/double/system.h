/* What the double needs from the operating system. */
#ifndef DOUBLE_SYSTEM_H
#define DOUBLE_SYSTEM_H

#include <stddef.h>
#include <stdint.h>

/* As on a real device, no host memory shares an aligned 2 MiB with an allocation. */
#define GRANULE ((size_t)2 << 20)

static inline size_t in_granules(size_t size)
{
    return (size + GRANULE - 1) / GRANULE * GRANULE;
}

/* One recursive lock. */
void system_lock(void);
void system_unlock(void);

uintptr_t system_thread(void);

/* Both return NULL if there is no room. Reserved granules fault, and are at `hint` if it is free.
 */
char *system_map(size_t size);
char *system_reserve_granules(void *hint, size_t size);
void system_unmap(void *pages, size_t size);

#endif
