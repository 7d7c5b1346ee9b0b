/* Calls on the mirror of a scattered tree. Between runs one node changes, and is checked. */
#include "calls.h"
#include "workload.h"

enum { PROBES = 4096 };

struct node {
    struct node *children[2];
    uint64_t value, spare;
};

FERRY_TYPE(node, struct node, node)
{
    FERRY_ONE(node->children[0], node);
    FERRY_ONE(node->children[1], node);
}

static ferry_device *device;
static void **nodes, **by_address;
static size_t count;
static ferry_mirror *mirror;
static struct {
    struct node *host, *remote;
} probes[PROBES];

static ferry_mirror *send(void)
{
    struct node *root = nodes[0];
    return ferry_send(device, root, node);
}

static ferry_mirror *send_on_one_thread(void)
{
    struct node *root = nodes[0];
    return ferry_send_with(device, root, node, 1, &(ferry_send_options){.threads = 1});
}

static void set_up(ferry_device *on, size_t size)
{
    device = on;
    count = size;
    by_address = new_objects(count, sizeof(struct node), new_object);
    nodes = memcpy(require_memory(calloc(count, sizeof *nodes)), by_address, count * sizeof *nodes);
    shuffle(nodes, count);
    for (size_t i = 0; i < count; i++)
        *(struct node *)nodes[i] = (struct node){{2 * i + 1 < count ? nodes[2 * i + 1] : NULL,
                                                  2 * i + 2 < count ? nodes[2 * i + 2] : NULL},
                                                 i,
                                                 0};
    mirror = require_sent(send());
    for (size_t i = 0; i < PROBES; i++) {
        probes[i].host = nodes[i ? random_place(count) : 0];
        probes[i].remote = require_made(ferry_on_device(mirror, probes[i].host));
    }
}

/* Freeing nodes in this order would take longer than all the rows, so they go by address. */
static void tear_down(void)
{
    require_ok(ferry_release(mirror));
    for (size_t i = 0; i < count; i++)
        free(by_address[i]);
    free(by_address);
    free(nodes);
}

static struct node *some_node(void)
{
    return nodes[random_place(count)];
}

static void require_sent_value(const ferry_mirror *in, const struct node *node)
{
    uint64_t value;
    require_ok(ferry_copy(&value, ferry_on_device(in, &node->value), sizeof value));
    require(value == node->value, "a value did not reach the device");
}

/* ---- Transfers ------------------------------------------------------------------------------- */

static double time_sending(ferry_mirror *(*how)(void))
{
    TIME(seconds, ferry_mirror *another = require_sent(how()));
    require_sent_value(another, some_node());
    require_ok(ferry_release(another));
    return seconds;
}

static double time_send(void)
{
    return time_sending(send);
}

static double time_send_with(void)
{
    return time_sending(send_on_one_thread);
}

static double time_release(void)
{
    ferry_mirror *another = require_sent(send());
    TIME(seconds, require_ok(ferry_release(another)));
    return seconds;
}

/* `whole` moves the mirror. With none, just the node moves. */
static double time_pushing(ferry_status (*whole)(ferry_mirror *mirror))
{
    struct node *node = some_node();
    node->value++;
    TIME(seconds, require_ok(whole ? whole(mirror) : ferry_push_range(mirror, node, sizeof *node)));
    require_sent_value(mirror, node);
    return seconds;
}

static double time_pulling(ferry_status (*whole)(ferry_mirror *mirror))
{
    struct node *node = some_node();
    const uint64_t value = node->value + 1;
    require_ok(ferry_copy(ferry_on_device(mirror, &node->value), &value, sizeof value));
    TIME(seconds, require_ok(whole ? whole(mirror) : ferry_pull_range(mirror, node, sizeof *node)));
    require(node->value == value, "a value did not come back");
    return seconds;
}

static double time_push(void)
{
    return time_pushing(ferry_push);
}

static double time_push_values(void)
{
    return time_pushing(ferry_push_values);
}

static double time_push_range(void)
{
    return time_pushing(NULL);
}

static double time_pull(void)
{
    return time_pulling(ferry_pull);
}

static double time_pull_range(void)
{
    return time_pulling(NULL);
}

/* ---- Questions ------------------------------------------------------------------------------- */

static void root(void)
{
    require(ferry_root(mirror) == probes[0].remote, "the root has moved");
}

static void on_device(void)
{
    const size_t i = random_place(PROBES);
    require(ferry_on_device(mirror, probes[i].host) == probes[i].remote, "a node has moved");
}

static void on_host(void)
{
    const size_t i = random_place(PROBES);
    require(ferry_on_host(mirror, probes[i].remote) == probes[i].host,
            "ferry_on_host found another node");
}

static void footprint(void)
{
    require(ferry_mirror_footprint(mirror).device_bytes >= count * sizeof(struct node),
            "the footprint is too small");
}

static void set_mirror(void)
{
    require_ok(ferry_opencl_set_mirror(argument_taker, 0, mirror));
}

static const call calls[] = {
    {"root", .each = root},
    {"on_device", .each = on_device},
    {"on_host", .each = on_host},
    {"mirror_footprint", .each = footprint},
    {"opencl_set_mirror", .each = set_mirror, .only_on = "kernel"},
    {"send", .timed = time_send},
    {"send_with, one thread", .timed = time_send_with},
    {"release", .timed = time_release},
    {"push", .timed = time_push},
    {"push_values", .timed = time_push_values},
    {"pull, one node changed", .timed = time_pull},
    {"push_range, one node", .timed = time_push_range},
    {"pull_range, one node", .timed = time_pull_range},
    {0},
};

const call_group mirror_calls = {500000, set_up, tear_down, calls};
