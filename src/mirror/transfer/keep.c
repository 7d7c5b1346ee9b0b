#include "mirror/transfer/keep.h"

#include "mirror/transfer/chunk.h"

#include <stdlib.h>

/* Reading this much more costs less than another command. */
#define WORTH_BRIDGING (64 * FY_KIB)

static bool has_residents(const fy_map *map)
{
    return map->begin > map->origin;
}

static void add_residents(fy_keeping *keeping, const fy_image *old, const fy_map *map)
{
    FY_EACH_SPECIAL (special, map, FY_EVERYWHERE) {
        size_t offset = 0;
        if (special->site->kind != FERRY_SITE_RESIDENT || !special->value ||
            fy_image_find(old, special->slot, &offset) != FY_SENT)
            continue;
        const fy_special *was = fy_special_at(&fy_layer_at(old, offset)->map, offset);
        if (was && was->site->kind == FERRY_SITE_RESIDENT && was->value == special->value)
            keeping->items[keeping->count++] =
                (fy_kept){special->place, was->place, special->value, .is_result = false};
    }
}

static void add_results(fy_keeping *keeping, const fy_map *old, const fy_map *map)
{
    size_t at = 0;
    for (size_t i = 0; i < map->results.count; i++) {
        const fy_note *result = &map->results.items[i];
        while (at < old->results.count && fy_note_is_before(&old->results.items[at], result))
            at++;
        if (at == old->results.count || fy_note_is_before(result, &old->results.items[at]))
            continue;
        const size_t from = fy_offset_of(old, result->address);
        const size_t to = fy_offset_of(map, result->address);
        if (from != FY_NOWHERE && to != FY_NOWHERE)
            keeping->items[keeping->count++] = (fy_kept){to, from, result->value, .is_result = true,
                                                         .on_host = to >= map->results_end};
    }
}

/* Neighbours that move alike become one, with the padding between them. */
static void join_items(fy_keeping *keeping)
{
    size_t count = 0;
    for (size_t i = 0; i < keeping->count; i++) {
        const fy_kept item = keeping->items[i];
        fy_kept *last = count ? &keeping->items[count - 1] : NULL;
        if (last && item.to <= last->to + last->size &&
            item.to - last->to == item.from - last->from && item.is_result == last->is_result &&
            item.on_host == last->on_host)
            last->size = fy_max(last->size, item.to + item.size - last->to);
        else
            keeping->items[count++] = item;
        keeping->any_moves |= !item.on_host && item.to != item.from;
    }
    keeping->count = count;
}

ferry_status fy_plan_keeping(fy_keeping **plan, const fy_image *next, const fy_image *old)
{
    fy_keeping *keeping = *plan = calloc(1, sizeof *keeping);
    if (!keeping)
        return fy_fail_memory(sizeof *keeping, "side tables");
    size_t most = next->moving.map.results.count;
    for (size_t i = 0; i <= next->constant_count; i++)
        if (has_residents(&fy_nth_layer(next, i)->map))
            most += fy_nth_layer(next, i)->map.special_count;
    if (!old->block || most == 0)
        return FERRY_OK;
    if (!(keeping->items = fy_arena_take(&keeping->arena, 2 * most, sizeof(fy_kept))))
        return FERRY_ERROR_HOST_MEMORY;
    for (size_t i = 0; i <= next->constant_count; i++)
        if (has_residents(&fy_nth_layer(next, i)->map))
            add_residents(keeping, old, &fy_nth_layer(next, i)->map);
    add_results(keeping, &old->moving.map, &next->moving.map);
    fy_sort(keeping->items, keeping->items + most, keeping->count, sizeof(fy_kept));
    join_items(keeping);
    return FERRY_OK;
}

/* ---- Saving ---------------------------------------------------------------------------------- */

static bool has_twin(const fy_image *image, const fy_kept *item)
{
    return image->twin && item->is_result && item->from < image->moving.map.packed_end;
}

