/* Graphs. Their work is checked as it is captured. What matters here is how a launch orders other
 * work, and how long a graph's blocks last. */
#include "call.h"
#include "check/host.h"
#include "driver.h"
#include "table.h"

typedef enum part_type { AWAITED_EVENT, RECORDED_EVENT, BLOCK } part_type;

/* What an executable graph does. An update only adds to it, which can hide a finding but never
 * invents one. CUDA lets only one thread at a time use a graph, so it needs no lock. */
typedef struct outline {
    fy_tree parts;     /* bare nodes, by type and then handle or address */
    bool signals;      /* it can tell the program, unseen, how far its stream has got */
    bool waits_unseen; /* it can wait for a value in memory, or a semaphore */
} outline;

static table outlines = EMPTY_TABLE;

static void add_part(outline *to, part_type type, uintptr_t which)
{
    fy_tree_obtain(&to->parts, (fy_key){type, which}, sizeof(fy_node));
}

static void add_type(outline *to, CUgraphNodeType type)
{
    to->signals |= type == CU_GRAPH_NODE_TYPE_HOST || type == CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL;
    to->waits_unseen |=
        type == CU_GRAPH_NODE_TYPE_BATCH_MEM_OP || type == CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT;
}

/* Returns the graph within it, or NULL. A conditional node's can hold nothing that matters here. */
static CUgraph add_node(outline *to, CUgraphNode node)
{
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
    CUevent event = NULL;
    CUgraph child = NULL;
    CUDA_MEM_ALLOC_NODE_PARAMS block;
    driver.cuGraphNodeGetType(node, &type);
    add_type(to, type);
    if (type == CU_GRAPH_NODE_TYPE_WAIT_EVENT && !driver.cuGraphEventWaitNodeGetEvent(node, &event))
        add_part(to, AWAITED_EVENT, (uintptr_t)event);
    if (type == CU_GRAPH_NODE_TYPE_EVENT_RECORD &&
        !driver.cuGraphEventRecordNodeGetEvent(node, &event))
        add_part(to, RECORDED_EVENT, (uintptr_t)event);
    if (type == CU_GRAPH_NODE_TYPE_MEM_ALLOC && !driver.cuGraphMemAllocNodeGetParams(node, &block))
        add_part(to, BLOCK, block.dptr);
    if (type == CU_GRAPH_NODE_TYPE_GRAPH)
        driver.cuGraphChildGraphNodeGetGraph(node, &child);
    return child;
}

static void add_graph(outline *to, CUgraph graph) // NOLINT(misc-no-recursion): as graphs nest
{
    size_t count = 0;
    if (!graph || driver.cuGraphGetNodes(graph, NULL, &count) != CUDA_SUCCESS || !count)
        return;
    CUgraphNode *nodes = own_alloc(count * sizeof *nodes);
    if (driver.cuGraphGetNodes(graph, nodes, &count) == CUDA_SUCCESS)
        for (size_t i = 0; i < count; i++)
            add_graph(to, add_node(to, nodes[i]));
    own_free((void *)nodes);
}

static void for_each_block(const outline *of, void (*act)(uintptr_t start))
{
    for (const fy_node *part = of->parts.oldest; part; part = part->newer)
        if (part->key.major == BLOCK)
            act(part->key.minor);
}

static void discard(outline *old)
{
    for_each_block(old, drop_graph_block);
    fy_tree_clear(&old->parts);
}

static void replace(CUgraphExec executable, outline *made)
{
    outline *old = (outline *)table_set(&outlines, (uintptr_t)executable, (uintptr_t)made);
    if (old) {
        discard(old);
        own_free(old);
    }
}

void instantiates(call *c, const CUgraphExec *out, CUgraph graph)
{
    if (c->phase != CALL_SUCCEEDED)
        return;
    outline *made = own_alloc(sizeof *made);
    add_graph(made, graph);
    for_each_block(made, hold_graph_block);
    replace(*out, made);
}

static outline *outline_of(const call *c, CUgraphExec executable)
{
    return c->phase == CALL_SUCCEEDED ? (outline *)table_get(&outlines, (uintptr_t)executable)
                                      : NULL;
}

void updates_from(call *c, CUgraphExec executable, CUgraph graph)
{
    outline *known = outline_of(c, executable);
    if (!known)
        return;
    const fy_node *newest = known->parts.newest;
    add_graph(known, graph);
    for (const fy_node *part = newest ? newest->newer : known->parts.oldest; part;
         part = part->newer)
        if (part->key.major == BLOCK)
            hold_graph_block(part->key.minor);
}

void updates_event(call *c, CUgraphExec executable, CUevent event, bool records)
{
    outline *known = outline_of(c, executable);
    if (known)
        add_part(known, records ? RECORDED_EVENT : AWAITED_EVENT, (uintptr_t)event);
}

void updates_node(call *c, CUgraphExec executable, const CUgraphNodeParams *node)
{
    if (c->phase != CALL_SUCCEEDED)
        return;
    if (node->type == CU_GRAPH_NODE_TYPE_WAIT_EVENT)
        updates_event(c, executable, node->eventWait.event, false);
    else if (node->type == CU_GRAPH_NODE_TYPE_EVENT_RECORD)
        updates_event(c, executable, node->eventRecord.event, true);
    else if (node->type == CU_GRAPH_NODE_TYPE_GRAPH)
        updates_from(c, executable, node->graph.graph);
}

void adds_block(call *c, CUdeviceptr start, size_t size, const CUmemPoolProps *where)
{
    graph_allocates(c, start, size, where->location.type == CU_MEM_LOCATION_TYPE_DEVICE);
}

void adds_node(call *c, const CUgraphNodeParams *node)
{
    if (c->phase == CALL_SUCCEEDED && node->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
        adds_block(c, node->alloc.dptr, node->alloc.bytesize, &node->alloc.poolProps);
}

/* The whole graph is taken to wait for each of its events, and to precede those that it records. */
void launches_graph(call *c, CUgraphExec executable, CUstream stream)
{
    const queue_id queue = queue_used(c, stream);
    const outline *known = queue ? outline_of(c, executable) : NULL;
    if (!known)
        return;
    note_unchecked(UNCHECKED_GRAPH);
    for (const fy_node *part = known->parts.oldest; part; part = part->newer)
        if (part->key.major != BLOCK)
            note_queue_awaits_marker(queue, part->key.minor);
    for (const fy_node *part = known->parts.oldest; part; part = part->newer)
        if (part->key.major == RECORDED_EVENT)
            note_marker(part->key.minor, queue);
    if (known->waits_unseen)
        lets_off_all(c);
    else if (known->signals)
        lets_off_stream(c, stream);
}

void destroys_graph(call *c, CUgraph graph)
{
    if (c->phase != CALL_STARTING || !has_graph_blocks())
        return;
    outline ending = {0};
    add_graph(&ending, graph);
    discard(&ending);
}

void destroys_executable(call *c, CUgraphExec executable)
{
    if (c->phase == CALL_STARTING)
        replace(executable, NULL);
}
