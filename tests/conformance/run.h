/* A time step's structure, with something in each direction. */
#ifndef TESTS_RUN_H
#define TESTS_RUN_H

#include "conformance/types.h"

struct run {
    int step, total, energy, both;
    struct node *mesh, *particles;
    int *table, *queries, *answers, *cache, *state;
    size_t table_count, count, cache_count, state_count;
};

FERRY_TYPE(run, struct run, r)
{
    FERRY_CONSTANT
    {
        FERRY_ONE(r->mesh, node);
        FERRY_ARRAY(r->table, r->table_count);
    }
    FERRY_INPUT
    {
        FERRY_VALUE(r->step);
        FERRY_ARRAY(r->queries, r->count);
    }
    FERRY_RESULT
    {
        FERRY_VALUE(r->total);
        FERRY_ARRAY(r->answers, r->count);
    }
    FERRY_RESIDENT(r->cache, r->cache_count);
    FERRY_ARRAY(r->state, r->state_count);
    FERRY_ONE(r->particles, node);
}

/* Short arrays are packed among the objects, and long ones are not. */
enum { FEW = 5, MANY = 20001, ROOM = 400000, MESH_NODES = 20000 };

#define FOR_FEW_AND_MANY(count) for (size_t count = FEW; (count) <= MANY; (count) += MANY - FEW)

/* Ints that all hold `value`, with room for more. */
static inline int *make_ints(size_t count, int value)
{
    int *ints = (int *)test_pages((ROOM + 16) * sizeof(int)) + 4;
    for (size_t i = 0; i < count; i++)
        ints[i] = value;
    return ints;
}

static inline struct run make_run(size_t count)
{
    return (struct run){.step = 1,
                        .total = 77,
                        .mesh = make_list(MESH_NODES),
                        .particles = make_list(3),
                        .table = make_ints(count, 2),
                        .queries = make_ints(count, 3),
                        .answers = make_ints(count, 77),
                        .state = make_ints(count, 4),
                        .table_count = count,
                        .count = count,
                        .cache_count = count,
                        .state_count = count};
}

static inline size_t moved_by(const ferry_mirror *mirror)
{
    return ferry_mirror_footprint(mirror).moved_bytes;
}

/* The int at `index` of what a field leads to on the device. */
static inline int *target_int(const ferry_mirror *mirror, const void *field, size_t index)
{
    assert_ptr_equal(ferry_target(mirror, field), kernel_link(mirror, field));
    return (int *)MADE(ferry_target(mirror, field)) + index;
}

static inline int read_target(const ferry_mirror *mirror, const void *field, size_t index)
{
    int value = 0;
    assert_true(target_read(&value, target_int(mirror, field, index), sizeof value));
    return value;
}

static inline void write_target(const ferry_mirror *mirror, const void *field, size_t index,
                                int value)
{
    assert_true(target_write(target_int(mirror, field, index), &value, sizeof value));
}

#endif
