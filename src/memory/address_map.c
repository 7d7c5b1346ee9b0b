/* A two-level radix tree from each 2 MiB page to the segment on it. A leaf covers 32 GiB and is
 * never freed, so readers need no lock. */
#include "memory/address_map.h"

#include "os/error.h"

#include <stdlib.h>

enum { ADDRESS_BITS = 48, PAGE_BITS = 21, LEAF_BITS = 14 };
enum { LEAF_SIZE = 1 << LEAF_BITS, ROOT_SIZE = 1 << (ADDRESS_BITS - PAGE_BITS - LEAF_BITS) };

/* An entry is 0 or a segment's record. This bit marks memory that its driver can take back unasked:
 * after a reset the same addresses may become the host's. */
enum { REVOCABLE = 1 };
typedef _Atomic uintptr_t entry;

static _Atomic(entry *) leaves[ROOT_SIZE];

static uint64_t page_of(const void *address)
{
    return (uint64_t)(uintptr_t)address >> PAGE_BITS;
}

static uint64_t last_page_of(const fy_segment *segment)
{
    return page_of(segment->address + (segment->size - 1));
}

static entry *find_entry(uint64_t page)
{
    if (page / LEAF_SIZE >= ROOT_SIZE)
        return NULL;
    entry *leaf = atomic_load_explicit(&leaves[page / LEAF_SIZE], memory_order_acquire);
    return leaf ? &leaf[page % LEAF_SIZE] : NULL;
}

static ferry_status make_leaf(uint64_t index)
{
    if (index >= ROOT_SIZE)
        return fy_fail(FERRY_ERROR_DRIVER, "the driver gave an address of more than %d bits",
                       ADDRESS_BITS);
    if (atomic_load(&leaves[index]))
        return FERRY_OK;
    entry *leaf = calloc(LEAF_SIZE, sizeof *leaf);
    if (!leaf)
        return fy_fail_memory(LEAF_SIZE * sizeof *leaf, "the address map");
    entry *none = NULL;
    if (!atomic_compare_exchange_strong(&leaves[index], &none, leaf))
        free(leaf);
    return FERRY_OK;
}

ferry_status fy_address_map_add(const fy_driver *driver, const fy_segment *segment)
{
    const uint64_t first = page_of(segment->address);
    const uint64_t last = last_page_of(segment);
    for (uint64_t index = first / LEAF_SIZE; index <= last / LEAF_SIZE; index++)
        FY_TRY(make_leaf(index));
    const uintptr_t value =
        (uintptr_t)segment | (driver->backend->is_device_memory ? REVOCABLE : 0);
    for (uint64_t page = first; page <= last; page++)
        atomic_store_explicit(find_entry(page), value, memory_order_release);
    return FERRY_OK;
}

void fy_address_map_remove(const fy_segment *segment)
{
    for (uint64_t page = page_of(segment->address); page <= last_page_of(segment); page++) {
        /* After a reset, a newer segment may have taken the page over. */
        entry *found = find_entry(page);
        uintptr_t value = found ? atomic_load(found) : 0;
        if ((value & ~(uintptr_t)REVOCABLE) == (uintptr_t)segment)
            atomic_compare_exchange_strong(found, &value, 0);
    }
}

bool fy_is_ferry_device_memory(const void *address)
{
    entry *found = find_entry(page_of(address));
    const uintptr_t value = found ? atomic_load_explicit(found, memory_order_acquire) : 0;
    return value & REVOCABLE ? fy_is_driver_device_memory(address) : value != 0;
}

bool fy_is_driver_device_memory(const void *address)
{
    for (const fy_backend *const *backend = fy_backends; *backend; backend++)
        if ((*backend)->is_device_memory && (*backend)->is_device_memory(address))
            return true;
    return false;
}
