#include "mirror/walk.h"

#include "mirror/constants.h"
#include "mirror/diagnose/audit.h"
#include "mirror/diagnose/explain.h"
#include "mirror/diagnose/promises.h"
#include "mirror/loops/choose.h"
#include "mirror/map/build.h"
#include "mirror/map/overlap.h"

#include <stdlib.h>

typedef struct walking {
    fy_walk *walk;
    const ferry_mirror *mirror;
    fy_trace_options trace;
    fy_build_options build;
    fy_fault fault;
} walking;

static bool are_the_same(fy_notes a, fy_notes b)
{
    return a.count > 0 && a.count == b.count &&
           memcmp(a.items, b.items, a.count * sizeof *a.items) == 0;
}

static ferry_status trace_to_constants(fy_constants *constants, fy_marks *marks,
                                       const ferry_mirror *mirror, fy_trace_options options)
{
    FY_TRY(fy_marks_init(marks));
    FY_TRY(fy_trace(marks, &mirror->roots, options));
    return fy_list_constants(constants, marks);
}

static ferry_status trace_and_map_constants(walking *job, fy_marks *marks, fy_constants constants)
{
    fy_layer *layer = job->walk->image.constant = calloc(1, sizeof *layer);
    FY_TRY(fy_marks_init(marks));
    if (!layer)
        return fy_fail_memory(sizeof *layer, "side tables");
    const ferry_status status =
        fy_mark_constants(marks, &job->mirror->roots, constants, FY_TWO_WAY, job->trace);
    /* A link back to the root meets its blocks again. A true fault recurs in the second walk. */
    if (status == FERRY_ERROR_DESCRIPTION) {
        job->fault.kind = FY_ENTANGLED;
        return FERRY_OK;
    }
    FY_TRY(status);
    return fy_build_map(&layer->map, marks, job->build, &job->fault);
}

__attribute__((noinline)) static ferry_status map_constants(walking *job, fy_constants constants)
{
    fy_marks marks;
    const ferry_status status = trace_and_map_constants(job, &marks, constants);
    job->walk->bytes += marks.arena.size;
    fy_marks_free(&marks);
    return status;
}

static ferry_status keep_constants(fy_walk *walk, fy_notes constants)
{
    const size_t size = constants.count * sizeof *constants.items;
    walk->constants = (fy_notes){size ? fy_map_take(&walk->image.moving.map, size, false) : NULL,
                                 constants.count};
    if (!walk->constants.items)
        return size ? FERRY_ERROR_HOST_MEMORY : FERRY_OK;
    memcpy(walk->constants.items, constants.items, size);
    return FERRY_OK;
}

static ferry_status trace_and_map(walking *job, fy_marks *marks)
{
    fy_walk *walk = job->walk;
    fy_image *image = &walk->image;
    const ferry_mirror *mirror = job->mirror;
    fy_constants constants;
    FY_TRY(trace_to_constants(&constants, marks, mirror, job->trace));

    const bool can_stay = mirror->image.block && are_the_same(constants.targets, mirror->constants);
    walk->is_entangled |= can_stay && mirror->is_entangled;
    job->build.with_cursors = fy_marks_have_cursors(marks);
    if (walk->is_entangled)
        FY_TRY(fy_mark_constants(marks, &mirror->roots, constants, FY_INPUT, job->trace));
    else if (can_stay)
        image->constant = mirror->image.constant;
    else if (constants.targets.count > 0)
        FY_TRY(map_constants(job, constants));
    if (job->fault.kind == FY_ENTANGLED)
        return FERRY_OK;

    job->build.with_cursors = false;
    job->build.origin = image->constant ? fy_round_up(image->constant->map.limit, FY_CELL_SPAN) : 0;
    FY_TRY(fy_build_map(&image->moving.map, marks, job->build, &job->fault));
    /* A constant's description may name a slot in the rest, or the other way round. */
    if (image->constant &&
        (job->fault.kind == FY_FIELD_OUTSIDE ||
         fy_maps_overlap(&image->moving.map, &image->constant->map, image->threads)))
        job->fault.kind = FY_ENTANGLED;

    const size_t size = fy_chunk_count(&image->moving.map) * sizeof(fy_checksum);
    if (!(image->moving.checksums = fy_map_take(&image->moving.map, size, false)))
        return FERRY_ERROR_HOST_MEMORY;
    return keep_constants(walk, constants.targets);
}

static ferry_status try_walk(walking *job)
{
    fy_marks marks;
    const ferry_status status = trace_and_map(job, &marks);
    job->walk->bytes += marks.arena.size;
    fy_marks_free(&marks);
    return status;
}

static ferry_status walk_twice_at_most(walking *job, fy_audit *audit)
{
    fy_walk *walk = job->walk;
    ferry_status status = try_walk(job);
    if (status == FERRY_OK && job->fault.kind == FY_ENTANGLED) {
        fy_image_free(&walk->image, job->mirror->image.constant);
        walk->is_entangled = true;
        job->fault = (fy_fault){0};
        if (audit)
            fy_audit_restart(audit);
        status = try_walk(job);
    }
    if (audit)
        FY_TRY(
            fy_audit_report(audit, status == FERRY_OK && !job->fault.kind ? &walk->image : NULL));
    FY_TRY(status);
    return fy_explain(&job->fault, &job->mirror->roots, NULL);
}

ferry_status fy_walk_mirror(fy_walk *walk, const ferry_mirror *mirror, bool audits)
{
    const int threads = mirror->image.threads;
    *walk = (fy_walk){.image = {.device = mirror->image.device, .threads = threads}};
    fy_audit *audit = audits ? fy_audit_begin() : NULL;
    if (audits && !audit)
        return ferry_last_status();

    const fy_watcher watcher = fy_audit_watcher(audit);
    walking job = {walk,
                   mirror,
                   {audit ? 1 : threads, audit ? &watcher : NULL},
                   .build = {.loops = fy_choose_loops(), .threads = threads}};
    const ferry_status status = walk_twice_at_most(&job, audit);
    fy_audit_free(audit);
    if (status != FERRY_OK)
        fy_image_free(&walk->image, mirror->image.constant);
    return status;
}

static bool constants_would_stay(const ferry_mirror *mirror)
{
    fy_audit *audit = fy_audit_begin();
    if (!audit)
        return false;
    const fy_watcher watcher = fy_audit_watcher(audit);
    fy_marks marks;
    fy_constants constants;
    const bool stay = trace_to_constants(&constants, &marks, mirror,
                                         (fy_trace_options){1, &watcher}) == FERRY_OK &&
                      are_the_same(constants.targets, mirror->constants);
    fy_marks_free(&marks);
    fy_audit_free(audit);
    return stay;
}

/* A broken promise is told once, so that the program can go on. */
ferry_status fy_check_promises(ferry_mirror *mirror)
{
    if (!mirror->promises)
        return FERRY_OK;
    const ferry_status status =
        fy_promises_check(mirror->promises, &mirror->image, &mirror->roots,
                          mirror->image.constant && constants_would_stay(mirror));
    if (status == FERRY_ERROR_AUDIT)
        fy_renew_promises(mirror, false);
    return status;
}
