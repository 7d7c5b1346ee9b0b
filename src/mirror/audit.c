/* FERRY_AUDIT=1: finds links that were never set, and pointers that no line describes. */
#include "memory/devices/where.h"
#include "mirror/mirror.h"
#include "mirror/site.h"
#include "os/checkers.h"
#include "os/readable.h"

#include <errno.h>

typedef struct audit {
    fy_readable *readable;
    const fy_layout *layout;
    fy_line found;
    const char *fault;
    uintptr_t *suspects; /* undescribed words that hold a host address */
    size_t suspect_count, room;
    uintptr_t word; /* the suspect that is within `found` */
} audit;

static ferry_status start_audit(audit *look)
{
    look->readable = fy_readable_snapshot();
    if (look->readable)
        return FERRY_OK;
    if (errno == ENOMEM)
        return fy_fail(FERRY_ERROR_HOST_MEMORY, "out of host memory for FERRY_AUDIT's memory map");
    return fy_fail(FERRY_ERROR_AUDIT, "FERRY_AUDIT cannot read this process's memory map");
}

/* SIZE_MAX for a count that the walk will refuse by itself. */
static size_t size_of(const fy_line *line)
{
    ptrdiff_t size = 0;
    return line->count < 0 || __builtin_mul_overflow(line->count, line->site->size, &size)
               ? SIZE_MAX
               : (size_t)size;
}

static bool is_device_memory(uintptr_t address)
{
    return fy_is_opaque((const void *)address) || fy_is_driver_device_memory((const void *)address);
}

static const char *pointer_fault(const audit *look, const fy_line *line)
{
    const size_t size = size_of(line);
    if (!line->target || size == 0 || size == SIZE_MAX || line->site->kind == FERRY_SITE_INSIDE)
        return NULL;
    const size_t readable = fy_readable_from(look->readable, line->target);
    if (readable == 0)
        return is_device_memory(line->target) ? NULL /* the walk says so */
                                              : "which is not readable memory; was it ever set?";
    if (readable < size)
        return "and its count runs past the end of readable memory";
    if (line->site->kind == FERRY_SITE_STRING &&
        strnlen((const char *)line->target, readable) == readable)
        return "and the string has no NUL before the end of readable memory";
    return NULL;
}

static fy_verdict test_pointer(void *context, const fy_line *line)
{
    audit *look = context;
    look->found = *line;
    look->fault = pointer_fault(look, line);
    return look->fault ? FY_STOP : FY_FOLLOW;
}

ferry_status fy_audit_walk(fy_marks *marks, const fy_roots *roots)
{
    audit look = {0};
    FY_TRY(start_audit(&look));
    const ferry_status status = fy_walk(marks, roots, 1, &(fy_observer){test_pointer, &look});
    fy_readable_free(look.readable);
    if (!look.fault)
        return status;
    return fy_fail_at(look.found.site, FERRY_ERROR_AUDIT, "holds %p, %s", (void *)look.found.target,
                      look.fault);
}

static bool is_described(const fy_layout *layout, uintptr_t word)
{
    const fy_part *part = fy_part_at(layout, word);
    const size_t offset = fy_offset_of(layout, word);
    return (part && fy_plane_has(part->cells[fy_cell_index(word)], FY_SLOT, word)) ||
           fy_special_at(layout, offset) || fy_special_at(layout, offset + FY_GRANULE - 1);
}

/* Sizes and pairs of ints land below 4 GiB, or in a sanitizer's terabytes of shadow memory. */
static bool looks_like_address(const audit *look, uintptr_t value)
{
    const uint64_t readable = fy_readable_from(look->readable, value);
    if (readable == 0 || readable >> 40)
        return false;
    return value > UINT32_MAX || fy_layout_has(look->layout, value, 1);
}

