/* ferry_bench calls: every public call at three sizes, so that one which grows faster than it
 * should stands out. */
#include "calls.h"
#include "raw.h"

#define SHORTEST_BATCH 20e-6

enum { MOST_CALLS = 16 };
enum { SMALL, USUAL, TENFOLD, SIZES };

typedef struct repetition {
    const call *call;
    size_t batch;
} repetition;

static double try_call(void *context)
{
    const repetition *r = context;
    if (r->call->timed)
        return r->call->timed();
    void (*const each)(void) = r->call->each;
    const double start = now();
    for (size_t left = r->batch; left; left--)
        each();
    return (now() - start) / (double)r->batch;
}

/* The first run warms up. Those after it find a batch that is long enough for the clock. */
static double time_call(const call *which)
{
    repetition r = {which, 1};
    try_call(&r);
    while (which->each && try_call(&r) * (double)r.batch < SHORTEST_BATCH)
        r.batch *= 2;
    return median_seconds(try_call, &r, options.quick ? 0 : 0.02);
}

static bool applies(const call *which, const ferry_device *device)
{
    if (!which->only_on)
        return true;
    if (strcmp(which->only_on, "kernel") == 0)
        return argument_taker != NULL;
    return strncmp(ferry_device_name(device), which->only_on, strlen(which->only_on)) == 0;
}

static void report_call(const call *which, const size_t sizes[SIZES], const double seconds[SIZES])
{
    for (size_t step = 0; step < SIZES; step++) {
        result row = {.operation = which->name, .size = sizes[step], .ferry = seconds[step]};
        if (step == TENFOLD) {
            row.baseline = seconds[USUAL];
            row.against = "a tenth of the size";
            row.compare = AS_LONG;
        }
        if (seconds[step] > 0)
            report(&row);
    }
}

void measure_calls(const void *data)
{
    const call_group *rows = data;
    const size_t usual = rows->usual ? unless_quick(rows->usual) : 0;
    const size_t sizes[SIZES] = {usual < 10000 ? 10 : usual / 1000, usual, 10 * usual};
    double seconds[MOST_CALLS][SIZES] = {{0}};
    ferry_device *device = take_turn();
    if (raw_is_opencl(device))
        build_argument_taker(device);
    for (size_t step = 0; step < SIZES; step++) {
        if (!usual && step != USUAL)
            continue;
        rows->set_up(device, sizes[step]);
        for (size_t i = 0; rows->calls[i].name; i++) {
            require(i < MOST_CALLS, "a group has too many calls");
            if (applies(&rows->calls[i], device))
                seconds[i][step] = time_call(&rows->calls[i]);
        }
        if (rows->tear_down)
            rows->tear_down();
    }
    for (size_t i = 0; rows->calls[i].name; i++)
        report_call(&rows->calls[i], sizes, seconds[i]);
    release_argument_taker();
    require_ok(ferry_close(device));
}

static const bench_case cases[] = {
    {"devices", "calls that have no size", measure_calls, &device_calls},
    {"mirrors", "calls on a scattered tree of so many nodes", measure_calls, &mirror_calls},
    {"bytes", "calls on so many bytes", measure_calls, &byte_calls},
    {"blocks", "calls on a device with so many blocks live", measure_calls, &block_calls},
    {0},
};

const command calls_command = {"calls", "one warm call of each ferry_ function, at three sizes",
                               cases};
