#include "mirror/transfer/patch.h"

#include "mirror/transfer/chunk.h"
#include "os/parallel.h"

enum { FIRST_PAGE = 128, LARGEST_PAGE = 4000, WORTH_A_THREAD = 1024, WRITE_AHEAD = 72 };

/* ---- Applying -------------------------------------------------------------------------------- */

static size_t entry_length(const uint64_t *entry)
{
    return entry[0] ? 2 + fy_ones(entry[1] | !entry[1]) : 4;
}

static fy_sum *sum_of(const fy_patch *patch, const uint64_t *entry)
{
    return &patch->checksums[entry[1] / FY_SUMS].sums[entry[1] % FY_SUMS];
}

FY_INLINE void apply_entry(const fy_patch *patch, const uint64_t *entry, uint64_t sign)
{
    char *host = (char *)(uintptr_t)entry[0];
    const uint64_t *difference = entry + 2;
    if (!host) { /* two pages may have changes to one chunk */
        fy_sum *sum = sum_of(patch, entry);
        __atomic_fetch_add(&sum->total, sign * entry[2], __ATOMIC_RELAXED);
        __atomic_fetch_add(&sum->moment, sign * entry[3], __ATOMIC_RELAXED);
    } else if (!entry[1] || entry[0] % FY_WORD != 0) { /* it may reach into a read-only page */
        FY_EACH_BIT (word, 0, entry[1] | !entry[1]) {
            char *bytes = host + word * FY_WORD;
            FY_EACH_BIT (byte, 0, fy_nonzero_bytes(*difference))
                bytes[byte] = (char)(bytes[byte] ^ (char)(*difference >> 8 * byte));
            difference++;
        }
    } else {
        FY_EACH_BIT (word, 0, entry[1])
            fy_store(host + word * FY_WORD,
                     fy_load(host + word * FY_WORD) ^ (uintptr_t)*difference++);
    }
}

static void apply_entries(const fy_patch *patch, const uint64_t *entry, const uint64_t *end,
                          uint64_t sign)
{
    for (; entry != end; entry += entry_length(entry))
        apply_entry(patch, entry, sign);
}

typedef struct applying {
    const fy_patch *patch;
    fy_page **pages;
} applying;

static const void *first_written(const fy_patch *patch, const uint64_t *entry)
{
    return entry[0]
               ? (const void *)(uintptr_t)(entry[0] + fy_lowest(entry[1] | !entry[1]) * FY_WORD)
               : sum_of(patch, entry);
}

static void apply_pages(void *context, size_t begin, size_t end)
{
    const applying *job = context;
    for (fy_page *const *page = job->pages + begin; page < job->pages + end; page++) {
        const uint64_t *const last = (*page)->entries + (*page)->length;
        const uint64_t *ahead = (*page)->entries;
        for (const uint64_t *entry = ahead; entry < last; entry += entry_length(entry)) {
            for (; ahead < last && ahead - entry < WRITE_AHEAD; ahead += entry_length(ahead))
                __builtin_prefetch(first_written(job->patch, ahead), 1);
            apply_entry(job->patch, entry, 1);
        }
    }
}

ferry_status fy_patch_apply(fy_patch *patch, int threads)
{
    size_t count = patch->page_count;
    if (count == 0 || patch->is_applied)
        return FERRY_OK;
    applying job = {patch, fy_arena_take(&patch->arena, count, sizeof *job.pages)};
    if (!job.pages)
        return FERRY_ERROR_HOST_MEMORY;
    for (fy_page *page = patch->pages; page; page = page->next)
        job.pages[--count] = page;
    fy_parallel_for((int)fy_min((size_t)threads, patch->length / WORTH_A_THREAD + 1),
                    patch->page_count, 1, apply_pages, &job);
    patch->is_applied = true;
    return FERRY_OK;
}

void fy_patch_undo(fy_patch *patch)
{
    for (const fy_page *page = patch->pages; page && patch->is_applied; page = page->next)
        apply_entries(patch, page->entries, page->entries + page->length, UINT64_MAX);
    patch->is_applied = false;
}

/* ---- Writing --------------------------------------------------------------------------------- */

void fy_pen_end_chunk(fy_pen *pen)
{
    if (pen->patch->is_applied)
        apply_entries(pen->patch, pen->applied, pen->next, 1);
    pen->applied = pen->next;
}

static void end_page(fy_pen *pen)
{
    fy_pen_end_chunk(pen);
    if (pen->page) {
        pen->page->length = (size_t)(pen->next - pen->page->entries);
        pen->patch->length += pen->page->length;
    }
}

bool fy_pen_turn_page(fy_pen *pen, size_t room)
{
    fy_patch *patch = pen->patch;
    const size_t last = pen->page ? (size_t)(pen->end - pen->page->entries) : 0;
    const size_t capacity = fy_max(fy_max(room, FIRST_PAGE), fy_min(4 * last, LARGEST_PAGE));
    fy_page *page =
        fy_arena_take(&patch->arena, 1, sizeof *page + capacity * sizeof *page->entries);
    if (!page) {
        patch->ran_out = true;
        return false;
    }
    end_page(pen);
    page->next = atomic_exchange(&patch->pages, page);
    patch->page_count++;
    pen->page = page;
    pen->applied = pen->next = page->entries;
    pen->end = page->entries + capacity;
    return true;
}

void fy_pen_close(fy_pen *pen)
{
    end_page(pen);
    if (pen->has_values)
        pen->patch->has_values = true;
    if (pen->has_links)
        pen->patch->has_links = true;
}

void fy_pen_sums(fy_pen *pen, size_t chunk, const fy_sum change[FY_LANES])
{
    for (size_t lane = 0; lane < FY_LANES; lane++) {
        if ((change[lane].total | change[lane].moment) && fy_pen_has_room(pen, 4)) {
            const uint64_t entry[] = {0, chunk * FY_SUMS + lane, change[lane].total,
                                      change[lane].moment};
            memcpy(pen->next, entry, sizeof entry);
            pen->next += 4;
            pen->has_values = true;
        }
    }
}

void fy_pen_suspect(fy_pen *pen, size_t offset, uintptr_t value, bool is_likely_link)
{
    pen->has_links |= is_likely_link;
    if (!fy_note_add(&pen->patch->suspects, &pen->suspects, &pen->cursor,
                     (fy_note){offset, value, NULL}))
        pen->patch->ran_out = true;
}

ferry_status fy_patch_status(const fy_patch *patch)
{
    return patch->ran_out ? fy_fail_memory(LARGEST_PAGE * sizeof(uint64_t), "a pull's changes")
                          : FERRY_OK;
}
