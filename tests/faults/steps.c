#include "faults/steps.h"

#include "faults/loop.h"
#include "opencl/double.h"
#include "os/error.h"

#include <string.h>

enum { FILLING = 0x5A, FEW_BYTES = 64 };

static ferry_status right_if(bool condition)
{
    return condition ? FERRY_OK : FERRY_ERROR_AUDIT;
}

static ferry_status made(const void *thing)
{
    return thing ? FERRY_OK : ferry_last_status();
}

static size_t bulk_bytes(const program *p)
{
    return p->scene->bulk_count * sizeof(int);
}

static bool is_opencl(const program *p)
{
    return strncmp(p->rig->name, "opencl", strlen("opencl")) == 0;
}

/* ---- Devices --------------------------------------------------------------------------------- */

static ferry_status open_device(program *p)
{
    return made(p->device = p->rig->open());
}

/* A query that failed must not leave a device with other properties. */
static ferry_status check_device(program *p)
{
    FY_TRY(right_if(strcmp(ferry_device_model(p->device), p->rig->model) == 0));
    if (!is_opencl(p))
        return FERRY_OK;
    p->kernel = cl_double_kernel(ferry_opencl_context(p->device));
    const bool offsets = strstr(ferry_opencl_build_options(p->device), "OFFSET") != NULL;
    return right_if(offsets == (strcmp(p->rig->name, "opencl_offset") == 0));
}

static ferry_status trim(program *p)
{
    return ferry_trim(p->device);
}

static ferry_status close_other_device(program *p)
{
    return ferry_close(p->other_device);
}

static ferry_status close_device(program *p)
{
    return ferry_close(p->device);
}

/* ---- Mirrors --------------------------------------------------------------------------------- */

static ferry_status restamp(program *p)
{
    scene_stamp(p->scene, ++p->stamp);
    return FERRY_OK;
}

static ferry_status restamp_for_push(program *p)
{
    p->device_stamp = p->stamp + 1;
    return restamp(p);
}

static ferry_status halve(program *p)
{
    scene_set_right_half(p->scene, false);
    return restamp_for_push(p);
}

static ferry_status make_whole(program *p)
{
    scene_set_right_half(p->scene, true);
    return restamp_for_push(p);
}

static ferry_status send(program *p)
{
    return made(p->mirror = scene_send(p->device, p->scene));
}

static ferry_status push(program *p)
{
    return ferry_push(p->mirror);
}

static ferry_status push_values(program *p)
{
    return ferry_push_values(p->mirror);
}

static ferry_status pull(program *p)
{
    return ferry_pull_overwriting(p->mirror);
}

static ferry_status pull_guarded(program *p)
{
    return ferry_pull(p->mirror);
}

static ferry_status check_pulled(program *p)
{
    return right_if(scene_has_stamp(p->scene, p->device_stamp, p->scene->items->right != NULL));
}

static ferry_status check_pushed(program *p)
{
    restamp(p);
    FY_TRY(pull(p));
    return check_pulled(p);
}

static ferry_status run_kernel(program *p)
{
    restamp(p);
    return scene_relink_on_device(p->scene, p->mirror);
}

static ferry_status check_relinked(program *p)
{
    FY_TRY(check_pulled(p));
    return right_if(scene_is_relinked(p->scene));
}

static ferry_status on_ranges(program *p,
                              ferry_status (*move)(ferry_mirror *, const void *, size_t))
{
    FY_TRY(move(p->mirror, p->scene->items, p->scene->item_count * sizeof(struct item)));
    return move(p->mirror, p->scene->bulk, bulk_bytes(p));
}

/* After a failed range, as after any failed push, the mirror needs a whole one. */
static ferry_status push_ranges(program *p)
{
    const ferry_status status = on_ranges(p, ferry_push_range);
    return status == FERRY_ERROR_NEEDS_PUSH ? push(p) : status;
}

static ferry_status pull_ranges(program *p)
{
    return on_ranges(p, ferry_pull_range);
}

static ferry_status set_arguments(program *p)
{
    return p->kernel ? ferry_opencl_set_mirror(p->kernel, 0, p->mirror) : FERRY_OK;
}

static ferry_status release(program *p)
{
    FY_TRY(ferry_release(p->loop));
    p->loop = NULL;
    return ferry_release(p->mirror);
}

/* ---- Blocks ---------------------------------------------------------------------------------- */

static ferry_status allocate(program *p)
{
    return made(p->block = ferry_alloc(p->device, int, p->scene->bulk_count));
}

static ferry_status allocate_other(program *p)
{
    return made(p->other_block = ferry_alloc(p->device, int, 2 * p->scene->bulk_count));
}

