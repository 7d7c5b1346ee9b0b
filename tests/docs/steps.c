/* The manual's code for time steps, and for several GPUs. */
#include "recipe.h"

#include "cookbook.several-gpus.inc"
#include "cookbook.time-loop.inc"
#include "steps.time-steps.inc"

#include "steps.pulling-only-what-changed.inc"
#include "steps.resident-memory.inc"

enum { STEPS = 3, GPUS = 2, TABLE = 10000 };

static float score_total;

static void read_samples(struct model *m)
{
    m->count = (size_t)m->step + 1;
    for (size_t i = 0; i < m->count; i++)
        m->samples[i] = 1;
}

KERNEL(score, struct model, m, first)
{
    for (size_t i = first; i < m->count; i++)
        m->scores[i] = m->samples[i] * m->weights[m->step];
}

static void launch_scoring(ferry_device *device, void *root)
{
    LAUNCH(device, score, root, 1);
}

static void write_scores(const struct model *m)
{
    for (size_t i = 0; i < m->count; i++)
        score_total += m->scores[i];
}

static void run_time_loop(ferry_device *device)
{
    static float weights[STEPS] = {1, 10, 100}, samples[STEPS], scores[STEPS];
    static struct model model = {0, STEPS, 0, weights, samples, scores};
    require_ok(run_steps(device, &model, STEPS));
    EXPECT(score_total == 321);
}

/* They are two handles of one card. */
static ferry_device *gpu_handles[GPUS];

KERNEL(raise_share, struct field, f, thread)
{
    for (size_t i = f->first + thread; i < f->end; i++)
        f->cells[i] += (float)f->end;
}

static void launch_share(size_t gpu, void *root)
{
    LAUNCH(gpu_handles[gpu], raise_share, root, 1);
}

static void merge_shares(ferry_device *device)
{
    static float cells[] = {10, 20, 30};
    static struct field field = {0, 0, 3, cells};
    gpu_handles[0] = device;
    gpu_handles[1] = (ferry_device *)require_made(ferry_open(ferry_device_name(device)));
    require_ok(share_out(gpu_handles, GPUS, &field));
    EXPECT(cells[0] == 11 && cells[1] == 23 && cells[2] == 33);
    require_ok(ferry_close(gpu_handles[1]));
}

KERNEL(answer, struct run, r, i)
{
    r->cache[i] += r->queries[i];
    r->state[i]++;
    r->answers[i] = r->cache[i] * r->table[r->step];
}

static void use_each_direction(ferry_device *device)
{
    static float table[TABLE] = {2, 3}, queries[] = {5}, answers[1], state[1], saved[1];
    static struct run run = {0, TABLE, 1, table, queries, answers, NULL, state};
    ferry_mirror *mirror = require_sent(send_tracked(device, &run));
    for (run.step = 0; run.step < 2; run.step++) {
        require_ok(ferry_push(mirror));
        EXPECT(ferry_mirror_footprint(mirror).moved_bytes < sizeof table);
        LAUNCH(device, answer, ferry_root(mirror), 1);
        require_ok(ferry_pull_changes(mirror));
    }
    require_ok(save_cache(mirror, &run, saved));
    EXPECT(answers[0] == 30 && state[0] == 2 && saved[0] == 10);
    require_ok(ferry_release(mirror));
}

int main(void)
{
    ferry_device *device = open_example_device();
    run_time_loop(device);
    merge_shares(device);
    use_each_direction(device);
    require_ok(ferry_close(device));
    return 0;
}