static bool is_suspect(const audit *look, uintptr_t word)
{
    uintptr_t value = fy_read_word((const void *)word);
    fy_vouch_for(&value, sizeof value); /* it may be padding */
    return looks_like_address(look, value) && !is_described(look->layout, word) &&
           !is_device_memory(value);
}

/* Elements smaller than a pointer cannot hold one, but plain bytes can hold anything. */
static bool may_hold_pointers(const ferry_site *site)
{
    return site->size >= FY_GRANULE || site->kind == FERRY_SITE_BYTES ||
           site->kind == FERRY_SITE_INCLUDE_BYTES;
}

/* Counts the suspects, and lists them too if there is a list. */
static void search_words(audit *look, uintptr_t begin, uintptr_t end)
{
    for (uintptr_t word = fy_round_up(begin, FY_GRANULE); word + FY_GRANULE <= end;
         word += FY_GRANULE)
        if (is_suspect(look, word) && look->suspect_count++ < look->room)
            look->suspects[look->suspect_count - 1] = word;
}

/* Each word is read once, however many lines reach it. */
static void search_layout(audit *look)
{
    const fy_layout *layout = look->layout;
    look->suspect_count = 0;
    for (const fy_part *part = layout->parts; part < layout->parts + layout->part_count; part++)
        for (uintptr_t word = part->host; word < part->host + FY_LEAF_SPAN; word += FY_GRANULE)
            if (fy_plane_has(part->cells[fy_cell_index(word)], FY_LIVE, word))
                search_words(look, word, word + FY_GRANULE);
    for (const fy_solid *solid = layout->solids; solid < layout->solids + layout->solid_count;
         solid++)
        search_words(look, solid->host, solid->host + solid->size);
}

static ferry_status list_suspects(audit *look, fy_arena *arena)
{
    search_layout(look);
    look->room = look->suspect_count;
    if (look->room == 0)
        return FERRY_OK;
    if (!(look->suspects = fy_arena_take(arena, look->room, 2 * sizeof(uintptr_t))))
        return FERRY_ERROR_HOST_MEMORY;
    search_layout(look);
    look->suspect_count = fy_min(look->suspect_count, look->room);
    fy_sort_by_address(look->suspects, look->suspects + look->room, look->suspect_count,
                       sizeof(uintptr_t));
    return FERRY_OK;
}

static fy_verdict find_holder(void *context, const fy_line *line)
{
    audit *look = context;
    if (!line->target || !may_hold_pointers(line->site))
        return FY_FOLLOW;
    const size_t next =
        fy_count_up_to(look->suspects, look->suspect_count, sizeof(uintptr_t), line->target - 1);
    if (next == look->suspect_count ||
        look->suspects[next] + FY_GRANULE > line->target + size_of(line))
        return FY_FOLLOW;
    look->found = *line;
    look->word = look->suspects[next];
    return FY_STOP;
}

static ferry_status report_word(const audit *look)
{
    const ferry_site *site = look->found.site;
    const size_t offset = look->word - look->found.target;
    const bool has_elements = site->size >= FY_GRANULE;
    return fy_fail_at(
        site, FERRY_ERROR_AUDIT,
        "leads to an object with an undescribed host address (%p) at offset %zu of "
        "element %zu; describe that field, name it in FERRY_KEEP or FERRY_SET, or clear "
        "it if it is unused space",
        (void *)fy_read_word((const void *)look->word), has_elements ? offset % site->size : offset,
        has_elements ? offset / site->size : 0);
}

ferry_status fy_audit_words(const fy_layout *layout, const fy_roots *roots)
{
    audit look = {.layout = layout};
    FY_TRY(start_audit(&look));
    fy_arena arena = {0};
    const ferry_status status = list_suspects(&look, &arena);
    if (status == FERRY_OK && look.suspect_count > 0)
        fy_walk_again(roots, &(fy_observer){find_holder, &look});
    fy_arena_free(&arena);
    fy_readable_free(look.readable);
    return look.word ? report_word(&look) : status;
}
