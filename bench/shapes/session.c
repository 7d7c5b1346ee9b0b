#include "session.h"

#include "kernel.h"
#include "raw.h"

#include <ferry_opencl.h>

enum { SMALL_BYTES = 8 << 20 };

/* A small structure gets enough runs in less time. */
static double median_time(session *s, trial *run)
{
    if (s->work.bytes < SMALL_BYTES && !options.quick)
        return median_seconds(run, s, 0.015);
    return median(run, s);
}

/* ---- Checking -------------------------------------------------------------------------------- */

static copy copy_at(const session *s, const ferry_device *device, void *root, size_t reach)
{
    return (copy){device, root, reach, s->work.objects, s->shape->root_part, false};
}

static void digest_host(session *s, change first)
{
    const copy host = copy_at(s, NULL, s->work.root, SIZE_MAX);
    s->host_digest = digest(&host, first);
}

static void require_same(const session *s, const char *after)
{
    require(s->host_digest == s->remote_digest,
            phrase_of("%s: host and device differ after %s", options.running_case, after).text);
}

static void check_sent(session *s, const char *after)
{
    s->remote_digest = digest(&s->remote, CHANGE_NOTHING);
    require_same(s, after);
}

static void check_pulled(session *s, const char *after)
{
    digest_host(s, CHANGE_NOTHING);
    require_same(s, after);
}

session session_build(const shape *of, size_t objects)
{
    session s = {.shape = of, .send = of->send, .work = workload_build(of->build, objects)};
    digest_host(&s, CHANGE_NOTHING);
    return s;
}

void session_start(session *s, ferry_device *device)
{
    s->device = device;
    image_create(&s->work.image, device, s->work.bytes);
}

/* ---- ferry ----------------------------------------------------------------------------------- */

void send_mirror(session *s, int threads)
{
    s->options.threads = threads;
    s->mirror = require_sent(s->send(s->device, s->work.root, &s->options));
}

void check_mirror(session *s)
{
    s->remote = copy_at(s, s->device, require_made(ferry_on_device(s->mirror, s->work.root)),
                        ferry_mirror_footprint(s->mirror).device_bytes);
    s->remote.has_offsets = raw_is_opencl(s->device) &&
                            strstr(ferry_opencl_build_options(s->device), "FERRY_OFFSET_LINKS");
    check_sent(s, "ferry_send");
}

void open_mirror(session *s, int threads)
{
    send_mirror(s, threads);
    check_mirror(s);
}

void close_mirror(session *s)
{
    require_ok(ferry_release(s->mirror));
    s->mirror = NULL;
}

static double try_send(void *context)
{
    session *s = context;
    const double start = now();
    send_mirror(s, s->options.threads);
    close_mirror(s);
    return now() - start;
}

double time_send(session *s, int threads)
{
    s->options.threads = threads;
    return median_time(s, try_send);
}

static double try_push_values(void *context)
{
    session *s = context;
    const double start = now();
    require_ok(ferry_push_values(s->mirror));
    return now() - start;
}

double time_push_values(session *s)
{
    digest_host(s, CHANGE_VALUES);
    const double seconds = median_time(s, try_push_values);
    check_sent(s, "ferry_push_values");
    return seconds;
}

static double try_pull(void *context)
{
    session *s = context;
    s->remote_digest = digest(&s->remote, s->kernel);
    const double start = now();
    require_ok(ferry_pull(s->mirror));
    return now() - start;
}

double time_pull(session *s, change kernel)
{
    s->kernel = kernel;
    const double seconds = median_time(s, try_pull);
    check_pulled(s, "ferry_pull");
    return seconds;
}

/* ---- By hand --------------------------------------------------------------------------------- */

static void adopt_hand_copy(session *s, void *root)
{
    const image *in = &s->work.image;
    const bool in_image = (uintptr_t)root - (uintptr_t)in->remote < in->capacity;
    s->remote = copy_at(s, s->device, root, in_image ? in->capacity : SIZE_MAX);
}

void check_hand_send(session *s, void *root)
{
    adopt_hand_copy(s, root);
    check_sent(s, "a hand-written send");
}

static void add_in_order(by_hand *all, size_t place, timing way)
{
    for (; place && all->ways[place - 1].seconds > way.seconds; place--)
        all->ways[place] = all->ways[place - 1];
    all->ways[place] = way;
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

static bool can_run(const session *s, const hand_send *hand)
{
    return !hand->most_objects ||
           (s->work.objects <= hand->most_objects && !raw_is_opencl(s->device));
}

by_hand time_hand_sends(session *s)
{
    by_hand all = {0};
    for (size_t i = 0, count = 0; i < MOST_SENDS; i++) {
        const hand_send *hand = s->hand_send = &s->shape->sends[i];
        if (hand->name && can_run(s, hand)) {
            add_in_order(&all, count++, (timing){hand->name, median_time(s, try_hand_send)});
            check_sent(s, hand->name);
        }
    }
    return all;
}

static double try_hand_pull(void *context)
{
    session *s = context;
    s->remote_digest = digest(&s->remote, s->kernel);
    const double start = now();
    s->hand_pull->run(&s->work);
    return now() - start;
}

by_hand time_hand_pulls(session *s, change kernel)
{
    by_hand all = {0};
    s->kernel = kernel;
    for (size_t i = 0, count = 0; i < MOST_PULLS; i++) {
        const hand_pull *hand = s->hand_pull = &s->shape->pulls[i];
        if (hand->name && hand->after == kernel) {
            s->work.image.used = 0;
            adopt_hand_copy(s, hand->send(&s->work));
            add_in_order(&all, count++, (timing){hand->name, median_time(s, try_hand_pull)});
            check_pulled(s, hand->name);
        }
    }
    return all;
}

static double try_bus_up(void *through)
{
    const double start = now();
    image_upload(through);
    return now() - start;
}

static double try_bus_down(void *through)
{
    const double start = now();
    image_download(through);
    return now() - start;
}

double time_bus(session *s, bool up)
{
    s->work.image.used = s->work.image.capacity;
    return median_seconds(up ? try_bus_up : try_bus_down, &s->work.image, options.quick ? 0 : 0.01);
}
