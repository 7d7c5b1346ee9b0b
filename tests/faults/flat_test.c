/* Rounds of send, pull and release leave memory flat.
 *
 * usage: faults_flat_test RIG [ROUNDS] */
#include "faults/ledger.h"
#include "faults/rig.h"
#include "faults/scene.h"
#include "support/test.h"

#include <stdlib.h>

/* A pool that delays reuse has been round its cache several times by then. */
enum { WARMING_ROUNDS = 100, USUAL_ROUNDS = 1000 };

enum { SKIPPED = 77 };

typedef struct holdings {
    ledger host;
    size_t device_bytes, driver_objects;
} holdings;

static holdings show_holdings(const rig *chosen, ferry_device *device, const char *when)
{
    const holdings now = {ledger_read(), ferry_device_usage(device, FERRY_MEMORY_DEVICE).held_bytes,
                          rig_count(chosen).objects};
    printf("%s: %zu bytes in %zu heap blocks, %zu mapped, %zu on the device, %zu objects of a "
           "double; %zu KiB resident\n",
           when, now.host.heap_bytes, now.host.blocks, now.host.mapped_bytes, now.device_bytes,
           now.driver_objects, host_resident_bytes() / KIB);
    return now;
}

static bool go_round(ferry_device *device, struct scene *scene, size_t rounds)
{
    for (size_t round = 0; round < rounds; round++) {
        ferry_mirror *mirror = scene_send(device, scene);
        REQUIRE(mirror);
        scene->items->value = -1;
        REQUIRE(ferry_pull_overwriting(mirror) == FERRY_OK && scene->items->value == 0);
        REQUIRE(ferry_release(mirror) == FERRY_OK);
    }
    return true;
}

static bool stays_flat(const rig *chosen, ferry_device *device, size_t rounds)
{
    struct scene *scene = scene_make(SMALL);
    REQUIRE(device && go_round(device, scene, WARMING_ROUNDS));
    const holdings before = show_holdings(chosen, device, "start");
    REQUIRE(go_round(device, scene, rounds));
    const holdings after = show_holdings(chosen, device, "end");
    REQUIRE(before.host.blocks > 0 && memcmp(&before, &after, sizeof before) == 0);
    return ferry_close(device) == FERRY_OK;
}

int main(int argc, char **argv)
{
    const rig *chosen = argc > 1 ? rig_find(argv[1]) : NULL;
    if (!chosen)
        return EXIT_FAILURE;
    host_set_variable("FERRY_THREADS", "1"); /* or what a walk takes would depend on timing */
    rig_start(chosen);
    ferry_device *device = chosen->open();
    if (!device && ferry_last_status() == FERRY_ERROR_NO_DRIVER && !chosen->driver)
        return SKIPPED;
    const bool flat =
        stays_flat(chosen, device, argc > 2 ? strtoul(argv[2], NULL, 10) : USUAL_ROUNDS);
    rig_stop(chosen);
    return !flat;
}
