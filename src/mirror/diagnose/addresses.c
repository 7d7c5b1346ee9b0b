#include "mirror/diagnose/addresses.h"

#include "memory/devices/where.h"
#include "mirror/transfer/chunk.h"

bool fy_is_device_memory(uintptr_t address)
{
    return fy_is_opaque((const void *)address) || fy_is_driver_device_memory((const void *)address);
}

/* Sizes and pairs of ints land below 4 GiB, or in a sanitizer's terabytes of shadow memory. */
static bool looks_like_address(const fy_image *image, const fy_readable *readable, uintptr_t value)
{
    size_t offset = 0;
    const uint64_t size = fy_readable_from(readable, value);
    if (size == 0 || size >> 40)
        return false;
    return (value > UINT32_MAX || fy_image_has(image, value, 1, &offset)) &&
           !fy_is_device_memory(value);
}

ferry_status fy_find_undescribed(const fy_image *image, const fy_readable *readable,
                                 fy_arena *arena, fy_notes *found)
{
    fy_note_list list = NULL;
    fy_batch *batch = NULL;
    fy_cursor cursor = {.arena = arena};
    fy_chunk chunk;
    for (size_t i = 0; i <= image->constant_count; i++) {
        const fy_map *map = &fy_nth_layer(image, i)->map;
        for (size_t index = 0; index < fy_chunk_count(map); index++) {
            fy_chunk_open(&chunk, map, index, FY_UP, FY_EVERYWHERE);
            fy_chunk_gather(&chunk);
            for (size_t word = 0; word < chunk.count; word++) {
                if (chunk.mask[word] != FY_WHOLE || fy_bit(chunk.links, word) ||
                    !looks_like_address(image, readable, chunk.words[word]) ||
                    !fy_is_plain_word(map, chunk.begin + word * FY_WORD))
                    continue;
                if (!fy_note_add(
                        &list, &batch, &cursor,
                        (fy_note){fy_chunk_host(&chunk, word * FY_WORD), chunk.words[word], NULL}))
                    return FERRY_ERROR_HOST_MEMORY;
            }
        }
    }
    return fy_notes_sort(found, &list, arena);
}
