/* What is still allocated at exit, grouped by call stack. The command applies suppressions to each
 * group, and then merges those of one line. */
#include "describe.h"
#include "engine.h"

#include <string.h>

typedef struct group {
    fy_node node;
    const fy_block *first;
    const char *pool;
    size_t count, bytes;
} group;

static void gather(fy_tree *groups)
{
    for (const fy_block *block = fy_block_next(NULL); block; block = fy_block_next(block)) {
        if (block->made.never_leaks || !block->references)
            continue;
        fy_key key = {block->made_at, (uintptr_t)block->made.family};
        group *same = fy_tree_obtain(groups, key, sizeof *same);
        if (!same->count++) {
            same->first = block;
            same->pool = stack_pool_name(block->made_at);
        }
        same->bytes += block->made.size;
    }
}

/* Without an article. */
static const char *counted_noun(const allocation *made)
{
    static const char *const nouns[] = {[MEMORY_DEVICE] = "device block",
                                        [MEMORY_PINNED] = "pinned block",
                                        [MEMORY_SHARED] = "shared block"};
    if (made->noun)
        return strchr(made->noun, ' ') + 1;
    return made->start.object ? "object" : nouns[made->kind];
}

static void report_leak(const group *leaked)
{
    const allocation *made = &leaked->first->made;
    report *finding = report_begin_leak(leaked->first->made_at, made->call, counted_noun(made),
                                        leaked->count, leaked->bytes);
    if (made->family)
        report_note(finding, 0, "call %s on every path", made->family->freed_by);
    report_end(finding);
}

/* Takes in the later groups of the same pool, which leaves them empty. */
static void summarise_pool(group *held)
{
    for (fy_node *node = held->node.newer; node; node = node->newer) {
        group *other = (group *)node;
        if (other->pool && strcmp(other->pool, held->pool) == 0) {
            held->count += other->count;
            held->bytes += other->bytes;
            other->count = 0;
        }
    }
    report_summary("%s held %zu bytes in %zu block%s at exit, which is not counted as a leak",
                   held->pool, held->bytes, held->count, held->count == 1 ? "" : "s");
}

void engine_exit(void)
{
    if (!fy_engine_enter())
        return;
    fy_tree groups = {0};
    gather(&groups);
    for (fy_node *node = groups.oldest; node; node = node->newer) {
        group *each = (group *)node;
        if (!each->pool)
            report_leak(each);
        else if (each->count)
            summarise_pool(each);
    }
    fy_tree_clear(&groups);
    fy_engine_leave();
}
