#include "flights.h"

#include "describe.h"
#include "engine.h"

#include <string.h>

enum { MAX_FLIGHTS = 4096 };

typedef struct flight {
    fy_node node;
    fy_uses uses;
    host_block host;
} flight;

static struct {
    fy_tree flights; /* by the heap block's start */
    fy_tree stores;  /* bare nodes, by the heap block's start and then the fy_block's address */
    fy_tree tenants; /* the same, to be found from the fy_block */
} heap;

typedef struct tenant {
    fy_node node;
    uintptr_t heap_start;
} tenant;

void fy_host_use(host_block host, fy_work work)
{
    if (host.kind != HOST_HEAP)
        return;
    flight *used = fy_tree_obtain(&heap.flights, (fy_key){0, host.start}, sizeof *used);
    used->host = host;
    fy_uses_add(&used->uses, work);
    host_watch(host.start);
    if (heap.flights.count > MAX_FLIGHTS)
        fy_tree_delete(&heap.flights, heap.flights.oldest);
}

static uintptr_t store_of(const fy_block *block)
{
    return block->made.is_users_memory ? block->made.start.at : block->made.host_store;
}

void fy_block_use(fy_block *block, fy_work work)
{
    fy_block *storage = block->storage;
    fy_uses_add(&storage->uses, work);
    if (store_of(storage))
        fy_host_use(host_block_at(store_of(storage)), work);
}

void fy_store_attach(fy_block *block)
{
    if (!store_of(block) || block->parent)
        return;
    host_block host = host_block_at(store_of(block));
    if (host.kind != HOST_HEAP)
        return;
    host_watch(host.start);
    if (block->made.is_users_memory)
        return;
    fy_tree_obtain(&heap.stores, (fy_key){host.start, (uintptr_t)block}, sizeof(fy_node));
    tenant *added = fy_tree_obtain(&heap.tenants, (fy_key){0, (uintptr_t)block}, sizeof *added);
    added->heap_start = host.start;
}

void fy_store_detach(const fy_block *block)
{
    tenant *found = fy_tree_find(&heap.tenants, (fy_key){0, (uintptr_t)block});
    if (!found)
        return;
    fy_key in_store = {found->heap_start, (uintptr_t)block};
    fy_tree_delete(&heap.stores, fy_tree_find(&heap.stores, in_store));
    fy_tree_delete(&heap.tenants, &found->node);
}

static void check_landed(const char *call, uintptr_t start)
{
    flight *used = fy_tree_find(&heap.flights, (fy_key){0, start});
    if (!used)
        return;
    const fy_work *use = fy_uses_unfinished(&used->uses);
    if (use) {
        report *finding =
            report_begin(true, "freed-while-in-flight", stack_here(),
                         "%s is given host memory that %s may still be using", call, use->call);
        fy_describe_host(finding, used->host);
        fy_conclude(finding, NULL, "wait for that work first, or make the transfer a blocking one");
    }
    fy_tree_delete(&heap.flights, &used->node);
}

/* It does no harm to free an idle object's memory just before the object, so only a later use of it
 * is reported. */
static void evict_tenants(const char *call, uintptr_t start)
{
    for (const fy_node *node; (node = fy_tree_at_or_above(&heap.stores, (fy_key){start, 0}));) {
        fy_block *block = (fy_block *)(uintptr_t)node->key.minor;
        block->store_freed_by = call;
        block->store_freed_at = stack_here();
        fy_store_detach(block);
    }
}

void engine_host_free(const char *call, uintptr_t start, size_t size)
{
    if (!fy_engine_enter())
        return;
    check_landed(call, start);
    evict_tenants(call, start);
    fy_blocks_forget_registered(start, size);
    fy_engine_leave();
}

void fy_flights_abandon(void)
{
    memset(&heap, 0, sizeof heap);
}
