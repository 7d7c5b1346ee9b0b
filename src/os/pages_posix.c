#include "os/pages.h"

#include "os/checkers.h"
#include "os/machine.h"
#include "os/readable.h"

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static void *map_aligned(size_t size, int protection)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    size = fy_round_up(size, page_size());
    const size_t padded = size + FY_HUGE_PAGE;
    char *mapping = mmap(NULL, padded, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    char *start = (char *)fy_round_up((uintptr_t)mapping, FY_HUGE_PAGE);
    if (start != mapping)
        (void)munmap(mapping, (size_t)(start - mapping));
    (void)munmap(start + size, (size_t)(mapping + padded - (start + size)));
    return start;
}

void *fy_pages_allocate(size_t size)
{
    /* A system that overcommits would grant any size, and kill the program that used it. */
    if (size > fy_memory_total())
        return NULL;
    void *pages = map_aligned(size, PROT_READ | PROT_WRITE);
    if (pages)
        (void)madvise(pages, size, MADV_HUGEPAGE);
    return pages;
}

void *fy_pages_reserve(size_t size)
{
    return map_aligned(size, PROT_NONE);
}

void fy_pages_free(void *pages, size_t size)
{
    if (pages)
        (void)munmap(pages, size);
}

void fy_heap_trim(void)
{
#ifdef __GLIBC__
    (void)malloc_trim(0);
#endif
}

/* This kind of msync writes nothing. It only looks up the mappings, so any size costs the same. */
bool fy_pages_mapped(uintptr_t address, size_t size)
{
    uintptr_t end = 0;
    if (__builtin_add_overflow(address, size, &end))
        return false;
    const uintptr_t first = address & ~(uintptr_t)(page_size() - 1);
    fy_begin_doubtful_reads();
    const bool mapped = msync((void *)first, end - first, MS_ASYNC) == 0 || errno != ENOMEM;
    fy_end_doubtful_reads();
    return mapped;
}

static bool populates(uintptr_t first, size_t size)
{
    enum { POPULATE_READ = 22 }; /* Linux 5.14 */
    fy_begin_doubtful_reads();
    const bool done = madvise((void *)first, size, POPULATE_READ) == 0;
    fy_end_doubtful_reads();
    return done;
}

/* An emulator may accept any advice and do nothing, which shows on the page at 0. */
bool fy_pages_surely_readable(uintptr_t address, size_t size)
{
    static _Atomic int heeds_advice;
    if (!heeds_advice)
        heeds_advice = populates(0, page_size()) ? -1 : 1;
    const uintptr_t first = address & ~(uintptr_t)(page_size() - 1);
    return heeds_advice > 0 && populates(first, address + size - first);
}

/* The slow way, for a sandbox or an emulator that refuses the quick one. */
static bool is_listed_as_readable(uintptr_t address)
{
    if (!fy_pages_mapped(address, 1))
        return false;
    fy_readable *readable = fy_readable_snapshot();
    const bool listed = !readable || fy_readable_from(readable, address) > 0;
    fy_readable_free(readable);
    return listed;
}

bool fy_byte_readable(const void *address)
{
    char byte = 0;
    const struct iovec to = {&byte, 1};
    const struct iovec from = {(void *)address, 1};
    /* The process's id names its first thread, which may have ended. */
    if (process_vm_readv((pid_t)syscall(SYS_gettid), &to, 1, &from, 1, 0) == 1)
        return true;
    return errno != EFAULT && is_listed_as_readable((uintptr_t)address);
}

/* The process's list is empty once its first thread has ended. It still comes first, since it is
 * the one that an emulator rewrites. */
static FILE *open_maps(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (maps && ungetc(getc(maps), maps) != EOF)
        return maps;
    if (maps)
        (void)fclose(maps);
    return fopen("/proc/thread-self/maps", "re");
}

bool fy_readable_fill(fy_readable **readable)
{
    FILE *maps = open_maps();
    if (!maps)
        return false;
    bool whole = true;
    char *line = NULL;
    size_t capacity = 0;
    while (whole && getline(&line, &capacity, maps) > 0) { /* "begin-end rwxp ..." */
        char *rest = NULL;
        const uintptr_t begin = (uintptr_t)strtoull(line, &rest, 16);
        const uintptr_t end = (uintptr_t)strtoull(rest + 1, &rest, 16);
        whole = rest[1] != 'r' || fy_readable_add(readable, begin, end);
    }
    whole = whole && feof(maps);
    free(line);
    (void)fclose(maps);
    return whole;
}
