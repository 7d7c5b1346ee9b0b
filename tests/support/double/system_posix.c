#include "system.h"

#include <pthread.h>
#include <sys/mman.h>

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void system_lock(void)
{
    pthread_mutex_lock(&lock);
}

void system_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

uintptr_t system_thread(void)
{
    return (uintptr_t)pthread_self();
}

static char *map(void *hint, size_t size, int protection)
{
    char *pages = mmap(hint, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

char *system_map(size_t size)
{
    char *pages = map(NULL, size, PROT_READ | PROT_WRITE);
    if (pages)
        madvise(pages, size, MADV_HUGEPAGE); /* it is about to be filled */
    return pages;
}

char *system_reserve_granules(void *hint, size_t size)
{
    char *pages = hint ? map(hint, size, PROT_NONE) : NULL;
    if (pages && pages == hint)
        return pages;
    if (pages)
        munmap(pages, size);
    pages = map(NULL, size + GRANULE, PROT_NONE);
    if (!pages)
        return NULL;
    const size_t skipped = in_granules((uintptr_t)pages) - (uintptr_t)pages;
    if (skipped > 0)
        munmap(pages, skipped);
    munmap(pages + skipped + size, GRANULE - skipped);
    return pages + skipped;
}

void system_unmap(void *pages, size_t size)
{
    munmap(pages, size);
}
