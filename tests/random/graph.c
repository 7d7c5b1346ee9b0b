#include "random/graph.h"

#include "support/test.h"

#include <stdlib.h>

typedef enum content { OBJECTS, WORDS, BYTES, TEXT } content;

struct block {
    content holds;
    shape_id shape;
    size_t offset, count;
};

/* ---- Laying out ------------------------------------------------------------------------------ */

static bool sometimes(const graph *self, dice *rolls, enum feature feature, size_t one_in)
{
    return (self->features & feature) && dice_one_in(rolls, one_in);
}

static size_t element_size(const block *of)
{
    if (of->holds == OBJECTS)
        return shapes[of->shape].size;
    return of->holds == WORDS ? sizeof(uint32_t) : 1;
}

static shape_id choose_shape(const graph *self, dice *rolls)
{
    if (sometimes(self, rolls, WITH_PACKED, 6))
        return SHAPE_packed;
    if (sometimes(self, rolls, WITH_OVER_ALIGNED, 50))
        return dice_one_in(rolls, 8) ? SHAPE_tile : SHAPE_wide;
    return dice_one_in(rolls, 3) ? SHAPE_twig : SHAPE_bough;
}

/* Large sizes gather on both sides of those where ferry changes its ways. */
static size_t choose_count(const graph *self, dice *rolls, const block *of)
{
    static const size_t large[] = {4 * KIB, 4 * KIB, 4 * KIB, 16 * KIB, 16 * KIB, 67 * KIB};
    if (sometimes(self, rolls, WITH_LARGE_ARRAYS, 10 + self->block_count / 50))
        return large[dice_below(rolls, COUNT_OF(large))] / element_size(of) - 2 +
               dice_below(rolls, 5);
    if (of->holds != OBJECTS)
        return 1 + dice_below(rolls, dice_one_in(rolls, 10) ? 300 : 20);
    return sometimes(self, rolls, WITH_ARRAYS, 8) ? 2 + dice_below(rolls, 6) : 1;
}

static size_t choose_gap(const graph *self, dice *rolls)
{
    if (sometimes(self, rolls, WITH_WIDE_GAPS, 10 + self->block_count / 20))
        return dice_below(rolls, 80 * KIB);
    return dice_one_in(rolls, 3) ? 0 : dice_below(rolls, 24);
}

static block choose_block(const graph *self, dice *rolls)
{
    block chosen = {.holds = OBJECTS, .shape = choose_shape(self, rolls)};
    if (sometimes(self, rolls, WITH_ARRAYS, 4))
        chosen.holds = (content)(WORDS + dice_below(rolls, 3));
    chosen.count = choose_count(self, rolls, &chosen);
    const size_t alignment =
        chosen.holds == OBJECTS ? shapes[chosen.shape].alignment : element_size(&chosen);
    chosen.offset = (self->size + choose_gap(self, rolls) + alignment - 1) / alignment * alignment;
    return chosen;
}

graph graph_create(uint64_t seed, size_t blocks, unsigned features)
{
    graph self = {.features = features, .block_count = blocks};
    self.blocks = calloc(blocks, sizeof *self.blocks);
    assert_non_null(self.blocks);
    dice rolls = {seed};
    for (size_t i = 0; i < blocks; i++) {
        block *next = &self.blocks[i];
        *next = i ? choose_block(&self, &rolls) : (block){OBJECTS, SHAPE_bough, 0, GRAPH_ROOTS};
        self.size = next->offset + next->count * element_size(next);
    }
    self.arena = host_map(self.size);
    assert_non_null(self.arena);
    return self;
}

void graph_destroy(graph *self)
{
    assert_true(host_unmap(self->arena, self->size));
    free(self->blocks);
}

/* ---- Wiring ---------------------------------------------------------------------------------- */

static edge make_edge(const graph *self, edge_kind kind, size_t offset, size_t count)
{
    return (edge){.target = self->arena + offset, .count = (uint32_t)count, .kind = (uint8_t)kind};
}

/* All of a block, or a part that may be empty. */
static edge edge_to_elements(const graph *self, dice *rolls, edge_kind kind, const block *to)
{
    const bool whole = !dice_one_in(rolls, 4);
    const size_t first = whole ? 0 : dice_below(rolls, to->count);
    const size_t count = whole ? to->count : dice_below(rolls, to->count - first + 1);
    return make_edge(self, kind, to->offset + first * element_size(to), count);
}

