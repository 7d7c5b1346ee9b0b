#include "os/pages.h"

#include "os/machine.h"
#include "os/readable.h"

#include <windows.h>

/* Windows cannot trim a reservation. So this finds room, gives it back and takes the aligned part,
 * which another thread may get to first. */
void *fy_pages_reserve(size_t size)
{
    enum { ATTEMPTS = 100 };
    if (size > SIZE_MAX / 2)
        return NULL;
    void *pages = NULL;
    for (int attempt = 0; !pages && attempt < ATTEMPTS; attempt++) {
        void *room = VirtualAlloc(NULL, size + FY_HUGE_PAGE, MEM_RESERVE, PAGE_NOACCESS);
        if (!room)
            return NULL;
        void *start = (void *)fy_round_up((uintptr_t)room, FY_HUGE_PAGE);
        fy_pages_free(room, size + FY_HUGE_PAGE);
        pages = VirtualAlloc(start, size, MEM_RESERVE, PAGE_NOACCESS);
    }
    return pages;
}

/* Large pages need a privilege that programs seldom have, so these are small ones. */
void *fy_pages_allocate(size_t size)
{
    void *pages = size <= fy_memory_total() ? fy_pages_reserve(size) : NULL;
    if (pages && VirtualAlloc(pages, size, MEM_COMMIT, PAGE_READWRITE))
        return pages;
    fy_pages_free(pages, size);
    return NULL;
}

void fy_pages_free(void *pages, size_t size)
{
    (void)size;
    if (pages)
        (void)VirtualFree(pages, 0, MEM_RELEASE);
}

/* Pages that are all alike. */
typedef struct stretch {
    uintptr_t end;
    bool readable;
} stretch;

/* False above the program's addresses. */
static bool find_stretch(uintptr_t address, stretch *found)
{
    MEMORY_BASIC_INFORMATION said;
    if (VirtualQuery((const void *)address, &said, sizeof said) == 0)
        return false;
    found->end = (uintptr_t)said.BaseAddress + said.RegionSize;
    found->readable =
        said.State == MEM_COMMIT && !(said.Protect & (PAGE_NOACCESS | PAGE_GUARD | PAGE_EXECUTE));
    return found->end > address;
}

/* The heap keeps the addresses of pages that it has given back, so reserved is not enough. */
void fy_heap_trim(void)
{
    (void)HeapCompact(GetProcessHeap(), 0);
}

bool fy_pages_mapped(uintptr_t address, size_t size)
{
    stretch next;
    for (uintptr_t at = address; at - address < size; at = next.end)
        if (!find_stretch(at, &next) || !next.readable)
            return false;
    return true;
}

bool fy_pages_surely_readable(uintptr_t address, size_t size)
{
    return fy_pages_mapped(address, size);
}

bool fy_byte_readable(const void *address)
{
    return fy_pages_mapped((uintptr_t)address, 1);
}

bool fy_readable_fill(fy_readable **readable)
{
    stretch next;
    for (uintptr_t at = 0; find_stretch(at, &next); at = next.end)
        if (next.readable && !fy_readable_add(readable, at, next.end))
            return false;
    return true;
}