static ferry_status allocate_pinned(program *p)
{
    return made(p->pinned = ferry_alloc_pinned(p->device, int, p->scene->bulk_count));
}

static ferry_status copy_up(program *p)
{
    return ferry_copy(p->block, p->scene->bulk, bulk_bytes(p));
}

static ferry_status copy_within(program *p)
{
    return ferry_copy(p->other_block, p->block, bulk_bytes(p));
}

static ferry_status copy_to_pinned(program *p)
{
    return ferry_copy(p->pinned, p->other_block, bulk_bytes(p));
}

static ferry_status check_copied(program *p)
{
    return right_if(memcmp(p->pinned, p->scene->bulk, bulk_bytes(p)) == 0);
}

static ferry_status copy_down(program *p)
{
    return ferry_copy(p->scene->bulk, p->block, bulk_bytes(p));
}

static ferry_status allocate_elsewhere(program *p)
{
    FY_TRY(made(p->other_device = ferry_open("cpu")));
    return made(p->far_block = ferry_alloc(p->other_device, int, p->scene->bulk_count));
}

static ferry_status copy_elsewhere(program *p)
{
    return ferry_copy(p->far_block, p->block, bulk_bytes(p));
}

static ferry_status check_copied_elsewhere(program *p)
{
    return right_if(memcmp(p->far_block, p->scene->bulk, bulk_bytes(p)) == 0);
}

static ferry_status fill(program *p)
{
    return ferry_fill(p->block, FILLING, FEW_BYTES);
}

static ferry_status read_filling(const void *block)
{
    static char seen[FEW_BYTES];
    memset(seen, 0, sizeof seen);
    FY_TRY(ferry_copy(seen, block, sizeof seen));
    return right_if(seen[0] == FILLING && seen[FEW_BYTES - 1] == FILLING);
}

static ferry_status copy_a_little_down(program *p)
{
    return read_filling(p->block);
}

/* With no device at either end, ferry opens one of its own. */
static ferry_status use_foreign_block(program *p)
{
    (void)p;
    if (!rig_foreign_block())
        return FERRY_OK;
    FY_TRY(ferry_fill(rig_foreign_block(), FILLING, RIG_FOREIGN_BYTES));
    return read_filling(rig_foreign_block());
}

static ferry_status free_blocks(program *p)
{
    FY_TRY(ferry_free(p->block));
    FY_TRY(ferry_free(p->other_block));
    FY_TRY(ferry_free(p->pinned));
    FY_TRY(ferry_free(p->far_block));
    p->block = p->other_block = p->pinned = p->far_block = NULL;
    return FERRY_OK;
}

static ferry_status check_nothing_is_live(program *p)
{
    if (p->kernel)
        clReleaseKernel(p->kernel);
    return right_if(!p->device || ferry_list_live(p->device, NULL, 0) == 0);
}

const step working_steps[] = {
    {"open", NULL, open_device, check_device},
    {"send", halve, send, check_pushed},
    {"push", make_whole, push, check_pushed},
    {"push_values", restamp_for_push, push_values, check_pushed},
    {"push_range", restamp_for_push, push_ranges, check_pushed},
    {"pull_range", restamp, pull_ranges, check_pulled},
    {"set_mirror", NULL, set_arguments, NULL},
    {"pull", run_kernel, pull, check_relinked},
    {"guarded pull", NULL, pull_guarded, check_relinked},
    {"send with directions", NULL, loop_send, NULL},
    {"push to a new block", loop_grow, loop_push, loop_check_kept},
    {"push within the block", loop_shrink, loop_push, loop_check_kept},
    {"push_values beside results", loop_shrink, loop_push_values, loop_check_kept},
    {"pull_changes", NULL, loop_pull_changes, loop_check_pulled},
    {"alloc", NULL, allocate, NULL},
    {"alloc", NULL, allocate_other, NULL},
    {"alloc_pinned", NULL, allocate_pinned, NULL},
    {"copy up", NULL, copy_up, NULL},
    {"copy within", NULL, copy_within, NULL},
    {"copy to pinned", NULL, copy_to_pinned, check_copied},
    {"copy down", restamp, copy_down, check_copied},
    {"copy between devices", allocate_elsewhere, copy_elsewhere, check_copied_elsewhere},
    {"fill", NULL, fill, NULL},
    {"small copy", NULL, copy_a_little_down, NULL},
    {"foreign memory", NULL, use_foreign_block, NULL},
    {"free", NULL, free_blocks, NULL},
    {"trim", NULL, trim, NULL},
    {0},
};

const step closing_steps[] = {
    {"free", NULL, free_blocks, NULL},
    {"release", NULL, release, check_nothing_is_live},
    {"close", NULL, close_other_device, NULL},
    {"close", NULL, close_device, NULL},
    {0},
};
