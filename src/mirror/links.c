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
    links->kernels = kernels;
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

void fy_translate_links(fy_translation *links, const fy_layout *layout)
{
    links->nowhere =
        links->kernels->translate(layout, links->part, links->links.host + links->first,
                                  links->device + links->first, links->end - links->first);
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

/* Where a part's links differ from their record. */
typedef struct changes {
    size_t inside; /* the first among those selected, or FY_NOWHERE */
    bool outside;
    uint64_t digest;
    uint8_t prints[FY_LEAF_GRANULES];
} changes;

static void add_change(changes *found, const fy_translation *links, size_t index)
{
    if (index < links->first || index >= links->end)
        found->outside = true;
    else if (found->inside == FY_NOWHERE)
        found->inside = index;
}

/* One link in 256 keeps its print when it changes. The digest has then moved by a multiple of that
 * link's weight, which gives back the link as it was. */
static size_t unprinted_change(const fy_translation *links, const fy_layout *layout,
                               uint64_t digest)
{
    const int64_t moved = (int64_t)(digest - links->part->digest);
    for (size_t i = 0; i < links->links.count; i++) {
        const uintptr_t link = links->links.host[i];
        const uintptr_t was = link - (uintptr_t)(moved / (int64_t)fy_weight_of(i));
        if (moved % (int64_t)fy_weight_of(i) == 0 && fy_print_of(was) == fy_print_of(link) &&
            (!was || fy_link_for(layout, was)))
            return i;
    }
    return links->first; /* no telling, so suspect those that are being asked about */
}

static void find_changes(changes *found, const fy_translation *links, const fy_layout *layout)
{
    const uint8_t *recorded = layout->prints + links->part->first_link;
    const size_t count = links->links.count;
    found->inside = FY_NOWHERE;
    found->outside = false;
    found->digest = links->kernels->fingerprint(links->links.host, found->prints, count);
    if (memcmp(found->prints, recorded, count) != 0) {
        for (size_t i = 0; i < count; i++)
            if (found->prints[i] != recorded[i])
                add_change(found, links, i);
    } else if (found->digest != links->part->digest) {
        add_change(found, links, unprinted_change(links, layout, found->digest));
    }
}

/* A range leaves the digest alone if all that changed is outside it, so that it stays evidence. */
static void record_links(const fy_translation *links, const fy_layout *layout)
{
    uint8_t *recorded = layout->prints + links->part->first_link;
    const size_t selected = links->end - links->first;
    if (selected == links->links.count) {
        links->part->digest = links->kernels->fingerprint(links->links.host, recorded, selected);
        return;
    }
    changes found;
    find_changes(&found, links, layout);
    if (found.inside == FY_NOWHERE)
        return;
    links->part->digest = found.digest;
    memcpy(recorded + links->first, found.prints + links->first, selected);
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
    changes found;
    find_changes(&found, links, layout);
    return found.inside == FY_NOWHERE ? 0 : slot_of(links, layout, found.inside);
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
    return layout->prints[index] != fy_print_of(fy_read_word((const void *)slot));
}
