/* A child forked while other threads are inside ferry can go on using the cpu device. */
#include "faults/scene.h"
#include "support/test.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { FORKS = 60, BUSY_THREADS = 3 };

static ferry_device *device;
static struct scene *scene;
static ferry_mirror *inherited;
static atomic_int arrivals;
static atomic_bool finished;

/* Takes each lock that a call on the cpu device can take. */
static bool use_everything(ferry_device *used)
{
    ferry_device *own = ferry_open("cpu");
    char *block = ferry_alloc(used, char, 100);
    char *pinned = ferry_alloc_pinned(used, char, 100);
    REQUIRE(own && block && pinned && ferry_copy(block, pinned, 100) == FERRY_OK);
    for (int i = 0; i < 20; i++) {
        REQUIRE(ferry_list_live(used, NULL, 0) >= 2);
        REQUIRE(ferry_where(&device).kind == FERRY_MEMORY_HOST);
    }
    REQUIRE(ferry_free(block) == FERRY_OK && ferry_free(pinned) == FERRY_OK);
    REQUIRE(ferry_trim(used) == FERRY_OK);
    return ferry_close(own) == FERRY_OK;
}

static bool sends(void)
{
    ferry_mirror *mirror = scene_send(device, scene);
    return mirror && ferry_release(mirror) == FERRY_OK;
}

static bool child_works(void *unused)
{
    (void)unused;
    scene_stamp(scene, 1);
    REQUIRE(ferry_pull_overwriting(inherited) == FERRY_OK && scene_has_stamp(scene, 0, true));
    REQUIRE(ferry_push(inherited) == FERRY_OK && ferry_release(inherited) == FERRY_OK);
    return sends() && use_everything(device);
}

/* The first thread to arrive forks, and the second has helpers at work. */
static bool take_part(void *unused)
{
    (void)unused;
    const int arrival = arrivals++;
    bool held = true;
    if (arrival == 0) {
        for (int i = 0; i < FORKS && held; i++)
            held = host_holds_in_child(child_works, NULL);
        finished = true;
    }
    while (held && !finished)
        held = arrival == 1 ? sends() : use_everything(device);
    return held;
}

static bool survives_forks(void)
{
    host_set_variable("FERRY_THREADS", "2");
    scene = scene_make(LARGE);
    REQUIRE((device = ferry_open("cpu")) && (inherited = scene_send(device, scene)));
    REQUIRE(host_holds_on_some_threads(1 + BUSY_THREADS, take_part, NULL));
    REQUIRE(ferry_pull_overwriting(inherited) == FERRY_OK && scene_has_stamp(scene, 0, true));
    return ferry_release(inherited) == FERRY_OK && ferry_close(device) == FERRY_OK;
}

int main(void)
{
    return !survives_forks();
}
