/* A step in which links move too: that of examples/simulation, beside its copy by hand. */
#include "kernels.h"
#include "simulation/by_hand.h"

enum { ROUNDS = 6 };

static double time_by_hand(ferry_device *device, const struct by_hand *hand, struct world *world,
                           struct tally *tally)
{
    const double start = now();
    step_by_hand(device, hand, world, tally);
    return now() - start;
}

static double time_with_mirror(ferry_device *device, ferry_mirror *mirror, struct world *world,
                               struct tally *tally)
{
    const double start = now();
    require_ok(ferry_push(mirror));
    LAUNCH(device, transport, ferry_root(mirror), PARTICLES);
    require_ok(ferry_pull(mirror));
    add_up(tally, world, 0, PARTICLES);
    return now() - start;
}

void measure_particles(const void *unused)
{
    (void)unused;
    struct world world = build_world();
    ferry_device *device = take_turn_with_kernels();
    const struct by_hand hand = send_by_hand(device, &world);
    ferry_mirror *mirror = require_sent(ferry_send(device, &world, world));

    double seconds[2][ROUNDS * STEPS];
    const size_t count = options.quick ? STEPS : ROUNDS * STEPS;
    struct tally tallies[2] = {{{0}}, {{0}}};
    for (size_t i = 0; i < count; i++) {
        emit(&world, (uint32_t)(i % STEPS));
        seconds[0][i] = time_with_mirror(device, mirror, &world, &tallies[0]);
        emit(&world, (uint32_t)(i % STEPS));
        seconds[1][i] = time_by_hand(device, &hand, &world, &tallies[1]);
    }
    require(memcmp(&tallies[0], &tallies[1], sizeof *tallies) == 0, "the two tallies differ");

    result row;
    memset(&row, 0, sizeof row);
    row.operation = "push + kernel + pull";
    row.size = PARTICLES;
    row.ferry = median_of(seconds[0], count);
    row.baseline = median_of(seconds[1], count);
    row.against = "by hand";
    row.compare = AS_LONG;
    report(&row);
    require_ok(ferry_release(mirror));
    release_by_hand(&hand);
    require_ok(ferry_close(device));
}
