/* The simulation's step with no mirror, for comparison. ferry_alloc and ferry_copy stand for
 * cudaMalloc and cudaMemcpy, so that it runs on the cpu device too. */
#ifndef BY_HAND_H
#define BY_HAND_H

#include "model.h"

/* All that a step moves, in one piece each way: the first two up, and the last two down. */
struct batch {
    uint32_t seeds[PARTICLES];
    struct particle particles[PARTICLES];
    uint32_t hops[PARTICLES];
};

struct by_hand {
    struct batch *staged, *batch;
    struct cell *mesh;
    struct world *world;
};

static inline struct by_hand send_by_hand(ferry_device *device, const struct world *world)
{
    const struct by_hand copy = {
        (struct batch *)require_made(ferry_alloc_pinned(device, struct batch, 1)),
        (struct batch *)require_made(ferry_alloc(device, struct batch, 1)),
        (struct cell *)require_made(ferry_alloc(device, struct cell, CELLS)),
        (struct world *)require_made(ferry_alloc(device, struct world, 1))};
    struct cell *cells = (struct cell *)require_memory(malloc(CELLS * sizeof *cells));
    for (size_t i = 0; i < CELLS; i++) {
        cells[i] = world->mesh[i];
        for (size_t side = 0; side < 4; side++)
            cells[i].neighbours[side] = copy.mesh + (cells[i].neighbours[side] - world->mesh);
    }
    require_ok(ferry_copy(copy.mesh, cells, CELLS * sizeof *cells));
    free(cells);
    const struct world remote = {copy.mesh, copy.batch->particles, copy.batch->seeds,
                                 copy.batch->hops, 0};
    require_ok(ferry_copy(copy.world, &remote, sizeof remote));
    return copy;
}

static inline void move_particles(struct particle *to, struct cell *to_mesh,
                                  const struct particle *from, const struct cell *from_mesh)
{
    for (size_t i = 0; i < PARTICLES; i++) {
        to[i].cell = to_mesh + (from[i].cell - from_mesh);
        to[i].energy = from[i].energy;
    }
}

static inline void step_by_hand(ferry_device *device, const struct by_hand *copy,
                                struct world *world, struct tally *tally)
{
    struct batch *staged = copy->staged;
    memcpy(staged->seeds, world->seeds, sizeof staged->seeds);
    move_particles(staged->particles, copy->mesh, world->particles, world->mesh);
    require_ok(ferry_copy(copy->batch, staged, offsetof(struct batch, hops)));
    LAUNCH(device, transport, copy->world, PARTICLES);
    require_ok(ferry_copy(staged->particles, copy->batch->particles,
                          sizeof *staged - offsetof(struct batch, particles)));
    move_particles(world->particles, world->mesh, staged->particles, copy->mesh);
    memcpy(world->hops, staged->hops, sizeof staged->hops);
    add_up(tally, world, 0, PARTICLES);
}

static inline void release_by_hand(const struct by_hand *copy)
{
    require_ok(ferry_free(copy->staged));
    require_ok(ferry_free(copy->batch));
    require_ok(ferry_free(copy->mesh));
    require_ok(ferry_free(copy->world));
}

#endif
