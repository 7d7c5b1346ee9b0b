/* What a send reaches. */
#include "random/model.h"

#include "support/test.h"

#include <stdlib.h>

enum { LARGE_ARRAY = 4096 };

typedef struct walk {
    model *model;
    uint32_t *array_sizes; /* by place: 0 for nothing, an array's size, or MIXED */
} walk;

#define MIXED UINT32_MAX

static void *allocate(size_t count, size_t size)
{
    void *items = calloc(count + 1, size); /* one more, for the place just past the arena */
    assert_non_null(items);
    return items;
}

static void reach(walk *self, size_t offset, size_t size, size_t alignment, bool is_array)
{
    model *of = self->model;
    for (size_t at = offset; at < offset + size; at++)
        if (of->roles[at] == UNSENT)
            of->roles[at] = VALUE;
    if (of->places[offset].alignment < alignment)
        of->places[offset].alignment = (uint16_t)alignment;
    of->places[offset + size].is_end |= is_array;
    uint32_t *known = &self->array_sizes[offset];
    *known = is_array && (*known == 0 || *known == size) ? (uint32_t)size : MIXED;
}

static void reach_objects(walk *self, size_t offset, shape_id id, size_t count, bool is_array)
{
    model *of = self->model;
    reach(self, offset, count * shapes[id].size, shapes[id].alignment, is_array);
    for (size_t i = 0; i < count; i++, offset += shapes[id].size) {
        if (!(of->places[offset].walked_as & 1U << id)) {
            of->places[offset].walked_as |= (uint16_t)(1U << id);
            of->objects[of->object_count++] = (object){offset, id};
        }
    }
}

static role role_of(edge slot)
{
    switch (slot.kind) {
    case EDGE_OUT:
        return OUT;
    case EDGE_SET:
    case EDGE_INCLUDE:
        return SET;
    case EDGE_KEEP:
        return KEEP;
    case EDGE_SCRATCH:
        return SCRATCH;
    case EDGE_MANY:
    case EDGE_WORDS:
    case EDGE_BYTES:
        return slot.target && slot.count == 0 ? EMPTY : LINK;
    default:
        return LINK;
    }
}

static void follow(walk *self, edge slot)
{
    if (!slot.target || slot.kind >= EDGE_INSIDE || (slot.count == 0 && slot.kind != EDGE_STRING))
        return;
    const size_t offset = (size_t)((unsigned char *)slot.target - self->model->graph->arena);
    if (slot.kind == EDGE_STRING)
        reach(self, offset, strlen(slot.target) + 1, 1, false);
    else if (slot.kind == EDGE_BYTES)
        reach(self, offset, slot.count, 1, true);
    else if (slot.kind == EDGE_WORDS)
        reach(self, offset, slot.count * sizeof(uint32_t), _Alignof(uint32_t), true);
    else
        reach_objects(self, offset, (shape_id)slot.shape, slot.count, slot.kind == EDGE_MANY);
}

static void visit(walk *self, object visited)
{
    const shape *of = &shapes[visited.shape];
    for (size_t i = 0; i < of->edges; i++) {
        const size_t at = visited.offset + shape_edge(of, i);
        const edge slot = shape_load(of, self->model->graph->arena + visited.offset, i);
        memset(&self->model->roles[at], SLOT_TAIL, sizeof(void *));
        self->model->roles[at] = (uint8_t)role_of(slot);
        self->model->places[at].is_inside = slot.kind == EDGE_INSIDE;
        if (slot.kind == EDGE_ONE && !slot.target)
            self->model->places[at].spare_for = (uint8_t)(1 + slot.shape);
        const size_t read =
            of->members ? visited.offset + of->members[i].count : at + sizeof(void *);
        const size_t read_size = of->members ? sizeof slot.count * (of->members[i].count > 0)
                                             : sizeof slot - sizeof(void *);
        for (size_t byte = 0; byte < read_size; byte++)
            self->model->places[read + byte].is_read = true;
        if (slot.kind == EDGE_SET)
            store_word(self->model->device + at, slot.count);
        follow(self, slot);
    }
}

static bool has_free_word_at(const model *of, size_t at)
{
    for (size_t end = at + sizeof(void *); at < end && at < of->graph->size; at++)
        if (of->roles[at] != UNSENT)
            return false;
    return true;
}

/* An array with slots moves with whatever shares the word that its end pointer needs. */
static run measure_run(const walk *self, size_t begin)
{
    size_t end = begin + 1;
    bool alone = true, has_slots = false;
    for (; self->model->roles[end] != UNSENT; end++) {
        alone &= self->array_sizes[end] == 0;
        has_slots |= self->model->roles[end] != VALUE;
    }
    const range bytes = {begin, end};
    const size_t size = end - begin;
    alone &= !has_slots || has_free_word_at(self->model, end);
    return (run){bytes, alone && size >= LARGE_ARRAY && self->array_sizes[begin] == size};
}

static void find_runs(const walk *self)
{
    model *of = self->model;
    for (size_t at = 0; at < of->graph->size; at++) {
        if (of->roles[at] != UNSENT) {
            of->runs[of->run_count] = measure_run(self, at);
            at = of->runs[of->run_count++].bytes.end;
        }
    }
}

static void aim_insides(model *self, dice *rolls)
{
    unsigned char *arena = self->graph->arena;
    for (size_t at = 0; at < self->graph->size; at++) {
        if (self->places[at].is_inside) {
            const range bytes = self->runs[dice_below(rolls, self->run_count)].bytes;
            self->places[bytes.end].is_end |= dice_one_in(rolls, 2);
            const bool to_end = self->places[bytes.end].is_end;
            store_word(arena + at,
                       to_end ? (uintptr_t)(arena + bytes.end) : model_choose_target(self, rolls));
        }
    }
}

model model_create(const graph *of, uint64_t seed)
{
    const size_t size = of->size;
    model self = {.graph = of,
                  .roles = allocate(size, 1),
                  .places = allocate(size, sizeof(place)),
                  .runs = allocate(size / 2, sizeof(run)),
                  .objects = allocate(size / 4, sizeof(object)),
                  .host = allocate(size, 1),
                  .device = allocate(size, 1)};
    walk walker = {&self, allocate(size, sizeof(uint32_t))};
    reach_objects(&walker, 0, of->blocks[0].shape, of->blocks[0].count, false);
    for (size_t i = 0; i < self.object_count; i++)
        visit(&walker, self.objects[i]);
    find_runs(&walker);
    free(walker.array_sizes);

    aim_insides(&self, &(dice){seed});
    memcpy(self.host, of->arena, size);
    model_push(&self, model_everything(&self));
    return self;
}

void model_destroy(model *self)
{
    free(self->roles);
    free(self->places);
    free(self->runs);
    free(self->objects);
    free(self->host);
    free(self->device);
    *self = (model){0};
}
