#include "mirror/map/map.h"

#include <stdlib.h>

/* Smaller tables come from malloc, so that a small mirror keeps only what it needs. */
#define WORTH_AN_ARENA (256 * FY_KIB)

typedef struct fy_table {
    struct fy_table *next;
    size_t size;
    union {
        fy_arena arena; /* if it is large */
        uint64_t first;
    };
} fy_table;

static bool is_large(const fy_table *table)
{
    return table->size >= WORTH_AN_ARENA;
}

static size_t held_by(const fy_table *table)
{
    return is_large(table) ? sizeof *table + table->arena.size
                           : offsetof(fy_table, first) + table->size;
}

static void *contents_of(fy_table *table)
{
    return is_large(table) ? *(void **)(table + 1) : &table->first;
}

void *fy_map_take(fy_map *map, size_t size, bool zeroed)
{
    fy_table *table =
        malloc(size < WORTH_AN_ARENA ? fy_max(offsetof(fy_table, first) + size, sizeof *table)
                                     : sizeof *table + sizeof(void *));
    if (!table) {
        fy_fail_memory(size, "side tables");
        return NULL;
    }
    *table = (fy_table){.next = map->tables, .size = size};
    if (is_large(table) && !(*(void **)(table + 1) = fy_arena_take(&table->arena, 1, size))) {
        free(table);
        return NULL;
    }
    map->tables = table;
    map->table_bytes += held_by(table);
    return zeroed ? memset(contents_of(table), 0, size) : contents_of(table);
}

void fy_map_give_back(fy_map *map, const void *taken)
{
    for (fy_table **link = &map->tables; *link; link = &(*link)->next) {
        fy_table *table = *link;
        if (contents_of(table) == taken) {
            *link = table->next;
            map->table_bytes -= held_by(table);
            if (is_large(table))
                fy_arena_free(&table->arena);
            free(table);
            return;
        }
    }
}

void fy_map_free(fy_map *map)
{
    while (map->tables)
        fy_map_give_back(map, contents_of(map->tables));
    *map = (fy_map){0};
}

/* ---- From the host to the image -------------------------------------------------------------- */

/* Where a leaf is cut up, several cells may have room for one word. At most one sends it. */
static size_t packed_offset(const fy_map *map, uintptr_t address)
{
    const fy_index_entry *entry = map->index ? fy_index_entry_for(map, address) : NULL;
    if (!entry || !entry->key)
        return FY_NOWHERE;
    if (entry->present) {
        const fy_cell *cell = fy_cell_in(
            &(fy_leaf_cells){entry->key, entry->present, map->cells + entry->first}, address);
        return cell ? fy_offset_in(cell, address) : FY_NOWHERE;
    }

    const size_t word = address / FY_WORD % FY_CELL_WORDS;
    size_t offset = FY_NOWHERE;
    for (size_t at = entry->first; at < map->cell_count && map->hosts[at] <= entry->key; at++) {
        const fy_cell *cell = &map->cells[at];
        if (address - map->hosts[at] < FY_CELL_SPAN && fy_bit(&cell->room, word)) {
            offset = cell->offset + fy_ones(cell->room & fy_low_bits(word)) * FY_WORD +
                     address % FY_WORD;
            if (fy_is_packed_and_sent(map, offset))
                break;
        }
    }
    return offset;
}

static const fy_solid *solid_with(const fy_map *map, uintptr_t address)
{
    for (size_t group = 0, first = 0; group < FY_SOLID_GROUPS; first = map->solid_ends[group++]) {
        if (first == map->solid_ends[group])
            continue;
        const size_t before = fy_count_up_to(map->solids + first, map->solid_ends[group] - first,
                                             sizeof(fy_solid), address);
        const fy_solid *solid = before ? &map->solids[first + before - 1] : NULL;
        if (solid && address - solid->host < solid->size)
            return solid;
    }
    return NULL;
}

static fy_spot find_byte(const fy_map *map, uintptr_t address, size_t *offset)
{
    *offset = packed_offset(map, address);
    if (fy_is_packed_and_sent(map, *offset))
        return FY_SENT;
    const fy_solid *solid = solid_with(map, address);
    if (solid)
        *offset = solid->offset + (address - solid->host);
    if (solid && !solid->has_left)
        return FY_SENT;
    return *offset == FY_NOWHERE ? FY_OUTSIDE : FY_GONE;
}