static edge edge_to_objects(const graph *self, dice *rolls, const block *to)
{
    const size_t one = to->offset + dice_below(rolls, to->count) * element_size(to);
    const shape *of = &shapes[to->shape];
    edge made = make_edge(self, EDGE_ONE, one, 1);
    if (to->shape != SHAPE_packed && dice_one_in(rolls, 10)) {
        made = make_edge(self, EDGE_ONE, one + shape_edge(of, dice_below(rolls, of->edges)), 1);
        made.shape = SHAPE_twig;
        return made;
    }
    if (sometimes(self, rolls, WITH_SPECIAL_SLOTS, 20))
        made = edge_to_elements(self, rolls, EDGE_INCLUDE, to);
    else if (sometimes(self, rolls, WITH_ARRAYS, to->count > 1 ? 2 : 20))
        made = edge_to_elements(self, rolls, EDGE_MANY, to);
    made.shape = (uint8_t)to->shape;
    return made;
}

static edge edge_to_block(const graph *self, dice *rolls, const block *to)
{
    if (to->holds == OBJECTS)
        return edge_to_objects(self, rolls, to);
    if (to->holds == TEXT)
        return edge_to_elements(self, rolls, EDGE_STRING, to);
    return edge_to_elements(self, rolls, to->holds == WORDS ? EDGE_WORDS : EDGE_BYTES, to);
}

/* Bytes that take no notice of blocks: they cover gaps, and parts of objects and their slots. */
static edge edge_to_anywhere(const graph *self, dice *rolls)
{
    const size_t offset = dice_below(rolls, self->size);
    const size_t room = self->size - offset;
    return make_edge(self, EDGE_BYTES, offset, dice_below(rolls, room < 100 ? room : 100));
}

static edge special_edge(const graph *self, dice *rolls)
{
    const edge_kind kind = (edge_kind)(EDGE_OUT + dice_below(rolls, 4));
    const size_t offset = dice_below(rolls, self->size);
    edge made = make_edge(self, kind, offset, 1 + dice_below(rolls, 9));
    if (kind == EDGE_OUT)
        made.target = NULL;
    return made;
}

static edge choose_edge(const graph *self, dice *rolls)
{
    if (sometimes(self, rolls, WITH_SPECIAL_SLOTS, 12))
        return special_edge(self, rolls);
    if (sometimes(self, rolls, WITH_ARRAYS, 16))
        return (edge){.kind = EDGE_INSIDE};
    if (sometimes(self, rolls, WITH_ARRAYS, 30))
        return edge_to_anywhere(self, rolls);
    edge made = edge_to_block(self, rolls, &self->blocks[dice_below(rolls, self->block_count)]);
    if (dice_one_in(rolls, 16))
        made.target = NULL;
    return made;
}

static void wire_objects(const graph *self, dice *rolls, const block *objects)
{
    const shape *of = &shapes[objects->shape];
    for (size_t i = 0; i < objects->count; i++) {
        for (size_t j = 0; j < of->edges; j++) {
            const edge chosen = choose_edge(self, rolls);
            memcpy(self->arena + objects->offset + i * of->size + shape_edge(of, j), &chosen,
                   sizeof chosen);
        }
    }
}

static void fill(const graph *self, uint64_t seed)
{
    dice rolls = {seed};
    for (size_t at = 0; at < self->size; at += sizeof(uint64_t)) {
        /* No zeros, so that a string ends only where it is told to. */
        const uint64_t bits = dice_roll(&rolls) | 0x1010101010101010U;
        memcpy(self->arena + at, &bits, sizeof bits); /* the arena ends on a page */
    }
}

void graph_wire(const graph *self, uint64_t shape_seed, uint64_t value_seed)
{
    fill(self, value_seed);
    dice rolls = {shape_seed};
    for (const block *each = self->blocks; each < self->blocks + self->block_count; each++) {
        if (each->holds == OBJECTS)
            wire_objects(self, &rolls, each);
        else if (each->holds == TEXT)
            self->arena[each->offset + each->count - 1] = '\0';
    }
}
