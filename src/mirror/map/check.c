#include "mirror/map/check.h"

#ifndef NDEBUG
/* An object that runs over its leaf's end has marked the rest in the next. */
static void check_tag(const fy_marks *marks, const fy_leaf *leaf, size_t word)
{
    const uint8_t tag = leaf->tags[word];
    const fy_shape *shape = &marks->shapes.by_tag[tag];
    const size_t words = fy_ones(marks->shapes.words[tag]);
    assert(tag < marks->shapes.count && shape->describe);
    assert(!(fy_plane_of(shape->slots, FERRY_CURSORS_) & ~fy_plane_of(shape->slots, FERRY_LINKS_)));
    for (size_t plane = 0; words && plane < FERRY_PLANES_; plane++)
        assert(fy_plane_of(shape->slots, plane) >> words == 0);
    if (word + words > FY_LEAF_WORDS) {
        const fy_leaf *next = fy_find_leaf(marks, leaf->host + FY_LEAF_SPAN);
        assert(next && fy_bit(&next->spilled_words, word + words - FY_LEAF_WORDS - 1));
    }
}

void fy_check_marks(const fy_marks *marks, const fy_listed_leaf *leaves, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const fy_leaf *leaf = leaves[i].leaf;
        assert(leaf->host == leaves[i].host && leaf == fy_find_leaf(marks, leaf->host));
        assert(i == 0 || leaves[i - 1].host < leaf->host);
        assert((leaf->align & (leaf->align - 1)) == 0);
        for (size_t word = 0; word < FY_LEAF_WORDS; word++)
            if (leaf->tags[word])
                check_tag(marks, leaf, word);
    }
}

/* The two lookups undo each other. */
static void check_byte(const fy_map *map, uintptr_t address, size_t offset)
{
    uintptr_t found = 0;
    assert(fy_offset_of(map, address) == offset);
    assert(fy_map_find_host(map, offset, &found) == FY_SENT && found == address);
}

static void check_cell(const fy_map *map, size_t at)
{
    size_t offset = map->cells[at].offset;
    assert(map->cells[at].room && map->hosts[at] % FY_CELL_SPAN == 0);
    FY_EACH_BIT (word, 0, map->cells[at].room) {
        const uint8_t sent =
            map->mask ? map->mask[(offset - map->packed_begin) / FY_WORD] : FY_WHOLE;
        assert(fy_is_packed(map, offset));
        assert(sent == FY_WHOLE || !fy_plane_has(map, FERRY_LINKS_, offset));
        assert(fy_plane_has(map, FERRY_LINKS_, offset) ||
               !fy_plane_has(map, FERRY_CURSORS_, offset));
        if (sent && (offset == map->cells[at].offset || word % 16 == 0))
            check_byte(map, map->hosts[at] + word * FY_WORD + fy_lowest(sent),
                       offset + fy_lowest(sent));
        offset += FY_WORD;
    }
    assert(at + 1 == map->cell_count || offset <= map->cells[at + 1].offset);
}

void fy_check_map(const fy_map *map)
{
    assert(map->origin <= map->begin && map->begin <= map->results_end &&
           map->results_end <= map->packed_begin);
    assert(map->packed_end < map->end && map->end <= map->scratch && map->scratch <= map->limit);
    assert(map->begin % FY_CELL_SPAN == 0 && map->packed_begin % FY_CELL_SPAN == 0);
    for (size_t at = 0; at < map->cell_count; at++)
        check_cell(map, at);
    for (size_t i = 0; i < fy_solid_count(map); i++) {
        const fy_solid *solid = &map->solids[i];
        assert(i == 0 || solid[-1].offset + solid[-1].size <= solid->offset);
        check_byte(map, solid->host, solid->offset);
        check_byte(map, solid->host + solid->size - 1, solid->offset + solid->size - 1);
    }
    for (size_t i = 1; i < map->special_count; i++)
        assert(map->specials[i - 1].offset + FY_WORD <= map->specials[i].offset);
    for (size_t i = 1; i < map->stretches.count; i++) {
        const fy_note *before = &map->stretches.items[i - 1];
        assert(before->address + before->value / FY_MOVES <= before[1].address);
    }
}
#endif