size_t fy_offset_of(const fy_map *map, uintptr_t address)
{
    size_t offset = 0;
    return find_byte(map, address, &offset) == FY_SENT ? offset : FY_NOWHERE;
}

const fy_empty *fy_empty_at(const fy_map *map, uintptr_t address)
{
    const fy_empty *empties = map->empties;
    const size_t before = fy_count_up_to(empties, map->empty_count, sizeof *empties, address);
    return before && empties[before - 1].address == address ? &empties[before - 1] : NULL;
}

fy_spot fy_map_find(const fy_map *map, uintptr_t address, size_t *offset)
{
    const fy_spot spot = find_byte(map, address, offset);
    if (spot == FY_SENT)
        return spot;
    const size_t last = fy_offset_of(map, address - 1);
    if (last != FY_NOWHERE && !fy_is_packed_and_sent(map, last + 1)) {
        *offset = last + 1;
        return FY_END;
    }
    const fy_empty *empty = fy_empty_at(map, address);
    if (!empty)
        return spot;
    const size_t token = (size_t)(empty - map->empties);
    *offset = empty->offset ? empty->offset : map->end + (token + 1) * FY_TOKEN;
    return FY_EMPTY;
}

/* A million lines may ask about one array, so its whole words are compared in bulk. */
static bool mask_has_all(const uint8_t *mask, size_t begin, size_t end)
{
    for (; begin < end && begin % FY_WORD != 0; begin++)
        if (!fy_mask_has(mask, begin))
            return false;
    for (; begin < end && end % FY_WORD != 0; end--)
        if (!fy_mask_has(mask, end - 1))
            return false;
    const uint8_t *words = mask + begin / FY_WORD;
    const size_t count = (end - begin) / FY_WORD;
    return count == 0 || (words[0] == FY_WHOLE && memcmp(words, words + 1, count - 1) == 0);
}

static bool solids_have_all(const fy_map *map, uintptr_t begin, uintptr_t end)
{
    const fy_solid *solid = solid_with(map, begin);
    for (; solid->host + solid->size < end; solid++)
        if (solid + 1 == map->solids + fy_solid_count(map) || solid[1].has_left ||
            solid[1].offset != solid->offset + solid->size)
            return false;
    return true;
}

bool fy_map_has(const fy_map *map, uintptr_t address, size_t size, size_t *offset)
{
    assert(size > 0);
    *offset = fy_offset_of(map, address);
    if (*offset == FY_NOWHERE || size > map->end - *offset ||
        fy_offset_of(map, address + size - 1) != *offset + size - 1)
        return false;
    if (!fy_is_packed(map, *offset))
        return solids_have_all(map, address, address + size);
    const size_t begin = *offset - map->packed_begin;
    return fy_is_packed(map, *offset + size - 1) &&
           (!map->mask || mask_has_all(map->mask, begin, begin + size));
}

/* ---- From the image to the host -------------------------------------------------------------- */

/* Most heaps are about evenly dense. */
static size_t likely_cell(const fy_map *map, size_t offset)
{
    const double share =
        (double)(offset - map->packed_begin) / (double)(map->packed_end - map->packed_begin);
    return (size_t)(share * (double)(map->cell_count - 1));
}

void fy_expect_offset(const fy_map *map, size_t offset)
{
    if (fy_is_packed(map, offset)) {
        __builtin_prefetch(&map->cells[likely_cell(map, offset)], 0, 2);
        __builtin_prefetch(&map->hosts[likely_cell(map, offset)], 0, 2);
        if (map->mask)
            __builtin_prefetch(fy_mask_near(map, offset), 0, 2);
    }
}

/* It guesses, and widens the search from there. */
size_t fy_cell_at(const fy_map *map, size_t offset)
{
    const fy_cell *cells = map->cells;
    size_t low = likely_cell(map, offset);
    size_t high = low + 1;
    for (size_t reach = 2; low > 0 && cells[low].offset > offset; reach *= 4) {
        high = low;
        low -= fy_min(low, reach);
    }
    for (size_t reach = 2; high < map->cell_count && cells[high].offset <= offset; reach *= 4) {
        low = high;
        high = fy_min(high + reach, map->cell_count);
    }
    const size_t before = fy_count_up_to(&cells[low].offset, high - low, sizeof *cells, offset);
    return low + before - (before > 0);
}

const fy_solid *fy_solids_from(const fy_map *map, size_t offset)
{
    if (!map->solids)
        return NULL;
    const fy_solid *solid = map->solids + fy_count_up_to(&map->solids->offset, fy_solid_count(map),
                                                         sizeof(fy_solid), offset);
    return solid > map->solids && offset - solid[-1].offset < solid[-1].size ? solid - 1 : solid;
}

