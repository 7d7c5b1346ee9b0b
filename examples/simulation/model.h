/* A small transport simulation. At each step the host emits a batch of particles, and a kernel
 * follows each from cell to cell of a mesh until its energy is spent. */
#ifndef MODEL_H
#define MODEL_H

#include "kernel.h"

enum { SIDE = 512, CELLS = SIDE * SIDE, PARTICLES = 20000, STEPS = 8, ZONES = 4 };

struct cell {
    struct cell *neighbours[4];
    uint32_t density;
};

struct particle {
    struct cell *cell;
    uint32_t energy;
};

struct world {
    struct cell *mesh;
    struct particle *particles;
    uint32_t *seeds; /* an input for each particle */
    uint32_t *hops;  /* a result for each particle */
    size_t first;    /* the particle that a kernel starts at */
};

FERRY_TYPE(cell, struct cell, c)
{
    for (int i = 0; i < 4; i++)
        FERRY_INSIDE(c->neighbours[i]);
}

/* FERRY_ONE would make the cell move both ways, as the particle does. */
FERRY_TYPE(particle, struct particle, p)
{
    FERRY_INSIDE(p->cell);
}

FERRY_TYPE(world, struct world, w)
{
    FERRY_CONSTANT
    {
        FERRY_MANY(w->mesh, cell, CELLS);
    }
    FERRY_INPUT
    {
        FERRY_VALUE(w->first);
        FERRY_ARRAY(w->seeds, PARTICLES);
    }
    FERRY_RESULT
    {
        FERRY_ARRAY(w->hops, PARTICLES);
    }
    FERRY_MANY(w->particles, particle, PARTICLES); /* both ways */
}

SHARED uint32_t next_random(uint32_t state)
{
    return state * 1664525U + 1013904223U;
}

KERNEL(transport, struct world, world, thread)
{
    const size_t i = world->first + thread;
    struct particle particle = world->particles[i];
    uint32_t random = world->seeds[i], hops = 0;
    for (; particle.energy >= particle.cell->density; hops++) {
        particle.energy -= particle.cell->density;
        random = next_random(random);
        particle.cell = particle.cell->neighbours[random >> 30];
    }
    world->particles[i] = particle;
    world->hops[i] = hops;
}

/* ---- On the host ----------------------------------------------------------------------------- */

/* The mesh is a square whose edges wrap around. */
static inline struct world build_world(void)
{
    struct world world = {
        (struct cell *)require_memory(calloc(CELLS, sizeof(struct cell))),
        (struct particle *)require_memory(calloc(PARTICLES, sizeof(struct particle))),
        (uint32_t *)require_memory(calloc(PARTICLES, sizeof(uint32_t))),
        (uint32_t *)require_memory(calloc(PARTICLES, sizeof(uint32_t))), 0};
    const size_t offsets[4] = {1, CELLS - 1, SIDE, CELLS - SIDE};
    for (size_t i = 0; i < CELLS; i++) {
        for (size_t side = 0; side < 4; side++)
            world.mesh[i].neighbours[side] = &world.mesh[(i + offsets[side]) % CELLS];
        world.mesh[i].density = 1 + (uint32_t)(i % 7 + i / SIDE % 3);
    }
    return world;
}

static inline void free_world(const struct world *world)
{
    free(world->mesh);
    free(world->particles);
    free(world->seeds);
    free(world->hops);
}

/* A batch depends only on the step's number, so steps can run in any order, or anywhere. */
static inline void emit(struct world *world, uint32_t step)
{
    uint32_t random = step;
    for (size_t i = 0; i < PARTICLES; i++) {
        world->seeds[i] = random = next_random(random);
        world->particles[i].cell = &world->mesh[(random >> 8) % CELLS];
        world->particles[i].energy = 50 + 10 * step;
    }
}

/* The hops of particles, by the band of the mesh in which they stopped. */
struct tally {
    uint64_t hops[ZONES];
};

static inline void add_up(struct tally *tally, const struct world *world, size_t first,
                          size_t count)
{
    for (size_t i = first; i < first + count; i++)
        tally->hops[(world->particles[i].cell - world->mesh) / (CELLS / ZONES)] += world->hops[i];
}

/* Compares a tally with that of all steps, run on the host. */
static inline void check_tally(const struct tally *tally, struct world *world)
{
    struct tally expected = {{0}};
    world->first = 0;
    for (uint32_t step = 0; step < STEPS; step++) {
        emit(world, step);
        LAUNCH(NULL, transport, world, PARTICLES);
        add_up(&expected, world, 0, PARTICLES);
    }
    require(memcmp(tally, &expected, sizeof expected) == 0, "the tally differs from the host's");
}

static inline void print_tally(const struct tally *tally)
{
    printf("Hops in each zone, which match a run on the host:");
    for (size_t zone = 0; zone < ZONES; zone++)
        printf(" %llu", (unsigned long long)tally->hops[zone]);
    putchar('\n');
}

#endif
