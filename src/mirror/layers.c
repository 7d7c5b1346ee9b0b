#include "mirror/layers.h"

#include "mirror/map/overlap.h"

#include <stdlib.h>

static fy_line_set group_of(const fy_mapping *job, fy_line_set lines)
{
    return job->constants.lines.groups[fy_lowest(lines)];
}

static fy_line_set wanting_layers(const fy_mapping *job)
{
    return job->constants.present & ~job->constants.lines.entangled;
}

static void entangle(fy_mapping *job, fy_line_set lines)
{
    job->constants.lines.entangled |= fy_groups_of(&job->constants.lines, lines);
    job->fault.kind = FY_ENTANGLED;
}

static size_t end_of(const fy_layer *layer)
{
    return fy_round_up(layer->map.limit, FY_CELL_SPAN);
}

static void insert(fy_image *image, fy_layer *layer)
{
    size_t at = image->constant_count++;
    assert(at < FY_MOST_CONSTANT_LAYERS);
    for (; at > 0 && image->constants[at - 1]->map.origin > layer->map.origin; at--)
        image->constants[at] = image->constants[at - 1];
    image->constants[at] = layer;
}

/* Drops the layers whose groups have grown, and returns the lines that the others have. */
static fy_line_set drop_joined(fy_mapping *job)
{
    fy_image *image = job->image;
    fy_line_set mapped = 0;
    size_t count = 0;
    for (size_t i = 0; i < image->constant_count; i++) {
        fy_layer *layer = image->constants[i];
        if (layer->lines == group_of(job, layer->lines)) {
            image->constants[count++] = layer;
            mapped |= layer->lines;
        } else if (!fy_has_layer(job->old, layer)) {
            fy_layer_free(layer);
        }
    }
    image->constant_count = count;
    return mapped;
}

/* ---- One group ------------------------------------------------------------------------------- */

/* The first gap between the layers that has this size, or else all that follows them. */
static fy_window find_room(const fy_image *image, size_t size)
{
    size_t begin = 0;
    for (size_t i = 0; i < image->constant_count; begin = end_of(image->constants[i++]))
        if (image->constants[i]->map.origin - begin >= size)
            return (fy_window){begin, image->constants[i]->map.origin};
    return (fy_window){begin, SIZE_MAX};
}

static size_t last_size_of(const fy_image *old, fy_line_set lines)
{
    for (size_t i = 0; i < old->constant_count; i++)
        if (old->constants[i]->lines == lines)
            return end_of(old->constants[i]) - old->constants[i]->map.origin;
    return SIZE_MAX;
}

static ferry_status trace_and_map(fy_mapping *job, fy_layer *layer, fy_marks *marks)
{
    FY_TRY(fy_marks_init(marks));
    const ferry_status status =
        fy_mark_constants(marks, job->roots, &job->constants, layer->lines, FY_TWO_WAY, job->trace);
    /* A link back to the root meets its blocks again. A true fault recurs in the second walk. */
    if (status == FERRY_ERROR_DESCRIPTION) {
        entangle(job, layer->lines);
        return FERRY_OK;
    }
    FY_TRY(status);
    return fy_build_map(&layer->map, marks, job->build, &job->fault);
}

__attribute__((noinline)) static ferry_status map_at(fy_mapping *job, fy_layer *layer,
                                                     size_t origin)
{
    fy_marks marks;
    job->build.origin = origin;
    const ferry_status status = trace_and_map(job, layer, &marks);
    job->bytes += marks.arena.size;
    fy_marks_free(&marks);
    return status;
}

/* A map's size is known only once it has a place, so the group's last size is the guess. */
static ferry_status map_group(fy_mapping *job, fy_layer *layer)
{
    const fy_window room = find_room(job->image, last_size_of(job->old, layer->lines));
    FY_TRY(map_at(job, layer, room.begin));
    if (job->fault.kind || end_of(layer) <= room.end)
        return FERRY_OK;
    fy_map_free(&layer->map);
    return map_at(job, layer, find_room(job->image, SIZE_MAX).begin);
}