fy_special *fy_specials_from(const fy_map *map, size_t offset)
{
    if (!map->specials || offset < FY_WORD)
        return map->specials;
    return map->specials +
           fy_count_up_to(map->specials, map->special_count, sizeof(fy_special), offset - FY_WORD);
}

fy_special *fy_special_at(const fy_map *map, size_t offset)
{
    fy_special *special = fy_specials_from(map, offset);
    return special && special < map->specials + map->special_count && special->offset == offset
               ? special
               : NULL;
}

const fy_note *fy_stretches_from(const fy_map *map, size_t offset)
{
    const fy_note *first = map->stretches.items;
    const size_t before = fy_count_up_to(first, map->stretches.count, sizeof *first, offset);
    if (before == 0)
        return first;
    const fy_note *last = &first[before - 1];
    return offset - last->address < last->value / FY_MOVES ? last : last + 1;
}

static const fy_solid *solid_at(const fy_map *map, size_t offset)
{
    const fy_solid *solid = fy_solids_from(map, offset);
    return solid && solid < map->solids + fy_solid_count(map) && solid->offset <= offset ? solid
                                                                                         : NULL;
}

unsigned fy_moves_at(const fy_map *map, size_t offset)
{
    if (!fy_is_packed(map, offset)) {
        const fy_solid *solid = solid_at(map, offset);
        return solid && !solid->has_left ? solid->moves : 0;
    }
    const fy_note *stretch = fy_stretches_from(map, offset);
    const bool within = stretch && stretch < map->stretches.items + map->stretches.count &&
                        stretch->address <= offset;
    return within ? stretch->value % FY_MOVES : FY_BOTH_WAYS;
}

/* The opposite of find_byte. It sets `address` for FY_GONE too. */
static fy_spot find_host_byte(const fy_map *map, size_t offset, uintptr_t *address)
{
    if (fy_is_packed(map, offset)) {
        const size_t at = fy_cell_at(map, offset);
        const size_t within = offset - map->cells[at].offset;
        if (within >= fy_ones(map->cells[at].room) * FY_WORD)
            return FY_OUTSIDE;
        const uint64_t word = fy_unpack_bits(map->loops->is_vector, UINT64_C(1) << within / FY_WORD,
                                             map->cells[at].room);
        *address = map->hosts[at] + fy_lowest(word) * FY_WORD + within % FY_WORD;
        return fy_is_packed_and_sent(map, offset) ? FY_SENT : FY_GONE;
    }
    const fy_solid *solid = solid_at(map, offset);
    if (!solid)
        return FY_OUTSIDE;
    *address = solid->host + (offset - solid->offset);
    return solid->has_left ? FY_GONE : FY_SENT;
}

fy_spot fy_map_find_host(const fy_map *map, size_t offset, uintptr_t *address)
{
    if (offset < map->origin || offset >= map->limit + (map->limit > map->scratch))
        return FY_OUTSIDE;
    if (offset < map->begin || offset >= map->scratch)
        return FY_OWNED;
    const fy_spot own = find_host_byte(map, offset, address);
    if (own == FY_SENT)
        return own;
    uintptr_t last = 0;
    const fy_spot before = find_host_byte(map, offset - 1, &last);
    const fy_empty *empty = before == FY_GONE ? fy_empty_at(map, last + 1) : NULL;
    if (before == FY_SENT || (empty && empty->offset == offset)) {
        *address = last + 1;
        return empty ? FY_EMPTY : FY_END;
    }
    if (before == FY_GONE && own == FY_OUTSIDE)
        *address = last + 1;
    const size_t token = (offset - map->end) / FY_TOKEN - 1;
    if (offset < map->end || (offset - map->end) % FY_TOKEN != 0 || token >= map->empty_count)
        return FY_GONE;
    *address = map->empties[token].address;
    return FY_EMPTY;
}

uintptr_t fy_fixed_bits(const fy_map *map, uintptr_t word)
{
    const fy_notes bytes = map->fixed_bytes;
    const size_t before =
        fy_count_up_to(bytes.items, bytes.count, sizeof(fy_note), word + FY_WORD - 1);
    const size_t offset = before ? bytes.items[before - 1].address - word : FY_WORD;
    return offset < FY_WORD ? (uintptr_t)UINT8_MAX << offset * 8 : UINTPTR_MAX;
}
