#include "mirror/diagnose/loss.h"

#include "mirror/diagnose/addresses.h"
#include "mirror/diagnose/explain.h"
#include "mirror/transfer/guard.h"

static bool can_be_read(const fy_image *image)
{
    fy_fault fault = {0};
    for (size_t i = 0; i <= image->constant_count && !fault.kind; i++) {
        const fy_map *map = &fy_nth_layer(image, i)->map;
        if (fy_probe(map, (fy_window){map->begin, map->end}, FY_UP, &fault) != FERRY_OK)
            return false;
    }
    return !fault.kind;
}

static bool is_as_it_was_moved(const fy_image *image)
{
    const fy_map *map = &image->moving.map;
    for (size_t index = fy_chunk_index(map, map->results_end);
         fy_chunk_window(map, index).begin < map->packed_end; index++) {
        const fy_checksum now = fy_measure(image, index);
        if (memcmp(&now, &image->moving.checksums[index], sizeof now) != 0)
            return false;
    }
    return true;
}

bool fy_explain_loss(const fy_image *image, const fy_roots *roots, const char *file, int line)
{
    fy_first_error lost;
    fy_first_error_init(&lost);
    fy_first_error_keep(&lost, FERRY_ERROR_DEVICE_LOST);

    fy_arena arena = {0};
    fy_notes words = {0};
    fy_readable *readable = can_be_read(image) ? fy_readable_snapshot() : NULL;
    const bool searched =
        readable && fy_find_undescribed(image, readable, &arena, &words) == FERRY_OK;
    if (words.count > 0) {
        const fy_note word = words.items[0];
        const fy_place place = is_as_it_was_moved(image)
                                   ? fy_find_place(image, roots, word.address, false)
                                   : (fy_place){0};
        if (place.holder)
            fy_fail(FERRY_ERROR_DEVICE_LOST,
                    "%s. The mirror from %s:%d has a host address (%p) that no line describes, at "
                    "%s; a kernel that follows it faults",
                    lost.message, file, line, (void *)word.value,
                    fy_name_place(place, word.address, false).text);
        else
            fy_fail(FERRY_ERROR_DEVICE_LOST,
                    "%s. The mirror from %s:%d has a host address (%p) that no line describes, at "
                    "%p; a kernel that follows it faults. FERRY_AUDIT=1 names its type",
                    lost.message, file, line, (void *)word.value, (void *)word.address);
    } else if (searched) {
        fy_fail(FERRY_ERROR_DEVICE_LOST,
                "%s. The mirror from %s:%d has no undescribed word that looks like a host address",
                lost.message, file, line);
    } else {
        fy_first_error_raise(&lost);
    }
    fy_readable_free(readable);
    fy_arena_free(&arena);
    return words.count > 0;
}
