#include "mirror/walk.h"

#include "mirror/diagnose/audit.h"
#include "mirror/diagnose/explain.h"
#include "mirror/diagnose/promises.h"
#include "mirror/layers.h"
#include "mirror/loops/choose.h"

static fy_constant_lines lines_of(const ferry_mirror *mirror)
{
    return mirror->lines ? *mirror->lines : (fy_constant_lines){0};
}

static ferry_status trace_to_constants(fy_constants *constants, fy_marks *marks,
                                       const ferry_mirror *mirror, fy_trace_options options)
{
    FY_TRY(fy_marks_init(marks));
    FY_TRY(fy_trace(marks, &mirror->roots, options));
    return fy_list_constants(constants, marks);
}

static ferry_status keep_constants(fy_walk *walk, fy_targets constants)
{
    const size_t size = constants.count * sizeof *constants.items;
    walk->constants = (fy_targets){size ? fy_map_take(&walk->image.moving.map, size, false) : NULL,
                                   constants.count};
    if (!walk->constants.items)
        return size ? FERRY_ERROR_HOST_MEMORY : FERRY_OK;
    memcpy(walk->constants.items, constants.items, size);
    return FERRY_OK;
}

static ferry_status trace_and_map(fy_walk *walk, const ferry_mirror *mirror, fy_mapping *job,
                                  fy_marks *marks, bool is_first)
{
    fy_image *image = &walk->image;
    fy_constants *constants = &job->constants;
    FY_TRY(trace_to_constants(constants, marks, mirror, job->trace));

    const fy_line_set changed = mirror->image.block
                                    ? fy_changed_lines(constants->targets, mirror->constants)
                                    : FY_ALL_LINES;
    fy_constant_lines *lines = &constants->lines;
    lines->entangled = fy_groups_of(lines, lines->entangled);
    if (is_first) /* a line that has changed may now lead to data of its own */
        lines->entangled &= ~fy_groups_of(lines, changed);
    if (lines->entangled)
        FY_TRY(fy_mark_constants(marks, &mirror->roots, constants, lines->entangled, FY_INPUT,
                                 job->trace));
    job->build.with_cursors = fy_marks_have_cursors(marks);
    FY_TRY(fy_map_constants(job, changed));
    if (job->fault.kind)
        return FERRY_OK;

    const size_t count = image->constant_count;
    job->build.with_cursors = false;
    job->build.origin =
        count ? fy_round_up(image->constants[count - 1]->map.limit, FY_CELL_SPAN) : 0;
    FY_TRY(fy_build_map(&image->moving.map, marks, job->build, &job->fault));
    fy_compare_with_rest(job);
    walk->lines = *lines;

    const size_t size = fy_chunk_count(&image->moving.map) * sizeof(fy_checksum);
    if (!(image->moving.checksums = fy_map_take(&image->moving.map, size, false)))
        return FERRY_ERROR_HOST_MEMORY;
    return keep_constants(walk, constants->targets);
}

static ferry_status try_walk(fy_walk *walk, const ferry_mirror *mirror, fy_mapping *job,
                             bool is_first)
{
    fy_marks marks;
    const ferry_status status = trace_and_map(walk, mirror, job, &marks, is_first);
    job->bytes += marks.arena.size;
    fy_marks_free(&marks);
    return status;
}

/* Each try that fails leaves more lines entangled. */
static ferry_status walk_until_apart(fy_walk *walk, const ferry_mirror *mirror, fy_mapping *job,
                                     fy_audit *audit)
{
    ferry_status status = try_walk(walk, mirror, job, true);
    while (status == FERRY_OK && job->fault.kind == FY_ENTANGLED) {
        fy_image_free(&walk->image, &mirror->image);
        job->fault = (fy_fault){0};
        if (audit)
            fy_audit_restart(audit);
        status = try_walk(walk, mirror, job, false);
    }
    if (audit)
        FY_TRY(
            fy_audit_report(audit, status == FERRY_OK && !job->fault.kind ? &walk->image : NULL));
    FY_TRY(status);
    return fy_explain(&job->fault, &mirror->roots, NULL);
}

ferry_status fy_walk_mirror(fy_walk *walk, const ferry_mirror *mirror, bool audits)
{
    const int threads = mirror->image.threads;
    *walk = (fy_walk){.image = {.device = mirror->image.device, .threads = threads}};
    fy_audit *audit = audits ? fy_audit_begin() : NULL;
    if (audits && !audit)
        return ferry_last_status();

    const fy_watcher watcher = fy_audit_watcher(audit);
    fy_mapping job = {&mirror->roots,
                      &walk->image,
                      &mirror->image,
                      {.lines = lines_of(mirror)},
                      .trace = {audit ? 1 : threads, audit ? &watcher : NULL},
                      .build = {.loops = fy_choose_loops(), .threads = threads}};
    const ferry_status status = walk_until_apart(walk, mirror, &job, audit);
    walk->bytes = job.bytes;
    fy_audit_free(audit);
    if (status != FERRY_OK)
        fy_image_free(&walk->image, &mirror->image);
    return status;
}

/* Those that a push would not send again. */
static fy_line_set staying_lines(const ferry_mirror *mirror)
{
    fy_audit *audit = mirror->image.constant_count ? fy_audit_begin() : NULL;
    if (!audit)
        return 0;
    const fy_watcher watcher = fy_audit_watcher(audit);
    fy_marks marks;
    fy_constants constants = {.lines = lines_of(mirror)};
    const fy_line_set changed =
        trace_to_constants(&constants, &marks, mirror, (fy_trace_options){1, &watcher}) == FERRY_OK
            ? fy_changed_lines(constants.targets, mirror->constants)
            : FY_ALL_LINES;
    fy_marks_free(&marks);
    fy_audit_free(audit);
    return FY_ALL_LINES & ~changed;
}

/* A broken promise is told once, so that the program can go on. */
ferry_status fy_check_promises(ferry_mirror *mirror)
{
    if (!mirror->promises)
        return FERRY_OK;
    const ferry_status status =
        fy_promises_check(mirror->promises, &mirror->image, &mirror->roots, staying_lines(mirror));
    if (status == FERRY_ERROR_AUDIT)
        fy_renew_promises(mirror, false);
    return status;
}
