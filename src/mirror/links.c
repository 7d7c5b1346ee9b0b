#include "mirror/links.h"

#include "os/checkers.h"

void fy_add_stray(fy_strays *strays, uintptr_t slot)
{
    atomic_fetch_add(&strays->count, 1);
    uintptr_t lowest = atomic_load(&strays->lowest);
    while ((lowest == 0 || slot < lowest) &&
           !atomic_compare_exchange_weak(&strays->lowest, &lowest, slot)) {
    }
}

/* Nearly every link is one table entry and one cell away from its offset. Unlike fy_offset_of this
 * accepts the dead bytes of a granule, where only a pointer with a count of 0 can lead. */
static inline uintptr_t link_for(const fy_layout *layout, const fy_table *table, uintptr_t host)
{
    const fy_entry *entry = fy_table_find(table, fy_key(host, FY_LAYER_MAIN));
    if (entry) {
        const fy_cell cell =
            atomic_load_explicit(&entry->cells, memory_order_relaxed)[fy_cell_index(host)];
        const unsigned rank = fy_plane(cell, FY_RANK);
        /* The target's bit and those below it, at the top of a word. */
        const uint32_t up_to = fy_plane(cell, FY_SPACE) << (31 - fy_granule_index(host));
        if (__builtin_expect(up_to >> 31 && !(rank & FY_ODD_CELL), 1))
            return layout->link_base + layout->entry_offsets[entry - table->entries] + rank +
                   FY_GRANULE * (fy_count_ones(up_to) - 1) + host % FY_GRANULE;
    }
    const size_t offset = fy_offset_of(layout, host);
    return offset == FY_NOWHERE ? 0 : layout->link_base + offset;
}

uintptr_t fy_link_for(const fy_layout *layout, uintptr_t host)
{
    return host ? link_for(layout, layout->table, host) : 0;
}

bool fy_link_from(const fy_layout *layout, uintptr_t device, uintptr_t *host)
{
    const uintptr_t found = device ? fy_host_of(layout, device - layout->link_base) : 0;
    if (device && !found)
        return false;
    *host = found;
    return true;
}

static size_t links_before(const fy_translation *links, size_t offset)
{
    size_t count = 0;
    while (count < links->links.count && links->part->offset + links->links.places[count] < offset)
        count++;
    return count;
}

void fy_select_links(fy_translation *links, const fy_kernels *kernels, fy_part *part,
                     const fy_window *window)
{
    links->part = part;
    links->links.count = 0;
    if (part[1].first_link > part->first_link) {
        fy_begin_doubtful_reads();
        kernels->list_links(part, &links->links);
        fy_end_doubtful_reads();
    }
    const size_t end = window->offset + window->size;
    links->first = links_before(links, window->offset);
    links->end = end >= part[1].offset ? links->links.count : links_before(links, end);
}

/* NULLs are sifted out with no branch first. Then nothing in the second loop is mispredicted, and
 * the processor overlaps the cache misses of many links. */
void fy_translate_links(fy_translation *links, const fy_layout *layout)
{
    const uintptr_t *host = links->links.host;
    uint16_t followed[FY_LEAF_GRANULES + 1];
    size_t count = 0;
    for (size_t i = links->first, end = links->end; i < end; i++) {
        followed[count] = (uint16_t)i;
        count += host[i] != 0;
    }
    memset(links->device + links->first, 0, (links->end - links->first) * sizeof(uintptr_t));

    const fy_table *table = layout->table;
    size_t nowhere = 0;
    for (size_t i = 0; i < count; i++) {
        const uintptr_t device = link_for(layout, table, host[followed[i]]);
        links->device[followed[i]] = device;
        nowhere += device == 0;
    }
    links->nowhere = nowhere;
}

static uintptr_t slot_of(const fy_translation *links, const fy_layout *layout, size_t index)
{
    return fy_host_of(layout, links->part->offset + links->links.places[index]);
}

void fy_find_stray_links(const fy_translation *links, const fy_layout *layout, fy_strays *strays)
{
    for (size_t i = links->first; links->nowhere > 0 && i < links->end; i++) {
        const uintptr_t host = links->links.host[i];
        if (host && !links->device[i] && !fy_is_empty_target(layout, host))
            fy_add_stray(strays, slot_of(links, layout, i));
    }
}

static uint64_t mix(uintptr_t link)
{
    return link * UINT64_C(0x9e3779b97f4a7c15);
}

static uint8_t print_of(uintptr_t link)
{
    return (uint8_t)(mix(link) >> 56);
}

/* Each step is one-to-one in both the digest and the link, so no single change can be missed. */
static uint64_t digest_of(const fy_links *links)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < links->count; i++)
        digest = (digest << 23 | digest >> 41) + mix(links->host[i]);
    return digest;
}

static void record_links(const fy_translation *links, const fy_layout *layout)
{
    uint8_t *prints = layout->prints + links->part->first_link;
    for (size_t i = links->first, end = links->end; i < end; i++)
        prints[i] = print_of(links->links.host[i]);
    links->part->digest = digest_of(&links->links);
}

void fy_store_links(const fy_translation *links, const fy_layout *layout, const fy_window *window)
{
    char *buffer = window->buffer;
    const size_t shift = links->part->offset - window->offset; /* may wrap, and then wraps back */
    for (size_t i = links->first, end = links->end; i < end; i++)
        fy_write_word(buffer + (shift + links->links.places[i]), links->device[i]);
    record_links(links, layout);
}

void fy_fetch_links(fy_translation *links, const fy_layout *layout, const fy_window *window,
                    fy_strays *strays)
{
    char *buffer = window->buffer;
    const size_t shift = links->part->offset - window->offset;
    bool relinked = false;
    for (size_t i = links->first, end = links->end; i < end; i++) {
        char *staged = buffer + (shift + links->links.places[i]);
        const uintptr_t device = fy_read_word(staged);
        if (device != links->device[i]) {
            relinked = true;
            if (!fy_link_from(layout, device, &links->links.host[i]))
                fy_add_stray(strays, slot_of(links, layout, i));
        }
        fy_write_word(staged, links->links.host[i]);
    }
    if (relinked)
        record_links(links, layout);
}

uintptr_t fy_changed_link(const fy_translation *links, const fy_layout *layout)
{
    const uint8_t *prints = layout->prints + links->part->first_link;
    bool elsewhere = false;
    for (size_t i = 0; i < links->links.count; i++) {
        if (prints[i] == print_of(links->links.host[i]))
            continue;
        if (i >= links->first && i < links->end)
            return slot_of(links, layout, i);
        elsewhere = true;
    }
    return elsewhere || digest_of(&links->links) == links->part->digest ? 0 : links->part->host;
}

bool fy_link_has_changed(const fy_layout *layout, uintptr_t slot)
{
    const fy_part *part = fy_part_at(layout, slot);
    if (!part || !fy_layout_has(layout, slot, FY_GRANULE))
        return false;
    const fy_cell *cell = &part->cells[fy_cell_index(slot)];
    if (!fy_plane_has(*cell, FY_SLOT, slot))
        return fy_changed_special(
                   layout, &(fy_window){.offset = fy_offset_of(layout, slot), .size = 1}) == slot;
    size_t index =
        part->first_link + fy_ones_below(fy_plane(*cell, FY_SLOT), fy_granule_index(slot));
    while (cell > part->cells)
        index += fy_count_ones(fy_plane(*--cell, FY_SLOT));
    return layout->prints[index] != print_of(fy_read_word((const void *)slot));
}
