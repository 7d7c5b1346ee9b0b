#include "mirror/results.h"

#include "mirror/trace/site.h"
#include "mirror/transfer/leave.h"

typedef struct roll_call {
    const fy_image *image;
    uint64_t *is_named; /* a bit for each of the map's results */
    size_t missing;
} roll_call;

static void tick_off(roll_call *job, uintptr_t address)
{
    const fy_notes results = job->image->moving.map.results;
    size_t at = fy_count_up_to(results.items, results.count, sizeof(fy_note), address);
    while (at-- > 0 && results.items[at].address == address) {
        job->missing -= !fy_bit(job->is_named, at);
        fy_set_bit_shared(job->is_named, at);
    }
}

/* Runs the descriptions of the roots and of what they include, and follows no link. */
static fy_verdict see_root(void *context, fy_line *line)
{
    roll_call *job = context;
    if (line->block == FERRY_SITE_RESULT)
        tick_off(job, line->target ? line->target : line->slot);
    if (job->missing == 0)
        return FY_END_BODY;
    if (line->block != FY_NO_BLOCK || (line->slot && !line->site->holds_pointers))
        return FY_SKIP;
    const fy_verdict verdict = fy_keep_within(job->image, NULL, line);
    return line->slot && verdict == FY_ONLY_FOLLOW ? FY_SKIP : verdict;
}

static ferry_status count_missing(const ferry_mirror *mirror, size_t *missing)
{
    const size_t count = mirror->image.moving.map.results.count;
    const size_t size = fy_units(count, 64) * sizeof(uint64_t);
    fy_arena arena = {0};
    roll_call job = {&mirror->image, fy_arena_take(&arena, 1, size), count};
    if (!job.is_named)
        return FERRY_ERROR_HOST_MEMORY;
    memset(job.is_named, 0, size);
    const ferry_status status =
        fy_watch(&mirror->roots, 1, (fy_watcher){see_root, .context = &job});
    fy_arena_free(&arena);
    *missing = job.missing;
    return status;
}

/* In the usual time step the root names every result, and no longer walk is needed. */
ferry_status fy_drop_unlinked_results(ferry_mirror *mirror)
{
    size_t missing = 0;
    bool any_left = false;
    if (mirror->must_check_results && mirror->image.moving.map.results.count > 0)
        FY_TRY(count_missing(mirror, &missing));
    if (missing > 0)
        FY_TRY(fy_let_leave_late(&mirror->image, &mirror->roots, FY_IF_ALL_ELSE_IS_UNCHANGED,
                                 FY_NO_FAULT, &any_left));
    mirror->must_check_results = false;
    return FERRY_OK;
}
