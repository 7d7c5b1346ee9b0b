/* Ways to learn whether a kernel must run again. It does no work, so a round is all overhead. */
#include "sections.h"

typedef struct countdown {
    int rounds_left;
    volatile bool *again;
} countdown;

KERNEL(count_down, countdown, state, index)
{
    (void)index;
    if (state->rounds_left > 0 && --state->rounds_left == 0)
        *state->again = false;
}

typedef enum asking { COPY_THE_FLAG, WAIT_AND_READ, READ_WITHOUT_WAITING } asking;

typedef struct loop {
    ferry_device *device;
    int rounds;
    asking how;
    countdown *state;
    bool *flag; /* what the kernel clears */
    bool *seen; /* what the host reads */
} loop;

static bool must_run_again(const loop *run)
{
    if (run->how == COPY_THE_FLAG)
        raw_download(run->device, run->seen, run->flag, sizeof(bool));
    else if (run->how == WAIT_AND_READ)
        require_ok(ferry_wait(run->device));
    return *(volatile bool *)run->seen;
}

static double try_loop(void *context)
{
    const loop *run = (const loop *)context;
    countdown state = {run->rounds, run->flag};
    require_ok(ferry_copy(run->state, &state, sizeof state));
    require_ok(ferry_fill(run->flag, true, sizeof(bool)));

    int launches = 0;
    const double start = now();
    do {
        LAUNCH(run->device, count_down, run->state, 1);
        launches++;
    } while (must_run_again(run));
    require_ok(ferry_wait(run->device)); /* spare launches are part of the price */
    const double seconds = now() - start;

    require_ok(ferry_copy(&state, run->state, sizeof state));
    require(state.rounds_left == 0 && (launches == run->rounds || run->how == READ_WITHOUT_WAITING),
            "the relaunch loop ran a wrong number of rounds");
    return seconds / run->rounds;
}

static double time_loop(ferry_device *device, asking how, bool *flag, bool *seen)
{
    countdown *state = (countdown *)require_made(ferry_alloc(device, countdown, 1));
    loop run = {device, options.quick ? 10 : 2000, how, state, flag, seen};
    const double seconds = warm_median(try_loop, &run);
    require_ok(ferry_free(state));
    return seconds;
}

void measure_relaunch(const void *unused)
{
    (void)unused;
    ferry_device *device = take_turn();
    require(!raw_is_opencl(device), "relaunch has kernels for cpu and cuda only");
    bool *remote = (bool *)require_made(ferry_alloc(device, bool, 1));
    bool *pinned = (bool *)require_made(ferry_alloc_pinned(device, bool, 1));
    bool pageable = true;
    const char *against = "copying a pageable bool each round";

    const double copied = time_loop(device, COPY_THE_FLAG, remote, &pageable);
    report_times("copy a pinned bool", 0, time_loop(device, COPY_THE_FLAG, remote, pinned), copied,
                 against);
    report_times("mapped flag and wait", 0, time_loop(device, WAIT_AND_READ, pinned, pinned),
                 copied, against);
    report_times("launch ahead", 0, time_loop(device, READ_WITHOUT_WAITING, pinned, pinned), copied,
                 against);
    require_ok(ferry_free(remote));
    require_ok(ferry_free(pinned));
    require_ok(ferry_close(device));
}
