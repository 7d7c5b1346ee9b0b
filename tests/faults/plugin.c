/* A plug-in that uses ferry, with helper threads, and leaves nothing open. */
#include "faults/scene.h"
#include "support/test.h"

__attribute__((visibility("default"))) bool plugin_run(void);

bool plugin_run(void)
{
    struct scene *scene = scene_make(LARGE);
    ferry_device *device = ferry_open("cpu");
    ferry_mirror *mirror = scene_send(device, scene);
    REQUIRE(mirror);
    scene_stamp(scene, 1);
    REQUIRE(ferry_pull_overwriting(mirror) == FERRY_OK && scene_has_stamp(scene, 0, true));
    return ferry_release(mirror) == FERRY_OK && ferry_close(device) == FERRY_OK;
}
