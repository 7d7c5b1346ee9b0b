/* Virtual memory: handles of physical memory, and their mappings into reserved addresses. Neither
 * belongs to a context. */
#include "call.h"
#include "driver.h"
#include "table.h"

static const family mapped_family = {"cuMemUnmap"}, handle_family = {"cuMemRelease"};

/* The size of each, by its start. */
static table mappings = EMPTY_TABLE;

/* How many releases each handle needs. */
static table references = EMPTY_TABLE;

void maps(call *c, uintptr_t start, size_t size)
{
    needs(c, start, size);
    if (c->phase != CALL_SUCCEEDED)
        return;
    const allocation made = {.call = c->name,
                             .noun = "a mapping",
                             .start = {.at = start},
                             .size = size,
                             .kind = device_or_shared(start),
                             .family = &mapped_family,
                             .is_virtual = true};
    table_set(&mappings, start, size);
    note_allocation(&made);
}

/* One call may unmap several. The driver refuses to unmap part of one. */
void unmaps(call *c, uintptr_t start, size_t size)
{
    needs(c, start, size);
    if (c->phase != CALL_STARTING)
        return;
    entry next = table_at_or_above(&mappings, start);
    if (!next.key || next.key - start >= size)
        check_free(c->name, (place){.at = start}, &mapped_family, FREE_AFTER_ALL, 0);
    while (next.key && next.key + next.value - start <= size) {
        table_set(&mappings, next.key, 0);
        check_free(c->name, (place){.at = next.key}, &mapped_family, FREE_AFTER_ALL, 0);
        next = table_at_or_above(&mappings, next.key);
    }
}

static void add_reference(const call *c, uintptr_t handle, size_t size)
{
    if (table_count_up(&references, handle))
        check_retain(c->name, handle);
    else
        note_allocation(&(allocation){.call = c->name,
                                      .noun = "an allocation handle",
                                      .start = {.object = handle},
                                      .size = size,
                                      .family = &handle_family});
}

void creates_handle(call *c, const CUmemGenericAllocationHandle *out, size_t size)
{
    asks_about(c, 0, size);
    if (c->phase == CALL_SUCCEEDED)
        add_reference(c, *out, size);
}

/* A mapping keeps its memory, so a handle can be had again after its last release. */
void obtains_handle(call *c, const CUmemGenericAllocationHandle *out)
{
    if (c->phase == CALL_SUCCEEDED)
        add_reference(c, *out, 0);
}

void releases_handle(call *c, CUmemGenericAllocationHandle handle)
{
    if (c->phase != CALL_STARTING)
        return;
    table_count_down(&references, handle);
    check_free(c->name, (place){.object = handle}, &handle_family, FREE_AFTER_ALL, 0);
}
