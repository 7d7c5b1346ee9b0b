#include "loop.h"

FERRY_TYPE(node, struct node, n)
{
    FERRY_ONE(n->links[0], node);
    FERRY_ONE(n->links[1], node);
}

FERRY_TYPE(directed, struct step, step)
{
    FERRY_CONSTANT
    {
        FERRY_ONE(step->tree, node);
    }
    FERRY_INPUT
    {
        FERRY_VALUE(step->count);
        FERRY_ARRAY(step->queries, step->count);
    }
    FERRY_RESULT
    {
        FERRY_ARRAY(step->answers, step->count);
    }
}

FERRY_TYPE(undirected, struct step, step)
{
    FERRY_ONE(step->tree, node);
    FERRY_ARRAY(step->queries, step->count);
    FERRY_ARRAY(step->answers, step->count);
}

static loop *new_loop(ferry_device *device, struct node *tree, size_t count, size_t most)
{
    loop *it = require_memory(calloc(1, sizeof *it));
    it->device = device;
    it->host = (struct step){tree, require_memory(calloc(most, sizeof(uint32_t))),
                             require_memory(calloc(most, sizeof(uint32_t))), count};
    return it;
}

loop *loop_with_directions(ferry_device *device, struct node *tree, size_t count, size_t most)
{
    loop *it = new_loop(device, tree, count, most);
    it->mirror = require_sent(ferry_send(device, &it->host, directed));
    return it;
}

loop *loop_without_directions(ferry_device *device, struct node *tree, size_t count)
{
    loop *it = new_loop(device, tree, count, count);
    it->mirror = require_sent(ferry_send(device, &it->host, undirected));
    return it;
}

loop *loop_by_hand(const loop *beside, size_t most)
{
    ferry_device *device = beside->device;
    const size_t size = most * sizeof(uint32_t);
    loop *it = require_memory(calloc(1, sizeof *it));
    it->device = device;
    it->host = (struct step){beside->host.tree, raw_alloc_pinned(device, size),
                             raw_alloc_pinned(device, size), beside->host.count};
    it->remote = (struct step){require_made(ferry_target(beside->mirror, &beside->host.tree)),
                               raw_alloc(device, size), raw_alloc(device, size), most};
    it->root = raw_alloc(device, sizeof *it->root);
    raw_upload(device, it->root, &it->remote, sizeof it->remote);
    return it;
}

void loop_close(loop *it)
{
    if (it->mirror) {
        require_ok(ferry_release(it->mirror));
        free(it->host.queries);
        free(it->host.answers);
    } else {
        raw_free_pinned(it->device, it->host.queries);
        raw_free_pinned(it->device, it->host.answers);
        raw_free(it->device, it->remote.queries);
        raw_free(it->device, it->remote.answers);
        raw_free(it->device, it->root);
    }
    free(it);
}

step_cost take_step(loop *it)
{
    const struct step host = it->host;
    const size_t size = host.count * sizeof(uint32_t);
    const uint32_t first = ++it->steps, added = host.tree->links[1]->id;
    for (size_t i = 0; i < host.count; i++)
        host.queries[i] = first + (uint32_t)i;

    step_cost cost = {.up = now()};
    if (it->mirror)
        require_ok(ferry_push(it->mirror));
    else
        raw_upload(it->device, it->remote.queries, host.queries, size);
    cost.up = now() - cost.up;
    cost.bytes_up = it->mirror ? ferry_mirror_footprint(it->mirror).moved_bytes : size;

    answer_queries(it->device, it->mirror ? ferry_root(it->mirror) : it->root, host.count);

    cost.down = now();
    if (it->mirror)
        require_ok(ferry_pull(it->mirror));
    else
        raw_download(it->device, host.answers, it->remote.answers, size);
    cost.down = now() - cost.down;

    uint32_t wrong = 0;
    for (size_t i = 0; i < host.count; i++)
        wrong |= host.answers[i] ^ (first + (uint32_t)i + added);
    require(wrong == 0, "an answer came back wrong");
    return cost;
}