/* The lines that a new layer cannot be kept apart from, with its own. */
static fy_line_set partners_of(fy_mapping *job, fy_layer *layer)
{
    const fy_image *image = job->image;
    fy_line_set partners = layer->lines;
    /* The slot may lie in any other line's data, or in the rest. */
    if (job->fault.kind == FY_FIELD_OUTSIDE && wanting_layers(job) & ~partners) {
        job->fault = (fy_fault){0};
        return wanting_layers(job);
    }
    if (job->fault.kind == FY_FIELD_OUTSIDE)
        entangle(job, partners);
    for (size_t i = 0; !job->fault.kind && i < image->constant_count; i++)
        if (fy_maps_overlap(&layer->map, &image->constants[i]->map, image->threads))
            partners |= image->constants[i]->lines;
    return partners;
}

static ferry_status add_group(fy_mapping *job, fy_line_set lines)
{
    fy_layer *layer = calloc(1, sizeof *layer);
    if (!layer)
        return fy_fail_memory(sizeof *layer, "side tables");
    layer->lines = lines;
    const ferry_status status = map_group(job, layer);
    if (status == FERRY_OK)
        fy_join_lines(&job->constants.lines, partners_of(job, layer));
    insert(job->image, layer);
    return status;
}

/* ---- All of them ----------------------------------------------------------------------------- */

ferry_status fy_map_constants(fy_mapping *job, fy_line_set changed)
{
    const size_t size = sizeof(fy_layer *[FY_MOST_CONSTANT_LAYERS]);
    assert(!job->image->constants);
    job->image->constant_count = 0;
    if (wanting_layers(job) && !(job->image->constants = (fy_layer **)malloc(size)))
        return fy_fail_memory(size, "side tables");
    for (size_t i = 0; i < job->old->constant_count; i++) {
        fy_layer *layer = job->old->constants[i];
        if (!(layer->lines & changed) && layer->lines & wanting_layers(job))
            insert(job->image, layer);
    }
    for (fy_line_set left = 0;
         !job->fault.kind && (left = wanting_layers(job) & ~drop_joined(job));)
        FY_TRY(add_group(job, group_of(job, left)));
    return FERRY_OK;
}

/* The test for overlap also keeps a map's quick lookups off its neighbour's bytes, which a layer
 * with cursors needs. */
static void guard_cursors(const fy_image *image, fy_layer *layer)
{
    for (size_t i = 0; layer->map.planes[FERRY_CURSORS_] && i <= image->constant_count; i++)
        if (fy_nth_layer(image, i) != layer)
            (void)fy_maps_overlap(&layer->map, &fy_nth_layer(image, i)->map, image->threads);
}

void fy_compare_with_rest(fy_mapping *job)
{
    fy_image *image = job->image;
    /* A description of the rest may name a slot in any constant. */
    if (job->fault.kind == FY_FIELD_OUTSIDE && image->constant_count > 0)
        entangle(job, wanting_layers(job));
    if (job->fault.kind)
        return;
    for (size_t i = 0; i < image->constant_count; i++) {
        fy_layer *layer = image->constants[i];
        if (fy_maps_overlap(&image->moving.map, &layer->map, image->threads))
            entangle(job, layer->lines);
        else if (!fy_has_layer(job->old, layer))
            guard_cursors(image, layer);
    }
}

void fy_untangle_slot(fy_constant_lines *lines, const fy_image *image, uintptr_t slot)
{
    const uintptr_t target = fy_load((const void *)slot);
    size_t offset = 0;
    size_t count = 0;
    fy_line_set tied = 0;
    for (size_t i = 0; i < image->constant_count; i++) {
        const fy_map *map = &image->constants[i]->map;
        if (fy_offset_of(map, slot) != FY_NOWHERE ||
            fy_map_find(map, target, &offset) >= FY_EMPTY) {
            tied |= image->constants[i]->lines;
            count++;
        }
    }
    if (count > 1 && fy_map_find(&image->moving.map, target, &offset) < FY_END)
        fy_join_lines(lines, tied);
    else
        lines->entangled |= tied;
}
