#include "mirror/transfer/image.h"

#include <stdlib.h>

bool fy_has_layer(const fy_image *image, const fy_layer *layer)
{
    for (size_t i = 0; i < image->constant_count; i++)
        if (image->constants[i] == layer)
            return true;
    return false;
}

void fy_layer_free(fy_layer *layer)
{
    fy_map_free(&layer->map);
    free(layer);
}

/* ---- Links ----------------------------------------------------------------------------------- */

fy_spot fy_image_find(const fy_image *image, uintptr_t address, size_t *offset)
{
    fy_spot best = fy_map_find(&image->moving.map, address, offset);
    for (size_t i = 0; best != FY_SENT && i < image->constant_count; i++) {
        size_t other = 0;
        const fy_spot spot = fy_map_find(&image->constants[i]->map, address, &other);
        if (spot > best) {
            best = spot;
            *offset = other;
        }
    }
    return best;
}

fy_spot fy_image_find_host(const fy_image *image, size_t offset, uintptr_t *address)
{
    return fy_map_find_host(&fy_layer_at(image, offset)->map, offset, address);
}

bool fy_image_has(const fy_image *image, uintptr_t address, size_t size, size_t *offset)
{
    for (size_t i = image->constant_count + 1; i-- > 0;)
        if (fy_map_has(&fy_nth_layer(image, i)->map, address, size, offset))
            return true;
    return false;
}

bool fy_is_between_layers(const fy_image *image, uintptr_t address)
{
    bool ends = false;
    bool starts = false;
    for (size_t i = 0; i <= image->constant_count; i++) {
        size_t offset = 0;
        const fy_spot spot = fy_map_find(&fy_nth_layer(image, i)->map, address, &offset);
        ends |= spot == FY_END;
        starts |= spot == FY_SENT;
    }
    return ends && starts;
}

uintptr_t fy_link_for(const fy_image *image, uintptr_t address)
{
    size_t offset = 0;
    if (!address)
        return 0;
    return fy_image_find(image, address, &offset) == FY_OUTSIDE ? ~address | 1
                                                                : image->link_base + offset;
}

fy_spot fy_link_from(const fy_image *image, uintptr_t link, uintptr_t *address)
{
    *address = 0;
    return link ? fy_image_find_host(image, link - image->link_base, address) : FY_SENT;
}

/* A driver's allocations lie within some tens of GiB of each other. Offsets and 32-bit addresses
 * look like any number, so there only the image itself counts. */
fy_suspicion fy_suspicion_for(const fy_image *image)
{
    const uint64_t base = image->link_base;
    const uint64_t reach = UINT64_C(1) << 37;
    const size_t size = image->moving.map.limit;
    if (fy_driver_of(image)->offset_links || base < 2 * reach)
        return (fy_suspicion){image->link_base, size};
    return (fy_suspicion){(uintptr_t)(base - reach), (size_t)(size + 2 * reach)};
}

/* ---- Moving bytes ---------------------------------------------------------------------------- */

typedef struct pieces {
    const fy_move *move;
    size_t first, size; /* where the first would begin if it were whole */
} pieces;

static size_t boundary(void *context, size_t piece)
{
    const pieces *all = context;
    const fy_window window = all->move->window;
    return fy_min(fy_max(all->first + piece * all->size, window.begin), window.end) - window.begin;
}

static void visit_piece(void *context, size_t piece, char *buffer)
{
    const fy_move *move = ((const pieces *)context)->move;
    const size_t begin = move->window.begin;
    move->visit(move->context,
                (fy_window){begin + boundary(context, piece), begin + boundary(context, piece + 1)},
                buffer);
}

ferry_status fy_image_move(fy_image *image, const fy_move *move)
{
    const fy_window window = move->window;
    if (window.begin >= window.end)
        return FERRY_OK;
    const size_t size = window.end - window.begin;
    pieces all = {move, window.begin - (window.begin - move->map->begin) % FY_CHUNK,
                  fy_piece_size(size, image->threads)};
    assert(all.size % FY_CHUNK == 0);
    image->moved += size;
    return fy_staging_run(image->device->staging,
                          &(fy_transfer){.upload = move->upload,
                                         .threads = image->threads,
                                         .segment = fy_segment_of(image),
                                         .offset = image->start + window.begin + move->shift,
                                         .pieces = fy_units(window.end - all.first, all.size),
                                         .piece_size = all.size,
                                         .boundary = boundary,
                                         .visit = visit_piece,
                                         .context = &all});
}

bool fy_commands_ready(fy_commands *commands)
{
    fy_driver *driver = fy_driver_of(commands->image);
    if (commands->status == FERRY_OK && !commands->has_begun &&
        (commands->status = driver->backend->enter(driver)) == FERRY_OK) {
        commands->has_begun = true;
        commands->status = driver->backend->order(driver);
    }
    return commands->status == FERRY_OK;
}

void fy_command_read(fy_commands *commands, void *to, size_t offset, size_t size)
{
    fy_image *image = commands->image;
    fy_driver *driver = fy_driver_of(image);
    image->moved += size;
    if (size > 0 && fy_commands_ready(commands))
        commands->status = driver->backend->download(driver, fy_segment_of(image),
                                                     image->start + offset, to, size);
}

void fy_command_zero(fy_commands *commands, size_t offset, size_t size)
{
    const fy_image *image = commands->image;
    fy_driver *driver = fy_driver_of(image);
    if (size > 0 && fy_commands_ready(commands))
        commands->status =
            driver->backend->fill(driver, fy_segment_of(image), image->start + offset, 0, size);
}

void fy_command_copy(fy_commands *commands, fy_location to, fy_location from, size_t size)
{
    fy_driver *driver = fy_driver_of(commands->image);
    if (size > 0 && fy_commands_ready(commands))
        commands->status =
            driver->backend->copy(driver, to.segment, to.offset, from.segment, from.offset, size);
}

ferry_status fy_commands_end(fy_commands *commands)
{
    fy_driver *driver = fy_driver_of(commands->image);
    if (!commands->has_begun)
        return commands->status;
    fy_first_error first;
    fy_first_error_init(&first);
    fy_first_error_keep(&first, commands->status);
    fy_first_error_keep(&first, driver->backend->finish(driver));
    driver->backend->leave(driver);
    commands->has_begun = false;
    return commands->status = fy_first_error_raise(&first);
}

ferry_status fy_refresh_twin(fy_image *image, fy_window window)
{
    const fy_window tracked = fy_returning(&image->moving.map);
    const size_t begin = fy_max(window.begin, tracked.begin);
    /* The comparison runs on to a round size. */
    const size_t end =
        window.end < tracked.end ? window.end : tracked.begin + fy_twin_size(&image->moving.map);
    fy_commands commands = {.image = image};
    if (image->twin && begin < fy_min(end, tracked.end))
        fy_command_copy(&commands, fy_location_of(image, fy_twin_of(image, begin)),
                        fy_location_of(image, begin), end - begin);
    return fy_commands_end(&commands);
}
