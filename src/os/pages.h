/* Virtual memory. */
#ifndef FY_PAGES_H
#define FY_PAGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FY_KIB ((size_t)1 << 10)
#define FY_MIB ((size_t)1 << 20)

/* The smallest page of any platform, and the size of a huge one. */
#define FY_PAGE (4 * FY_KIB)
#define FY_HUGE_PAGE (2 * FY_MIB)

/* `alignment` is a power of two. */
static inline uintptr_t fy_round_up(uintptr_t value, size_t alignment)
{
    return (value + alignment - 1) & ~(uintptr_t)(alignment - 1);
}

static inline size_t fy_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t fy_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* Zeroed memory that starts on a huge page and asks for them, or NULL. */
void *fy_pages_allocate(size_t size);

/* An address range that starts on a huge page and faults when touched, or NULL. */
void *fy_pages_reserve(size_t size);

/* Undoes either. */
void fy_pages_free(void *pages, size_t size);

/* Gives the free memory within malloc's heap back to the system, where it would not by itself. */
void fy_heap_trim(void);

/* Whether every page of the range is mapped. Touches none of them. */
bool fy_pages_mapped(uintptr_t address, size_t size);

/* True only if every page of the range can be read. False also if the system has no quick way to
 * tell. */
bool fy_pages_surely_readable(uintptr_t address, size_t size);

/* Whether the byte can be read, as far as the system will say. Does not fault. */
bool fy_byte_readable(const void *address);

#endif
