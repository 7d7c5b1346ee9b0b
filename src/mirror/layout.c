#include "mirror/layout.h"

#include "memory/copies/staging.h"

/* Sparse leaves cost time and few bytes, so their number limits a piece too. */
enum { MOST_PARTS_IN_PIECE = 256 };

/* Adds `size` bytes to the layout, starting `remainder` after a multiple of `align`. */
static ferry_status make_room(fy_layout *layout, size_t *offset, size_t size, size_t align,
                              size_t remainder)
{
    *offset = layout->size + ((remainder - layout->size) & (align - 1));
    if (__builtin_add_overflow(*offset, size, &layout->size) || layout->size > PTRDIFF_MAX)
        return fy_fail(FERRY_ERROR_DEVICE_MEMORY, "the mirror is larger than any address space");
    layout->align = fy_max(layout->align, align);
    return FERRY_OK;
}

/* Each is followed by a gap for its end pointer. */
static ferry_status place_solids(fy_layout *layout)
{
    for (fy_solid *solid = layout->solids; solid < layout->solids + layout->solid_count; solid++) {
        const size_t remainder = solid->host % solid->align;
        const size_t align = remainder ? solid->align : fy_max(solid->align, FY_LARGE_ALIGN);
        FY_TRY(make_room(layout, &solid->offset, solid->size + 1, align, remainder));
    }
    layout->image_size = layout->size;
    return FERRY_OK;
}

static ferry_status place_scratch(fy_layout *layout)
{
    for (size_t i = 0; i < layout->special_count; i++) {
        fy_special *special = &layout->specials[i];
        if (special->kind != FY_SPECIAL_SCRATCH)
            continue;
        const size_t size = special->value;
        const size_t align = fy_max(special->align, size >= FY_LARGE_SIZE ? FY_LARGE_ALIGN : 16);
        size_t offset = 0;
        FY_TRY(make_room(layout, &offset, size, align, 0));
        special->value = offset;
    }
    return FERRY_OK;
}

static ferry_status cut_pieces(fy_layout *layout, int threads)
{
    const size_t size = layout->piece_size = fy_piece_size(layout->image_size, threads);
    /* Two pieces in a row that were cut for size hold more than one could. */
    const size_t most =
        2 * (layout->image_size / size + layout->part_count / MOST_PARTS_IN_PIECE + 2);
    fy_piece *piece = layout->pieces = fy_arena_take(&layout->arena, most, sizeof *piece);
    if (!piece)
        return FERRY_ERROR_HOST_MEMORY;
    *piece = (fy_piece){0, 0};
    for (size_t i = 0; i < layout->part_count; i++)
        if (layout->part_offsets[i + 1] - piece->offset > size ||
            i - piece->first_part == MOST_PARTS_IN_PIECE)
            *++piece = (fy_piece){layout->part_offsets[i], i};
    for (; piece->offset < layout->image_size; piece++)
        piece[1] = (fy_piece){fy_min(piece->offset + size, layout->image_size), layout->part_count};
    layout->piece_count = (size_t)(piece - layout->pieces);
    return FERRY_OK;
}

ferry_status fy_lay_out(fy_layout *layout, fy_marks *marks, const fy_roots *roots, int threads)
{
    layout->align = FY_LARGE_ALIGN;
    FY_TRY(fy_settle(layout, marks, threads));
    FY_TRY(fy_rank(layout, marks, roots, threads));
    FY_TRY(fy_place_specials(layout, marks, roots, threads));
    const fy_part *end = &layout->parts[layout->part_count];
    layout->size = end->offset;
    FY_TRY(place_solids(layout));
    FY_TRY(place_scratch(layout));
    if (!(layout->prints = fy_arena_take(&layout->arena, end->first_link, 1)))
        return FERRY_ERROR_HOST_MEMORY;
    return cut_pieces(layout, threads);
}

void fy_layout_free(fy_layout *layout)
{
    fy_arena_free(&layout->arena);
    *layout = (fy_layout){0};
}
