#include "random/trial.h"

#include "random/image.h"
#include "support/test.h"

#include <inttypes.h>

enum { RANGES = 12 };

/* The one trial under way. It outlives a failed test, which can then say what failed. */
static struct trial {
    size_t least_objects;
    setting setting;
    const char *stage;
    graph graph;
    model model;
    image image;
    ferry_mirror *mirror;
    dice rolls;
    uint64_t digest;
} trial;

/* Gives the arena the model's bytes, and poisons those that ferry must not touch. */
static void hand_over(const char *stage)
{
    trial.stage = stage;
    memcpy(trial.graph.arena, trial.model.host, trial.graph.size);
    host_poison(trial.graph.arena, trial.graph.size);
    for (size_t i = 0; i < trial.model.run_count; i++) {
        const range bytes = trial.model.runs[i].bytes;
        host_unpoison(trial.graph.arena + bytes.begin, bytes.end - bytes.begin);
    }
}

static void check_host(void)
{
    host_unpoison(trial.graph.arena, trial.graph.size);
    if (memcmp(trial.graph.arena, trial.model.host, trial.graph.size) == 0)
        return;
    size_t at = 0;
    while (trial.graph.arena[at] == trial.model.host[at])
        at++;
    fail_msg("the host differs at offset %zu of the arena, of role %d", at, trial.model.roles[at]);
}

static void check_both_sides(void)
{
    check_host();
    trial.digest = dice_mix(trial.digest + image_check(&trial.image));
}

/* Wires the graph afresh, and sends or pushes it. */
static void walk(const char *stage, uint64_t shape_seed)
{
    image_destroy(&trial.image);
    model_destroy(&trial.model);
    graph_wire(&trial.graph, shape_seed, dice_roll(&trial.rolls));
    trial.model = model_create(&trial.graph, shape_seed);
    hand_over(stage);
    assert_true(trial.model.object_count >= trial.least_objects);
    if (trial.mirror) {
        assert_ok(ferry_push(trial.mirror));
    } else {
        const block *roots = trial.graph.blocks;
        trial.mirror = shape_send(test_device(), roots->shape, trial.graph.arena, roots->count,
                                  trial.setting.threads);
        assert_ok(trial.mirror ? FERRY_OK : ferry_last_status());
    }
    trial.image = image_create(&trial.model, trial.mirror);
    check_both_sides();
}

static void push_the_same_shape(uint64_t shape_seed)
{
    const image before = trial.image;
    walk("push of the same shape", shape_seed);
    assert_ptr_equal(trial.image.base, before.base);
    assert_int_equal(trial.image.layout, before.layout);
}

static void edit_device(void)
{
    model *of = &trial.model;
    model_edit_values(of, &trial.rolls, of->device);
    model_edit_links(of, &trial.rolls, of->device, model_everything(of));
    image_store(&trial.image);
}

static void pull(const char *stage, ferry_status (*call)(ferry_mirror *mirror))
{
    hand_over(stage);
    assert_ok(call(trial.mirror));
    model_pull(&trial.model, model_everything(&trial.model));
    check_host();
}

/* The arena still holds the host's bytes as the last transfer left them. */
static void pull_over_edits(void)
{
    model *of = &trial.model;
    model_edit_values(of, &trial.rolls, of->host);
    bool would_lose = false;
    for (size_t at = 0; at < of->graph->size; at++)
        would_lose |= of->roles[at] == VALUE && of->host[at] != trial.graph.arena[at] &&
                      of->host[at] != of->device[at];
    if (would_lose) {
        hand_over("refused pull");
        assert_status(ferry_pull(trial.mirror), FERRY_ERROR_HOST_CHANGED);
        check_host();
    }
    pull("pull_overwriting", ferry_pull_overwriting);
}

static void push_values(void)
{
    model_edit_values(&trial.model, &trial.rolls, trial.model.host);
    hand_over("push_values");
    assert_ok(ferry_push_values(trial.mirror));
    model_push(&trial.model, model_everything(&trial.model));
    check_both_sides();
}

static void push_ranges(void)
{
    range ranges[RANGES];
    model_edit_values(&trial.model, &trial.rolls, trial.model.host);
    for (size_t i = 0; i < RANGES; i++) {
        ranges[i] = model_choose_range(&trial.model, &trial.rolls);
        model_edit_links(&trial.model, &trial.rolls, trial.model.host, ranges[i]);
    }
    hand_over("push_range");
    for (const range *bytes = ranges; bytes < ranges + RANGES; bytes++) {
        assert_ok(ferry_push_range(trial.mirror, trial.graph.arena + bytes->begin,
                                   bytes->end - bytes->begin));
        model_push(&trial.model, *bytes);
    }
    check_both_sides();
}

static void pull_ranges(void)
{
    hand_over("pull_range");
    for (size_t i = 0; i < RANGES; i++) {
        const range bytes = model_choose_range(&trial.model, &trial.rolls);
        assert_ok(ferry_pull_range(trial.mirror, trial.graph.arena + bytes.begin,
                                   bytes.end - bytes.begin));
        model_pull(&trial.model, bytes);
    }
    check_host();
}

/* Returns a digest of every image on the way. */
static uint64_t try_setting(setting with)
{
    const uint64_t seed = trial.graph.plan.seed;
    trial.setting = with;
    trial.rolls = (dice){seed};
    trial.digest = 0;
    host_set_variable("FERRY_SIMD", with.simd);

    walk("send", seed + 1);
    push_the_same_shape(seed + 1);
    edit_device();
    pull("pull", ferry_pull);
    edit_device();
    pull_over_edits();
    push_values();
    push_ranges();
    pull("pull after pushing ranges", ferry_pull_overwriting);
    edit_device();
    pull_ranges();
    pull("pull after pulling ranges", ferry_pull);
    walk("push of a new shape", seed + 2);
    pull("pull with nothing changed", ferry_pull);

    assert_ok(ferry_release(trial.mirror));
    trial.mirror = NULL;
    return trial.digest;
}

void trial_forget(void)
{
    image_destroy(&trial.image);
    model_destroy(&trial.model);
    if (trial.graph.arena) {
        host_unpoison(trial.graph.arena, trial.graph.size);
        graph_destroy(&trial.graph);
    }
    assert_ok(ferry_release(trial.mirror));
    trial = (struct trial){0};
}

void trial_run(graph_plan plan, size_t least_objects, const setting *settings, size_t setting_count)
{
    trial.least_objects = least_objects;
    trial.graph = graph_create(plan);
    const uint64_t digest = try_setting(settings[0]);
    for (size_t i = 1; i < setting_count; i++)
        if (try_setting(settings[i]) != digest)
            fail_msg("the images differ from those of %d thread", settings[0].threads);
    trial_forget();
}

void trial_explain(void)
{
    const graph_plan *plan = &trial.graph.plan;
    if (trial.stage)
        (void)fprintf(stderr,
                      "seed %" PRIu64
                      ", %zu blocks, features %u, family %d, spacing %d, wiring %d, "
                      "%d threads, FERRY_SIMD %s: %s\n",
                      plan->seed, plan->blocks, plan->features, (int)plan->family,
                      (int)plan->spacing, (int)plan->wiring, trial.setting.threads,
                      trial.setting.simd ? trial.setting.simd : "unset", trial.stage);
}
