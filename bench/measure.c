#include "measure.h"

#include "kernel.h"
#include "raw.h"
#include "stopwatch.h"

enum { LARGEST_IMAGE = 512 << 20 };

typedef struct session {
    const bench_case *which;
    const settings *how;
    ferry_device *device;
    workload work;
    uint64_t host_digest;

    /* What the trial in progress works on. */
    ferry_send_options options;
    ferry_mirror *mirror;
    const hand_send *hand_send;
    const hand_pull *hand_pull;
    copy remote;
    uint64_t remote_digest;
} session;

/* ---- Timing ---------------------------------------------------------------------------------- */

static double median(session *s, trial *run)
{
    return median_seconds(run, s, s->how->quick ? 0 : 0.2);
}

/* ---- Checking -------------------------------------------------------------------------------- */

static copy copy_at(const session *s, const ferry_device *device, void *root, size_t reach)
{
    return (copy){device, root, reach, s->work.objects, s->which->shape->root_part};
}

static void digest_host(session *s, bool change)
{
    const copy host = copy_at(s, NULL, s->work.root, SIZE_MAX);
    s->host_digest = digest(&host, change);
}

static void require_same(const session *s, const char *after)
{
    if (s->host_digest != s->remote_digest) {
        fprintf(stderr, "error: %s: the host and the device differ after %s\n", s->which->name,
                after);
        exit(EXIT_FAILURE);
    }
}

static void check_sent(session *s, const char *after)
{
    s->remote_digest = digest(&s->remote, false);
    require_same(s, after);
}

static void check_pulled(session *s, const char *after)
{
    digest_host(s, false);
    require_same(s, after);
}

/* ---- Trials ---------------------------------------------------------------------------------- */

static ferry_mirror *send(session *s)
{
    return require_sent(s->which->shape->send(s->device, s->work.root, &s->options));
}

static double try_send(void *context)
{
    session *s = context;
    const double start = now();
    require_ok(ferry_release(send(s)));
    return now() - start;
}

static double try_push_values(void *context)
{
    session *s = context;
    const double start = now();
    require_ok(ferry_push_values(s->mirror));
    return now() - start;
}

/* ferry writes only what differs, so a kernel changes the values before each pull. */
static double try_pull(void *context)
{
    session *s = context;
    s->remote_digest = digest(&s->remote, true);
    const double start = now();
    require_ok(ferry_pull(s->mirror));
    return now() - start;
}

static void adopt_hand_copy(session *s, void *root)
{
    const image *in = &s->work.image;
    s->remote = copy_at(s, s->device, root, root == in->remote ? in->capacity : SIZE_MAX);
}

static double try_hand_send(void *context)
{
    session *s = context;
    s->work.image.used = 0;
    if (s->hand_send->prepare)
        s->hand_send->prepare(&s->work);
    const double start = now();
    void *root = s->hand_send->run(&s->work);
    const double seconds = now() - start;
    adopt_hand_copy(s, root);
    return seconds;
}

static double try_hand_pull(void *context)
{
    session *s = context;
    s->remote_digest = digest(&s->remote, true);
    const double start = now();
    s->hand_pull->run(&s->work);
    return now() - start;
}

static double try_link_up(void *context)
{
    session *s = context;
    const double start = now();
    image_upload(&s->work.image);
    return now() - start;
}

static double try_link_down(void *context)
{
    session *s = context;
    const double start = now();
    image_download(&s->work.image);
    return now() - start;
}

/* ---- Rows ------------------------------------------------------------------------------------ */

/* Times ferry at the thread count in s->options, and checks the outcome. */
typedef double operation(session *s, double *first);

static void open_mirror(session *s)
{
    s->mirror = send(s);
    s->remote = copy_at(s, s->device, ferry_root(s->mirror),
                        ferry_mirror_footprint(s->mirror).device_bytes);
}

static double time_send(session *s, double *first)
{
    *first = try_send(s);
    const double seconds = median(s, try_send);
    open_mirror(s);
    check_sent(s, "ferry_send");
    return seconds;
}