/* Reads the items from `first` on that lie close together, and returns the next. */
static size_t read_some(fy_keeping *keeping, fy_commands *commands, size_t first)
{
    const fy_kept *items = keeping->items;
    fy_window window = {items[first].from, items[first].from + items[first].size};
    size_t end = first + 1;
    for (; end < keeping->count && items[end].on_host &&
           items[end].from - window.end < WORTH_BRIDGING;
         end++)
        window.end = items[end].from + items[end].size;

    const size_t size = window.end - window.begin;
    const bool twin = has_twin(commands->image, &items[end - 1]);
    char *bytes = fy_arena_take(&keeping->arena, 1 + twin, size);
    if (!bytes) {
        commands->status = FERRY_ERROR_HOST_MEMORY;
        return keeping->count;
    }
    fy_command_read(commands, bytes, window.begin, size);
    if (twin)
        fy_command_read(commands, bytes + size, fy_twin_of(commands->image, window.begin), size);
    for (size_t i = first; i < end; i++) {
        char *own = bytes + (items[i].from - window.begin);
        keeping->twin_carried[keeping->carried_count] =
            (fy_carried){items[i].to, items[i].size, own + (twin ? size : 0)};
        keeping->carried[keeping->carried_count++] = (fy_carried){items[i].to, items[i].size, own};
    }
    return end;
}

static fy_location saved_at(const fy_keeping *keeping, size_t offset)
{
    fy_location place = fy_location_in(keeping->saved);
    place.offset += offset;
    return place;
}

static void copy_aside(fy_keeping *keeping, fy_commands *commands, fy_kept *item, size_t *used)
{
    const fy_image *old = commands->image;
    size_t *const places[] = {&item->saved, &item->saved_twin};
    const size_t offsets[] = {item->from,
                              has_twin(old, item) ? fy_twin_of(old, item->from) : item->from};
    for (size_t i = 0; i < (old->twin && item->is_result ? 2U : 1U); i++) {
        *places[i] = old->start - fy_location_in(old->block).offset + offsets[i];
        if (!keeping->saved)
            continue;
        *places[i] = *used;
        fy_command_copy(commands, saved_at(keeping, *used), fy_location_of(old, offsets[i]),
                        item->size);
        *used += item->size;
    }
}

ferry_status fy_save_kept(fy_keeping *keeping, fy_image *old, bool aside)
{
    size_t on_device = 0;
    size_t on_host = 0;
    for (size_t i = 0; i < keeping->count; i++) {
        const fy_kept *item = &keeping->items[i];
        on_device += item->on_host ? 0 : item->size * (old->twin && item->is_result ? 2 : 1);
        on_host += item->on_host;
    }
    if (aside && on_device > 0 && !(keeping->saved = fy_take_beside(old, on_device)))
        return ferry_last_status();
    if (on_host > 0 &&
        !(keeping->carried = fy_arena_take(&keeping->arena, 2 * on_host, sizeof(fy_carried))))
        return FERRY_ERROR_HOST_MEMORY;
    keeping->twin_carried = on_host ? keeping->carried + on_host : NULL;

    fy_commands commands = {.image = old};
    for (size_t i = 0, used = 0; i < keeping->count && commands.status == FERRY_OK;) {
        if (keeping->items[i].on_host)
            i = read_some(keeping, &commands, i);
        else
            copy_aside(keeping, &commands, &keeping->items[i++], &used);
    }
    return fy_commands_end(&commands);
}

/* ---- Constants ------------------------------------------------------------------------------- */

static void save_piece(void *context, fy_window piece, char *buffer)
{
    const fy_carried *all = context;
    memcpy(all->bytes + (piece.begin - all->offset), buffer, piece.end - piece.begin);
}

static void restore_piece(void *context, fy_window piece, char *buffer)
{
    const fy_carried *all = context;
    memcpy(buffer, all->bytes + (piece.begin - all->offset), piece.end - piece.begin);
}

static ferry_status move_bytes(fy_image *image, fy_carried bytes, size_t shift, bool upload)
{
    return fy_image_move(image, &(fy_move){upload,
                                           &fy_layer_at(image, bytes.offset)->map,
                                           {bytes.offset, bytes.offset + bytes.size},
                                           shift,
                                           upload ? restore_piece : save_piece,
                                           &bytes});
}

static fy_carried all_of(const fy_map *map, char *bytes)
{
    return (fy_carried){map->begin, map->end - map->begin, bytes};
}

