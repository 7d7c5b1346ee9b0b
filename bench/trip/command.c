/* ferry_bench trip: there, through a kernel and back, beside two hand-written copies. */
#include "bench.h"
#include "kernel.h"
#include "raw.h"
#include "trip.h"

/* The cpu device runs a kernel's threads one after another, so it gets fewer. */
enum { TRIPS = 3, CPU_SHRINK = 64 };

typedef struct trip_case {
    void (*build)(cargo *load);
    const routes *routes;
    size_t count, threads;
} trip_case;

enum { UP, RUN, DOWN, TOTAL, PHASES };

typedef struct journey {
    ferry_device *device;
    const routes *routes;
    cargo *load;
    uint32_t launches; /* so far, by any route */

    /* The route in hand. */
    const hand_route *hand; /* NULL for ferry */
    ferry_mirror *mirror;
    double phases[PHASES], clock;
} journey;

typedef struct times {
    double phases[PHASES], kernel_alone;
} times;

/* ---- One trip -------------------------------------------------------------------------------- */

static void end_phase(journey *j, size_t phase)
{
    const double start = j->clock;
    j->clock = now();
    j->phases[phase] = j->clock - start;
}

static void go_there(journey *j)
{
    if (j->hand) {
        j->load->image.used = 0;
        j->hand->flatten(j->load);
        image_upload(&j->load->image);
    } else {
        j->mirror = require_sent(j->routes->send(j->device, j->load->root));
    }
    end_phase(j, UP);
}

static double run_kernel(void *context)
{
    journey *j = context;
    const double start = now();
    if (j->hand)
        j->hand->launch(j->device, j->load->image.remote, j->load->threads);
    else
        j->routes->pointers.launch(j->device, ferry_root(j->mirror), j->load->threads);
    require_ok(ferry_wait(j->device));
    j->launches++;
    return now() - start;
}

static void come_back(journey *j)
{
    if (j->hand) {
        image_download_part(&j->load->image, j->load->results, j->load->results_size);
        j->hand->write_back(j->load);
    } else {
        require_ok(ferry_pull(j->mirror));
        require_ok(ferry_release(j->mirror));
    }
    end_phase(j, DOWN);
}

static void take_trip(journey *j)
{
    const double start = j->clock = now();
    go_there(j);
    run_kernel(j);
    end_phase(j, RUN);
    come_back(j);
    j->phases[TOTAL] = j->clock - start;
}

/* ---- One route ------------------------------------------------------------------------------- */

/* This is the warm-up of the trips too. */
static double time_kernel_alone(journey *j)
{
    go_there(j);
    run_kernel(j);
    const double seconds = median(run_kernel, j);
    come_back(j);
    return seconds;
}

static times time_route(journey *j, const hand_route *hand)
{
    j->hand = hand;
    times medians = {.kernel_alone = time_kernel_alone(j)};
    const size_t trips = options.quick ? 1 : TRIPS;
    double taken[PHASES][TRIPS];
    for (size_t trip = 0; trip < trips; trip++) {
        take_trip(j);
        for (size_t phase = 0; phase < PHASES; phase++)
            taken[phase][trip] = j->phases[phase];
    }
    for (size_t phase = 0; phase < PHASES; phase++)
        medians.phases[phase] = median_of(taken[phase], trips);
    for (size_t i = 0; i < j->load->count; i++)
        require(*j->load->counters[i] == j->launches * j->load->expected[i],
                "a counter came back wrong");
    return medians;
}

/* ---- A case ---------------------------------------------------------------------------------- */

static void report_route(size_t size, const times *ferry, times hand, const char *against)
{
    static const char *const names[PHASES] = {"send", "kernel after the send", "pull + release",
                                              "the whole trip"};
    result row = {.size = size, .against = against};
    for (size_t phase = 0; phase < PHASES; phase++) {
        row.operation = names[phase];
        row.ferry = ferry->phases[phase];
        row.baseline = hand.phases[phase];
        report(&row);
    }
    row.operation = "kernel alone";
    row.ferry = ferry->kernel_alone;
    row.baseline = hand.kernel_alone;
    report(&row);
}

static void measure(const void *data)
{
    const trip_case *which = data;
    ferry_device *device = raw_open(options.device); /* it decides how much the kernels do */
    require(!raw_is_opencl(device), "trip has kernels for cpu and cuda only");
    static cargo load;
    load.count = unless_quick(which->count);
    load.threads = unless_quick(which->threads) / (is_gpu(device) ? 1 : CPU_SHRINK);
    require_ok(ferry_close(device));
    load.counters = require_memory(calloc(load.count, sizeof *load.counters));
    load.expected = require_memory(calloc(load.count, sizeof *load.expected));
    load.origins = require_memory(calloc(load.count, sizeof *load.origins));
    which->build(&load);

    journey j = {.device = take_turn(), .routes = which->routes, .load = &load};
    image_create(&load.image, j.device, load.image_bytes);
    const times ferry = time_route(&j, NULL);
    report_route(load.count, &ferry, time_route(&j, &which->routes->pointers),
                 "by hand (pointers, depth first)");
    report_route(load.count, &ferry, time_route(&j, &which->routes->indices),
                 "by hand (32-bit indices)");
    image_destroy(&load.image);
    require_ok(ferry_close(j.device));
}

static const trip_case scattered = {build_scattered_tree, &tree_routes, 4000000, 16000000};
static const trip_case ordered = {build_ordered_tree, &tree_routes, 4000000, 16000000};
static const trip_case graph = {build_graph, &graph_routes, 1000000, 1000000};

static const bench_case cases[] = {
    {"scattered", "search tree of 4M nodes in random places, 16M lookups", measure, &scattered},
    {"ordered", "the same, allocated depth first", measure, &ordered},
    {"graph", "graph of 1M vertices, 1M random walks of 8 steps", measure, &graph},
    {0},
};

const command trip_command = {"trip", "send, kernel and pull; on cpu, kernels do 1/64 of the work",
                              cases};