static double time_push_values(session *s, double *first)
{
    open_mirror(s);
    digest_host(s, true);
    *first = try_push_values(s);
    const double seconds = median(s, try_push_values);
    check_sent(s, "ferry_push_values");
    return seconds;
}

static double time_pull(session *s, double *first)
{
    open_mirror(s);
    *first = try_pull(s);
    const double seconds = median(s, try_pull);
    check_pulled(s, "ferry_pull");
    return seconds;
}

/* A structure larger than the image has no hand-written copy, and its link time is scaled up. */
static bool fits_image(const session *s)
{
    return s->work.bytes <= s->work.image.capacity;
}

static double time_link(session *s, trial *direction)
{
    image *through = &s->work.image;
    through->used = through->capacity;
    return median(s, direction) * (double)s->work.bytes / (double)through->capacity;
}

static result time_ferry(session *s, const char *name, operation *timed, speed_target on_gpu)
{
    result row = {.name = s->which->name, .operation = name};
    row.target = on_gpu;
    if (!is_gpu(s->device))
        row.target = timed == time_send ? s->which->cpu_send : (speed_target){0};
    if (s->how->quick)
        row.target = (speed_target){0};
    row.target.of_link = on_gpu.of_link;

    s->options.threads = s->how->threads;
    row.ferry = timed(s, &row.first);
    if (timed == time_send)
        row.footprint = ferry_mirror_footprint(s->mirror);
    require_ok(ferry_release(s->mirror));
    row.pinned = raw_pinned_by_others(s->device); /* ferry keeps its buffers, so this is the peak */

    double first_on_one_thread;
    s->options.threads = 1;
    row.one_thread = timed(s, &first_on_one_thread);
    require_ok(ferry_release(s->mirror));

    row.link = time_link(s, timed == time_pull ? try_link_down : try_link_up);
    return row;
}

static void measure_send(session *s)
{
    result row = time_ferry(s, "send", time_send, s->which->send);
    for (size_t i = 0; i < MOST_SENDS && fits_image(s); i++) {
        const hand_send *hand = s->hand_send = &s->which->shape->sends[i];
        if (!hand->name || (hand->most_objects && s->work.objects > hand->most_objects))
            continue;
        row.by_hand[row.by_hand_count++] = (timing){hand->name, median(s, try_hand_send)};
        check_sent(s, hand->name);
    }
    report(&row);
}

/* One row for each way to copy back by hand. */
static void measure_pull(session *s)
{
    result row = time_ferry(s, "pull", time_pull, s->which->pull);
    const hand_pull *pulls = s->which->shape->pulls;
    if (!fits_image(s)) {
        report(&row);
        return;
    }
    for (size_t i = 0; i < MOST_PULLS && pulls[i].name; i++) {
        s->hand_pull = &pulls[i];
        s->work.image.used = 0;
        adopt_hand_copy(s, pulls[i].send(&s->work));
        row.by_hand[0] = (timing){pulls[i].name, median(s, try_hand_pull)};
        row.by_hand_count = 1;
        check_pulled(s, pulls[i].name);
        report(&row);
    }
}

void measure(const bench_case *which, const settings *how)
{
    session s = {.which = which, .how = how};
    /* Before the driver starts, so that it leaves no holes in the heap. */
    s.work = workload_build(which->shape, how->quick ? which->quick_size : which->size);
    digest_host(&s, false);

    s.device = raw_open(how->device);
    if (how->heading)
        report_heading(s.device, how->threads);
    image_create(&s.work.image, s.device,
                 s.work.bytes < LARGEST_IMAGE ? s.work.bytes : LARGEST_IMAGE);

    measure_send(&s);
    if (which->pulls)
        measure_pull(&s);
    if (which->pushes_values) {
        const result row = time_ferry(&s, "values", time_push_values, which->push_values);
        report(&row);
    }
    require_ok(ferry_close(s.device));
}
