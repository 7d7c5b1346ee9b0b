#include "mirror/trace/marks.h"

#include "memory/devices/where.h"
#include "mirror/trace/site.h"

enum { FIRST_CAPACITY = 16 };

static fy_directory *new_directory(fy_arena *arena, size_t capacity)
{
    const size_t size = sizeof(fy_directory) + capacity * sizeof(fy_region *);
    fy_directory *table = fy_arena_take(arena, 1, size);
    if (table) {
        memset(table, 0, size);
        table->capacity = capacity;
        table->shift = 64 - (unsigned)fy_lowest(capacity);
    }
    return table;
}

ferry_status fy_marks_init(fy_marks *marks)
{
    memset(&marks->arena, 0, sizeof *marks - offsetof(fy_marks, arena));
    fy_first_error_init(&marks->error);
    fy_shapes_init(&marks->shapes);
    atomic_init(&marks->directory, new_directory(&marks->arena, FIRST_CAPACITY));
    return marks->directory ? FERRY_OK : FERRY_ERROR_HOST_MEMORY;
}

void fy_marks_free(fy_marks *marks)
{
    fy_arena_free(&marks->arena);
}

/* Clearing cold memory is slow, so it fetches as much again for later. */
static void *take_zeroed(fy_marker *marker, size_t size)
{
    void *taken = fy_cursor_take(&marker->cursor, size);
    if (!taken) {
        fy_first_error_keep(&marker->marks->error, FERRY_ERROR_HOST_MEMORY);
        return NULL;
    }
    if (marker->cursor.left >= 2 * sizeof(fy_leaf))
        fy_fetch_bytes((char *)taken + 2 * sizeof(fy_leaf), size);
    return memset(taken, 0, size);
}

static void enter_region(fy_directory *table, fy_region *region)
{
    size_t at = (size_t)(region->host / FY_REGION_SPAN * FY_GOLDEN >> table->shift);
    while (table->regions[at])
        at = (at + 1) & (table->capacity - 1);
    atomic_store_explicit(&table->regions[at], region, memory_order_release);
}

/* Under the lock. The table stays three quarters empty, so that nearly all lookups take one try. */
static fy_region *add_region(fy_marker *marker, uintptr_t address)
{
    fy_marks *marks = marker->marks;
    fy_directory *table = marks->directory;
    if (4 * marks->region_count >= table->capacity) {
        fy_directory *larger = new_directory(&marks->arena, 2 * table->capacity);
        if (!larger) {
            fy_first_error_keep(&marks->error, FERRY_ERROR_HOST_MEMORY);
            return NULL;
        }
        for (size_t i = 0; i < table->capacity; i++)
            if (table->regions[i])
                enter_region(larger, table->regions[i]);
        atomic_store_explicit(&marks->directory, table = larger, memory_order_release);
    }
    fy_region *region = take_zeroed(marker, sizeof *region);
    if (region) {
        region->host = address - address % FY_REGION_SPAN;
        enter_region(table, region);
        marks->region_count++;
    }
    return region;
}

fy_region *fy_region_for(fy_marker *marker, const ferry_site *site, uintptr_t address)
{
    fy_marks *marks = marker->marks;
    fy_region *region = fy_find_region(marks, address);
    const void *pointer = (const void *)address;
    if (fy_is_opaque(pointer) || (!region && fy_is_driver_device_memory(pointer))) {
        fy_first_error_keep(&marks->error,
                            fy_fail_at(site, FERRY_ERROR_DESCRIPTION,
                                       "points into device memory (%p); a pointer that is already "
                                       "the device's takes FERRY_KEEP",
                                       pointer));
        return NULL;
    }
    if (!region) {
        fy_spin_lock(&marks->lock);
        if (!(region = fy_find_region(marks, address)))
            region = add_region(marker, address);
        fy_spin_unlock(&marks->lock);
    }
    return region;
}

fy_leaf *fy_add_leaf(fy_marker *marker, const ferry_site *site, uintptr_t address)
{
    fy_region *region = fy_region_for(marker, site, address);
    fy_leaf *leaf = region ? take_zeroed(marker, sizeof *leaf) : NULL;
    if (!leaf)
        return NULL;
    leaf->host = address - address % FY_LEAF_SPAN;
    fy_leaf *first = NULL;
    if (atomic_compare_exchange_strong(&region->leaves[address % FY_REGION_SPAN / FY_LEAF_SPAN],
                                       &first, leaf)) {
        atomic_fetch_add_explicit(&marker->marks->leaf_count, 1, memory_order_relaxed);
        return leaf;
    }
    fy_cursor_give_back(&marker->cursor, leaf);
    return first;
}

uint64_t *fy_add_table(fy_marker *marker, uint64_t *_Atomic *place, size_t size)
{
    uint64_t *table = take_zeroed(marker, size);
    uint64_t *first = NULL;
    if (!table || atomic_compare_exchange_strong(place, &first, table))
        return table;
    fy_cursor_give_back(&marker->cursor, table);
    return first;
}

