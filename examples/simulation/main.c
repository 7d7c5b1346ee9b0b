/* A time loop. The mesh goes to the device once, and each step moves only the particles, their
 * inputs and their results: model.h says which is which.
 *
 *     simulation [--split]
 *
 * With --split two mirrors take half of the particles each, as two GPUs would.
 */
#include "by_hand.h"

#include <time.h>

static void step_whole(ferry_device *device, ferry_mirror *mirror, struct world *world,
                       struct tally *tally)
{
    require_ok(ferry_push(mirror));
    LAUNCH(device, transport, ferry_root(mirror), PARTICLES);
    require_ok(ferry_pull(mirror));
    add_up(tally, world, 0, PARTICLES);
}

/* Each mirror brings back only the particles that its kernel changed, so the halves merge. */
static void step_split(ferry_device *device, ferry_mirror *mirrors[2], struct world *world,
                       struct tally *tally)
{
    const size_t share = PARTICLES / 2;
    for (size_t half = 0; half < 2; half++) {
        world->first = half * share;
        require_ok(ferry_push(mirrors[half]));
        LAUNCH(device, transport, ferry_root(mirrors[half]), share);
    }
    for (size_t half = 0; half < 2; half++)
        require_ok(ferry_pull_changes(mirrors[half]));
    add_up(tally, world, 0, PARTICLES);
}

static double milliseconds(void)
{
    struct timespec time;
    require(timespec_get(&time, TIME_UTC) == TIME_UTC, "there is no clock");
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

int main(int argc, char **argv)
{
    const bool split = argc == 2 && strcmp(argv[1], "--split") == 0;
    require(argc == 1 || split, "usage: simulation [--split]");
    ferry_device *device = open_example_device();
    struct world world = build_world();
    const struct by_hand copy = send_by_hand(device, &world);

    ferry_send_options options;
    memset(&options, 0, sizeof options);
    options.track_changes = split;
    ferry_mirror *mirrors[2] = {NULL, NULL};
    for (size_t i = 0; i < (split ? 2U : 1U); i++)
        mirrors[i] = require_sent(ferry_send_with(device, &world, world, 1, &options));
    printf("A mirror holds %zu KB.\n", ferry_mirror_footprint(mirrors[0]).device_bytes / 1000);

    struct tally tally = {{0}}, hand_tally = {{0}};
    for (uint32_t step = 0; step < STEPS; step++) {
        emit(&world, step);
        double start = milliseconds();
        step_by_hand(device, &copy, &world, &hand_tally);
        const double by_hand = milliseconds() - start;

        emit(&world, step);
        start = milliseconds();
        if (split)
            step_split(device, mirrors, &world, &tally);
        else
            step_whole(device, mirrors[0], &world, &tally);
        printf("Step %u took %.2f ms, and %.2f ms by hand. A pull moved %zu KB.\n", (unsigned)step,
               milliseconds() - start, by_hand,
               ferry_mirror_footprint(mirrors[0]).moved_bytes / 1000);
        require(ferry_mirror_footprint(mirrors[0]).moved_bytes < CELLS * sizeof(struct cell),
                "the mesh came back too");
    }

    require_ok(ferry_release(mirrors[0]));
    require_ok(ferry_release(mirrors[1]));
    release_by_hand(&copy);
    require_ok(ferry_close(device));
    check_tally(&tally, &world);
    check_tally(&hand_tally, &world);
    print_tally(&tally);
    free_world(&world);
    return 0;
}
