#include "faults/loop.h"

#include "os/error.h"

enum { LENGTH = 2000, LARGEST_BATCH = 40000 };

static int weights[LENGTH], biases[LENGTH], answers[LENGTH], batch[LARGEST_BATCH];

static struct loop {
    int step, total;
    int *weights, *biases, *answers, *batch, *cache;
    size_t batch_count;
} loop;

FERRY_TYPE(loop, struct loop, l)
{
    FERRY_CONSTANT
    {
        FERRY_ARRAY(l->weights, LENGTH);
        FERRY_ARRAY(l->biases, 1 + l->batch_count / LENGTH);
    }
    FERRY_INPUT
    {
        FERRY_VALUE(l->step);
    }
    FERRY_RESULT
    {
        FERRY_VALUE(l->total);
        FERRY_ARRAY(l->answers, LENGTH);
    }
    FERRY_RESIDENT(l->cache, LENGTH);
    FERRY_ARRAY(l->batch, l->batch_count);
}

ferry_status loop_send(program *p)
{
    loop = (struct loop){0, 0, weights, biases, answers, batch, NULL, 1};
    weights[0] = -1;
    p->loop = ferry_send_with(p->device, &loop, loop, 1, &(ferry_send_options){.track_changes = 1});
    return p->loop ? FERRY_OK : ferry_last_status();
}

enum { PLACES = 3 };

static void *kept_place(const program *p, size_t which)
{
    return which == 0 ? ferry_on_device(p->loop, &loop.total)
                      : ferry_target(p->loop, which == 1 ? &loop.answers : &loop.cache);
}

static ferry_status run_kernel_and_resize(const program *p, size_t batch_count)
{
    loop.step++;
    loop.batch_count = batch_count;
    for (size_t i = 0; i < PLACES; i++)
        FY_TRY(ferry_copy(kept_place(p, i), &loop.step, sizeof loop.step));
    return FERRY_OK;
}

ferry_status loop_grow(program *p)
{
    return run_kernel_and_resize(p, LARGEST_BATCH);
}

ferry_status loop_shrink(program *p)
{
    return run_kernel_and_resize(p, LARGEST_BATCH / 2);
}

ferry_status loop_push(program *p)
{
    return ferry_push(p->loop);
}

ferry_status loop_push_values(program *p)
{
    return ferry_push_values(p->loop);
}

ferry_status loop_pull_changes(program *p)
{
    return ferry_pull_changes(p->loop);
}

static ferry_status require_int(const void *place, int wanted)
{
    static int seen;
    FY_TRY(ferry_copy(&seen, place, sizeof seen));
    return seen == wanted ? FERRY_OK : FERRY_ERROR_AUDIT;
}

ferry_status loop_check_kept(program *p)
{
    for (size_t i = 0; i < PLACES; i++)
        FY_TRY(require_int(kept_place(p, i), loop.step));
    return require_int(ferry_target(p->loop, &loop.weights), weights[0]);
}

ferry_status loop_check_pulled(program *p)
{
    (void)p;
    return loop.total == loop.step && answers[0] == loop.step ? FERRY_OK : FERRY_ERROR_AUDIT;
}