ferry_status fy_sorted_leaves(fy_marks *marks, fy_listed_leaf **leaves, size_t *count)
{
    const fy_directory *table = marks->directory;
    uintptr_t *hosts = fy_arena_take(&marks->arena, 2 * marks->region_count, sizeof *hosts);
    *leaves = fy_arena_take(&marks->arena, marks->leaf_count, sizeof **leaves);
    if (!hosts || !*leaves)
        return FERRY_ERROR_HOST_MEMORY;
    size_t regions = 0;
    for (size_t i = 0; i < table->capacity; i++)
        if (table->regions[i])
            hosts[regions++] = table->regions[i]->host;
    fy_sort(hosts, hosts + regions, regions, sizeof *hosts);

    size_t found = 0;
    for (size_t i = 0; i < regions; i++) {
        const fy_region *region = fy_find_region(marks, hosts[i]);
        for (size_t at = 0; at < FY_REGION_LEAVES; at++) {
            fy_leaf *leaf = atomic_load_explicit(&region->leaves[at], memory_order_relaxed);
            if (leaf)
                (*leaves)[found++] = (fy_listed_leaf){hosts[i] + at * FY_LEAF_SPAN, leaf};
        }
    }
    *count = found;
    return FERRY_OK;
}

void fy_postpone_bits(fy_marker *marker, uint64_t *to, uint64_t bits)
{
    for (size_t at = 0; at < sizeof bits; at += FY_WORD)
        if ((uintptr_t)(bits >> 8 * at))
            fy_add_note(marker, FY_POSTPONED,
                        (fy_note){(uintptr_t)to + at, (uintptr_t)(bits >> 8 * at), NULL});
}

ferry_status fy_mark_postponed(fy_marks *marks)
{
    fy_notes notes;
    FY_TRY(fy_notes_sort(&notes, &marks->lists[FY_POSTPONED], &marks->arena));
    marks->lists[FY_POSTPONED] = NULL;
    for (size_t i = 0; i < notes.count; i++) {
        void *word = (void *)notes.items[i].address;
        fy_store(word, fy_load(word) | notes.items[i].value);
    }
    return FERRY_OK;
}

void fy_paint_bytes(fy_marker *marker, const ferry_site *site, fy_paint paint, uintptr_t begin,
                    size_t size, size_t align)
{
    for (const uintptr_t end = begin + size; begin < end; align = 1) {
        fy_leaf *leaf = fy_leaf_for(marker, site, begin);
        if (!leaf)
            return;
        const size_t stop = fy_min(end - leaf->host, FY_LEAF_SPAN);
        fy_raise_align(leaf, align);
        const size_t first = begin - leaf->host;
        if (paint == FY_EXCEPTED || end - leaf->host > stop)
            fy_paint_leaf(marker, leaf, paint, first, stop);
        else if (stop - first > 1)
            fy_paint_leaf(marker, leaf, paint, first, stop - 1);
        else if (fy_table_for(marker, &leaf->paints[paint], FY_LEAF_WORDS)) /* to join later */
            fy_paint_leaf(marker, leaf, FY_LONE + paint, first, stop);
        begin = leaf->host + stop;
    }
}

void fy_mark_cells(fy_marker *marker, const ferry_site *site, size_t plane, uintptr_t address,
                   const uint64_t *bits, uint32_t cells)
{
    fy_leaf *leaf = fy_leaf_for(marker, site, address);
    uint64_t *planes =
        leaf ? fy_table_for(marker, &leaf->planes, sizeof(uint64_t[FY_PLANES][FY_LEAF_CELLS]))
             : NULL;
    if (!planes)
        return;
    const fy_access access = fy_access_to(marker, leaf);
    uint64_t *first = &planes[fy_cell_in_planes(plane, address)];
    FY_EACH_BIT (cell, 0, cells)
        fy_mark_bits(marker, access, &first[cell], bits[cell]);
}

void fy_mark_words(fy_marker *marker, const ferry_site *site, uintptr_t object, size_t words)
{
    const size_t first = object / FY_WORD;
    for (size_t cell = first / FY_CELL_WORDS; cell * FY_CELL_WORDS < first + words; cell++)
        fy_mark_slots(marker, site, FY_OBJECTS, cell * FY_CELL_SPAN,
                      fy_bits_within(cell, first, first + words));
}

static bool claim_bit(uint64_t *bitmap, size_t index)
{
    const uint64_t bit = UINT64_C(1) << index % 64;
    return !(__atomic_load_n(&bitmap[index / 64], __ATOMIC_RELAXED) & bit) &&
           !(__atomic_fetch_or(&bitmap[index / 64], bit, __ATOMIC_RELAXED) & bit);
}

bool fy_claim_stretch(fy_marker *marker, const ferry_site *site, uintptr_t address)
{
    fy_region *region = fy_region_for(marker, site, address);
    return region && claim_bit(region->stretches, address % FY_REGION_SPAN / FY_LARGE_SIZE);
}

static fy_visited *visited_for(fy_marker *marker, fy_leaf *leaf, ferry_describe *describe,
                               size_t variety)
{
    fy_visited *added = NULL;
    for (fy_visited *head = leaf->visited;;) {
        for (fy_visited *each = head; each; each = each->next)
            if (each->describe == describe && each->variety == variety)
                return each;
        if (!added && !(added = take_zeroed(marker, sizeof *added)))
            return NULL;
        *added = (fy_visited){.next = head, .describe = describe, .variety = variety};
        if (atomic_compare_exchange_strong(&leaf->visited, &head, added))
            return added;
    }
}

bool fy_claim(fy_marker *marker, fy_leaf *leaf, ferry_describe *describe, uintptr_t address,
              size_t level)
{
    fy_visited *visited = visited_for(marker, leaf, describe, level * FY_WORD + address % FY_WORD);
    return visited && claim_bit(visited->bits, address % FY_LEAF_SPAN / FY_WORD);
}

void fy_add_note(fy_marker *marker, fy_list list, fy_note note)
{
    if (!fy_note_add(&marker->marks->lists[list], &marker->batches[list], &marker->cursor, note))
        fy_first_error_keep(&marker->marks->error, FERRY_ERROR_HOST_MEMORY);
}