ferry_status fy_save_constants(fy_keeping *keeping, const fy_image *next, fy_image *old)
{
    keeping->old_link_base = old->link_base;
    for (size_t i = 0; i < next->constant_count; i++) {
        const fy_map *map = &next->constants[i]->map;
        if (!fy_has_layer(old, next->constants[i]))
            continue;
        if (!(keeping->constants[i] = fy_arena_take(&keeping->arena, 1, map->end - map->begin)))
            return FERRY_ERROR_HOST_MEMORY;
        FY_TRY(move_bytes(old, all_of(map, keeping->constants[i]), 0, false));
    }
    return FERRY_OK;
}

static void shift_link(char *slot, uintptr_t shift)
{
    fy_store(slot, fy_load(slot) ? fy_load(slot) + shift : 0);
}

ferry_status fy_restore_constants(fy_keeping *keeping, fy_image *image, size_t number)
{
    const fy_map *map = &image->constants[number]->map;
    char *bytes = keeping->constants[number];
    const uintptr_t shift = image->link_base - keeping->old_link_base;
    char *packed = bytes + (map->packed_begin - map->begin);
    for (size_t at = 0; map->planes[FERRY_LINKS_] && at * 64 < fy_packed_words(map); at++)
        FY_EACH_BIT (word, at * 64, map->planes[FERRY_LINKS_][at])
            shift_link(packed + word * FY_WORD, shift);
    FY_EACH_SPECIAL (special, map, FY_EVERYWHERE) {
        if (special->site->kind != FERRY_SITE_SET && special->site->kind != FERRY_SITE_KEEP)
            shift_link(bytes + (special->offset - map->begin), shift);
    }
    return move_bytes(image, all_of(map, bytes), 0, true);
}

/* ---- Restoring ------------------------------------------------------------------------------- */

static void zero(fy_commands *commands, fy_window window)
{
    const fy_image *image = commands->image;
    const fy_window results = fy_overlap(window, (fy_window){image->moving.map.begin, SIZE_MAX});
    fy_command_zero(commands, window.begin, window.end - window.begin);
    if (image->twin)
        fy_command_zero(commands, fy_twin_of(image, results.begin), results.end - results.begin);
}

/* Zeroes the solids and the resident memory within a window. Padding alone is not worth a command.
 */
static void zero_new(fy_commands *commands, const fy_map *map, fy_window window)
{
    bool any = false;
    FY_EACH_SOLID (solid, map, window)
        any = true;
    if (window.begin < window.end && (any || window.begin < map->residents_end))
        zero(commands, window);
}

static void restore_layer(const fy_keeping *keeping, fy_commands *commands, const fy_map *map)
{
    const fy_image *image = commands->image;
    size_t done = map->origin;
    for (size_t i = 0; i < keeping->count; i++) {
        const fy_kept *item = &keeping->items[i];
        if (item->to < map->origin || item->to >= map->results_end)
            continue;
        zero_new(commands, map, (fy_window){done, item->to});
        done = fy_max(done, item->to + item->size);
        if (keeping->saved)
            fy_command_copy(commands, fy_location_of(image, item->to),
                            saved_at(keeping, item->saved), item->size);
        if (keeping->saved && image->twin && item->is_result)
            fy_command_copy(commands, fy_location_of(image, fy_twin_of(image, item->to)),
                            saved_at(keeping, item->saved_twin), item->size);
    }
    zero_new(commands, map, (fy_window){done, map->results_end});
}

void fy_restore_kept(const fy_keeping *keeping, fy_commands *commands)
{
    const fy_image *image = commands->image;
    for (size_t i = 0; i <= image->constant_count; i++)
        restore_layer(keeping, commands, &fy_nth_layer(image, i)->map);
}

ferry_status fy_finish_restoring(fy_image *image)
{
    fy_keeping *keeping = image->unrestored;
    if (!keeping)
        return FERRY_OK;
    fy_commands commands = {.image = image};
    fy_restore_kept(keeping, &commands);
    FY_TRY(fy_commands_end(&commands));
    for (size_t i = 0; i < keeping->carried_count; i++) {
        FY_TRY(move_bytes(image, keeping->carried[i], 0, true));
        if (image->twin)
            FY_TRY(move_bytes(image, keeping->twin_carried[i], fy_twin_of(image, 0), true));
    }
    image->unrestored = NULL;
    fy_keeping_free(keeping);
    return FERRY_OK;
}

void fy_keeping_free(fy_keeping *keeping)
{
    if (!keeping)
        return;
    if (keeping->saved)
        fy_pool_give(keeping->saved);
    fy_arena_free(&keeping->arena);
    free(keeping);
}
