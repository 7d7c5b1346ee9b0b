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
    fy_tree stores;  /* bare nodes, by the store's start and then the fy_block's address */
    fy_tree tenants; /* the same, to be found from the fy_block */
} heap;

typedef struct tenant {
    fy_node node;
    uintptr_t store_start;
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

static fy_block *svm_under(const fy_block *block)
{
    fy_block *store = fy_block_live(fy_address(block->made.host_store));
    return store && store->made.kind == MEMORY_SHARED ? store : NULL;
}

void fy_block_use(fy_block *block, fy_work work)
{
    fy_block *storage = block->storage;
    fy_uses_add(&storage->uses, work);
    if (!store_of(storage))
        return;
    fy_block *svm = svm_under(storage);
    if (svm)
        fy_uses_add(&svm->uses, work);
    else
        fy_host_use(host_block_at(store_of(storage)), work);
}

static void add_tenant(uintptr_t start, const fy_block *block)
{
    fy_tree_obtain(&heap.stores, (fy_key){start, (uintptr_t)block}, sizeof(fy_node));
    tenant *added = fy_tree_obtain(&heap.tenants, (fy_key){0, (uintptr_t)block}, sizeof *added);
    added->store_start = start;
}

void fy_store_attach(fy_block *block)
{
    if (!store_of(block) || block->parent)
        return;
    const fy_block *svm = svm_under(block);
    const host_block host = host_block_at(store_of(block));
    if (svm) {
        add_tenant(svm->made.start.at, block);
    } else if (host.kind == HOST_HEAP) {
        host_watch(host.start);
        if (!block->made.is_users_memory)
            add_tenant(host.start, block);
    }
}

void fy_store_detach(const fy_block *block)
{
    tenant *found = fy_tree_find(&heap.tenants, (fy_key){0, (uintptr_t)block});
    if (!found)
        return;
    fy_key in_store = {found->store_start, (uintptr_t)block};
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
            report_begin(AS_ERROR, "freed-while-in-flight", stack_here(),
                         "%s is given host memory that %s may still be using", call, use->call);
        fy_describe_host(finding, used->host);
        fy_conclude(finding, NULL, "wait for that work first, or make the transfer a blocking one");
    }
    fy_tree_delete(&heap.flights, &used->node);
}

fy_block *fy_store_tenant(uintptr_t start)
{
    const fy_node *node = fy_tree_at_or_above(&heap.stores, (fy_key){start, 0});
    return node ? (fy_block *)(uintptr_t)node->key.minor : NULL;
}

void fy_store_evict(uintptr_t start, const char *call, stack_id where)
{
    for (fy_block *block; (block = fy_store_tenant(start));) {
        block->store_freed_by = call;
        block->store_freed_at = where;
        fy_store_detach(block);
    }
}

void engine_host_free(const char *call, uintptr_t start, size_t size)
{
    if (!fy_engine_enter())
        return;
    check_landed(call, start);
    /* It does no harm to free an idle object's memory just before the object, so only a later use
     * of it is reported. */
    if (fy_store_tenant(start))
        fy_store_evict(start, call, stack_here());
    fy_blocks_forget_registered(start, size);
    fy_engine_leave();
}

void fy_flights_abandon(void)
{
    memset(&heap, 0, sizeof heap);
}
