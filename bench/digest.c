/* The walk goes in rounds. Each thread takes one task, and queues what it finds for the next. */
#include "digest.h"

#include "kernel.h"
#include "raw.h"
#include "structs.h"

#include <cJSON.h>

enum { BUCKETS_PER_TASK = 64 };

typedef unsigned long long counter; /* what atomicAdd takes */

typedef struct task {
    void *object;
    uint64_t path;
    part kind;
    uint32_t count;
} task;

typedef struct walk {
    task *queue;
    counter begin, end, capacity;
    counter sum, faults;
    uintptr_t root, reach;
    bool change;
} walk;

SHARED counter fetch_add(counter *total, counter amount)
{
#ifdef __CUDA_ARCH__
    return atomicAdd(total, amount);
#else
    *total += amount;
    return *total - amount;
#endif
}

SHARED uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U + 1;
    return hash ^ hash >> 32;
}

SHARED uint64_t mix_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = mix(hash, ((const unsigned char *)bytes)[i]);
    return hash;
}

SHARED bool may_follow(walk *w, const void *link)
{
    const uintptr_t address = (uintptr_t)link;
    if (!link)
        return false;
    if ((address < w->root ? w->root - address : address - w->root) <= w->reach)
        return true;
    fetch_add(&w->faults, 1);
    return false;
}

SHARED uint64_t mix_string(walk *w, uint64_t hash, const char *text)
{
    if (!may_follow(w, text))
        return hash;
    for (; *text; text++)
        hash = mix(hash, (unsigned char)*text);
    return mix(hash, 0);
}

SHARED void enqueue(walk *w, part kind, void *object, uint64_t path, size_t count)
{
    if (!may_follow(w, object))
        return;
    const counter place = fetch_add(&w->end, 1);
    const task next = {object, path, kind, (uint32_t)count};
    if (place < w->capacity)
        w->queue[place] = next;
    else
        fetch_add(&w->faults, 1);
}

/* Stays with the first link, or a list would take a round for each node. */
SHARED uint64_t visit_nodes(walk *w, struct node *node, uint64_t hash)
{
    while (node) {
        struct node *next = NULL;
        if (w->change)
            node->value++;
        hash = mix(mix(hash, node->id), node->value);
        for (uint32_t side = 0; side < 2; side++) {
            struct node *target = node->links[side];
            if (!may_follow(w, target))
                continue;
            const uint32_t link = 2 * node->id + side;
            hash = mix(mix(hash, link), target->id);
            if (target->owner == link && side == 0)
                next = target;
            else if (target->owner == link)
                enqueue(w, PART_NODE, target, hash, 1);
        }
        node = next;
    }
    return hash;
}

SHARED uint64_t visit_jagged(walk *w, const struct jagged *jagged, uint64_t hash)
{
    for (size_t i = 0; i < jagged->count; i++)
        enqueue(w, PART_ROW, &jagged->rows[i], mix(hash, i), 1);
    return mix(hash, jagged->count);
}

SHARED uint64_t visit_row(walk *w, const struct row *row, uint64_t hash)
{
    uint64_t *cells = row->cells;
    const size_t length = may_follow(w, cells) ? row->length : 0;
    const bool change = w->change;
    for (size_t i = 0; i < length; i++) {
        if (change)
            cells[i]++;
        hash = mix(hash, cells[i]);
    }
    return hash;
}

SHARED uint64_t visit_json(walk *w, cJSON *first, uint64_t hash)
{
    for (cJSON *item = first; may_follow(w, item); item = item->next) {
        if (w->change && item->type == cJSON_Number)
            item->valuedouble++;
        hash = mix(mix(hash, (unsigned)item->type), (unsigned)item->valueint);
        hash = mix_bytes(hash, &item->valuedouble, sizeof item->valuedouble);
        hash = mix_string(w, mix_string(w, hash, item->string), item->valuestring);
        if (may_follow(w, item->prev))
            hash = mix(hash, item->prev->next == (item == first ? NULL : item) ? 1 : 2);
        enqueue(w, PART_JSON, item->child, hash, 1);
    }
    return hash;
}

SHARED uint64_t visit_hash_table(walk *w, const struct hash_table *table, uint64_t hash)
{
    for (size_t i = 0; i < table->count; i += BUCKETS_PER_TASK) {
        const size_t left = table->count - i;
        const size_t most = BUCKETS_PER_TASK;
        enqueue(w, PART_BUCKETS, &table->buckets[i], mix(hash, i), left < most ? left : most);
    }
    return mix(hash, table->count);
}

SHARED uint64_t visit_buckets(walk *w, struct entry *const *buckets, size_t count, uint64_t hash)
{
    for (size_t i = 0; i < count; i++)
        for (const struct entry *entry = buckets[i]; may_follow(w, entry); entry = entry->next)
            hash = mix_string(w, mix(mix(hash, i), entry->value), entry->key);
    return hash;
}

SHARED uint64_t visit_scene(walk *w, const struct scene_node *node, uint64_t hash)
{
    hash = mix(mix(hash, node->kind), node->id);
    if (node->kind == SCENE_GROUP) {
        const struct group *group = (const struct group *)node;
        for (size_t i = 0; i < group->count && may_follow(w, group->children); i++)
            enqueue(w, PART_SCENE, group->children[i], mix(hash, i), 1);
        return mix_string(w, hash, group->name);
    }
    if (node->kind == SCENE_TRANSFORM) {
        const struct transform *transform = (const struct transform *)node;
        enqueue(w, PART_SCENE, transform->child, hash, 1);
        return mix_bytes(hash, transform->matrix, sizeof transform->matrix);
    }
    const struct mesh *mesh = (const struct mesh *)node;
    const size_t count = may_follow(w, mesh->coordinates) ? mesh->count : 0;
    return mix_bytes(hash, mesh->coordinates, count * sizeof(float));
}

SHARED uint64_t visit(walk *w, task t)
{
    switch (t.kind) {
    case PART_NODE:
        return visit_nodes(w, (struct node *)t.object, t.path);
    case PART_JAGGED:
        return visit_jagged(w, (struct jagged *)t.object, t.path);
    case PART_ROW:
        return visit_row(w, (struct row *)t.object, t.path);
    case PART_JSON:
        return visit_json(w, (cJSON *)t.object, t.path);
    case PART_HASH_TABLE:
        return visit_hash_table(w, (struct hash_table *)t.object, t.path);
    case PART_BUCKETS:
        return visit_buckets(w, (struct entry **)t.object, t.count, t.path);
    case PART_SCENE:
        return visit_scene(w, (struct scene_node *)t.object, t.path);
    }
    return 0;
}

KERNEL(run_round, walk, w, i)
{
    fetch_add(&w->sum, visit(w, w->queue[w->begin + i]));
}

uint64_t digest(const copy *of, bool change)
{
    const ferry_device *device = of->device;
    const task first = {of->root, 0, of->root_part, 1};
    task *queue = (task *)raw_alloc(device, of->objects * sizeof(task));
    walk *shared = (walk *)raw_alloc(device, sizeof(walk));
    walk state = {queue, 0, 1, of->objects, 0, 0, (uintptr_t)of->root, of->reach, change};
    raw_upload(device, queue, &first, sizeof first);
    while (state.begin < state.end) {
        const counter round_end = state.end;
        raw_upload(device, shared, &state, sizeof state);
        LAUNCH(device, run_round, shared, round_end - state.begin);
        raw_download(device, &state, shared, sizeof state);
        require(state.faults == 0, "a link in the copy leads to the wrong place");
        state.begin = round_end;
    }
    raw_free(device, shared);
    raw_free(device, queue);
    return state.sum;
}
