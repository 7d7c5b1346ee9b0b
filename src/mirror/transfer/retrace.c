#include "mirror/transfer/retrace.h"

#include "mirror/trace/site.h"
#include "os/parallel.h"

enum { SUSPECTS_AT_ONCE = 512 };

typedef struct fy_late_suspect {
    fy_suspect suspect;
    struct fy_late_suspect *next;
} fy_late_suspect;

/* Longer ranges are judged by their ends, since a million lines may lead to one array. */
#define LONG_RANGE (64 * FY_KIB)

void fy_for_suspects(const fy_retrace *retrace,
                     void (*work)(void *context, size_t begin, size_t end), void *context)
{
    fy_parallel_for(retrace->image->threads, retrace->suspect_count, SUSPECTS_AT_ONCE, work,
                    context);
}

static void mark_suspects(void *context, size_t begin, size_t end)
{
    const fy_retrace *retrace = context;
    for (size_t i = begin; i < end; i++)
        fy_set_bit_shared(retrace->suspected,
                          fy_word_index(&retrace->image->moving.map, retrace->suspects[i].offset));
}

static void forget_lines_to_empties(const fy_retrace *retrace)
{
    memset(retrace->lines_to_empties, 0, retrace->image->moving.map.empty_count * sizeof(size_t));
}

ferry_status fy_retrace_prepare(fy_retrace *retrace)
{
    const fy_map *map = &retrace->image->moving.map;
    const size_t words = retrace->bitmap_words = fy_word_index(map, map->end) / 64 + 2;
    uint64_t *bits = fy_arena_take(&retrace->arena, 5 * words, sizeof *bits);
    if (!bits || !(retrace->lines_to_empties =
                       fy_arena_take(&retrace->arena, map->empty_count + 1, sizeof(size_t))))
        return FERRY_ERROR_HOST_MEMORY;
    forget_lines_to_empties(retrace);
    retrace->suspected = memset(bits, 0, 5 * words * sizeof *bits);
    retrace->links = bits + words;
    retrace->cursors = bits + 2 * words;
    retrace->reached = bits + 3 * words;
    retrace->borders = bits + 4 * words;
    fy_for_suspects(retrace, mark_suspects, retrace);
    return FERRY_OK;
}

void fy_retrace_restart(const fy_retrace *retrace)
{
    memset(retrace->reached, 0, retrace->bitmap_words * sizeof *retrace->reached);
    memset(retrace->borders, 0, retrace->bitmap_words * sizeof *retrace->borders);
    forget_lines_to_empties(retrace);
}

/* ---- Keeping within the mirror --------------------------------------------------------------- */

bool fy_is_within(const fy_image *image, const fy_readable *readable, uintptr_t address,
                  size_t size, size_t *offset)
{
    size_t last = 0;
    if (readable && fy_readable_from(readable, address) < size)
        return false;
    if (size < LONG_RANGE)
        return fy_image_has(image, address, size, offset);
    return size != SIZE_MAX && fy_image_has(image, address, 1, offset) &&
           fy_image_has(image, address + size - 1, 1, &last) && last - *offset == size - 1;
}

static bool is_read(const ferry_site *site)
{
    return site->describe || site->holds_pointers || fy_site_includes(site);
}

/* No description has reason to name each word of the mirror more than a few times. */
static bool has_run_too_long(const fy_image *image, const fy_line *line)
{
    return line->lines_before > image->moving.map.end + 1024;
}

static size_t size_led_to(const fy_line *line)
{
    return line->site->kind == FERRY_SITE_INSIDE ? 0 : fy_size_of(line->site, line->count);
}

static bool leads_on(const fy_line *line)
{
    return (fy_site_is_link(line->site) || fy_site_includes(line->site)) && line->target;
}

/* The next lines may read what this one leads to, even if it is plain data. */
static bool leads_to_unmapped(const fy_image *image, const fy_readable *readable,
                              const fy_line *line)
{
    return readable && line->block == FY_NO_BLOCK && leads_on(line) && size_led_to(line) > 0 &&
           fy_readable_from(readable, line->target) == 0 &&
           fy_offset_of(&image->moving.map, line->target) != FY_NOWHERE;
}

fy_verdict fy_keep_within(const fy_image *image, const fy_readable *readable, const fy_line *line)
{
    size_t offset = 0;
    if (has_run_too_long(image, line) || leads_to_unmapped(image, readable, line) ||
        (line->slot && !fy_is_within(image, readable, line->slot, FY_WORD, &offset)))
        return FY_END_BODY;
    const size_t size = fy_size_of(line->site, line->count);
    if (!is_read(line->site) || !line->target || size == 0 || line->block == FERRY_SITE_RESULT)
        return FY_SKIP;
    if (!fy_is_within(image, readable, line->target, size, &offset))
        return FY_END_BODY;
    return line->site->describe ? FY_ONLY_FOLLOW : FY_SKIP;
}

/* ---- What is reached ------------------------------------------------------------------------- */

void fy_reach(const fy_retrace *retrace, size_t offset, size_t size)
{
    const fy_map *map = &retrace->image->moving.map;
    if (offset < map->begin)
        return;
    const size_t first = fy_word_index(map, offset);
    const size_t end = fy_word_index(map, offset + size - 1) + 1;
    const bool was_reached =
        size >= LONG_RANGE &&
        __atomic_load_n(&retrace->reached[first / 64], __ATOMIC_RELAXED) >> first % 64 & 1 &&
        __atomic_load_n(&retrace->reached[(end - 1) / 64], __ATOMIC_RELAXED) >> (end - 1) % 64 & 1;
    for (size_t at = first / 64; !was_reached && at * 64 < end; at++)
        fy_or_shared(&retrace->reached[at], fy_bits_within(at, first, end));
}

/* An empty array may lie just where another block ends, and must not hold on to that. If more
 * lines lead there than did in the send, a kernel has advanced a pointer to the block's end. */
static bool is_end_of_own_block(const fy_retrace *retrace, uintptr_t target)
{
    const fy_map *map = &retrace->image->moving.map;
    const fy_empty *empty = fy_empty_at(map, target);
    return !empty || __atomic_add_fetch(&retrace->lines_to_empties[empty - map->empties], 1,
                                        __ATOMIC_RELAXED) > empty->lines;
}

/* A plain array keeps the length that it was sent with, whatever its count has become. */
void fy_reach_target(const fy_retrace *retrace, uintptr_t target, size_t size)
{
    size_t offset = 0;
    const fy_map *map = &retrace->image->moving.map;
    if (size > 0 && fy_is_within(retrace->image, NULL, target, size, &offset)) {
        fy_reach(retrace, offset, size);
        return;
    }
    const fy_spot spot = fy_map_find(map, target, &offset);
    if (spot == FY_SENT || (spot == FY_END && is_end_of_own_block(retrace, target)))
        fy_reach(retrace, offset - (spot == FY_END), 1);
}

void fy_reach_inside(const fy_retrace *retrace, uintptr_t target)
{
    const fy_map *map = &retrace->image->moving.map;
    size_t offset = 0;
    const fy_spot spot = fy_map_find(map, target, &offset);
    if (spot == FY_SENT && offset % FY_WORD == 0 && fy_offset_of(map, target - 1) == offset - 1)
        fy_set_bit_shared(retrace->borders, fy_word_index(map, offset));
    else if (spot == FY_SENT || (spot == FY_END && !fy_empty_at(map, target)))
        fy_reach(retrace, offset - (spot == FY_END), 1);
}

void fy_settle_borders(const fy_retrace *retrace)
{
    uint64_t *reached = retrace->reached;
    for (size_t at = retrace->bitmap_words; at-- > 0;)
        reached[at] |=
            retrace->borders[at] & ~(reached[at] << 1 | (at ? reached[at - 1] >> 63 : 0));
}

static void reach_by_line(const fy_retrace *retrace, const fy_line *line, size_t size)
{
    if (line->site->kind == FERRY_SITE_INSIDE)
        fy_reach_inside(retrace, line->target);
    else
        fy_reach_target(retrace, line->target, size);
}

static fy_verdict see_input(void *context, fy_line *line)
{
    const fy_retrace *retrace = context;
    const fy_image *image = retrace->image;
    if (leads_on(line))
        reach_by_line(retrace, line, size_led_to(line));
    const bool is_elsewhere = line->site->describe && line->slot &&
                              fy_offset_of(&image->moving.map, line->target) == FY_NOWHERE;
    const fy_verdict verdict = fy_keep_within(image, retrace->readable, line);
    return is_elsewhere && !has_run_too_long(image, line) ? FY_SKIP : verdict;
}

ferry_status fy_retrace_inputs(fy_retrace *retrace)
{
    const fy_readable *own = retrace->readable;
    fy_readable *readable = own ? NULL : fy_readable_snapshot();
    retrace->readable = own ? own : readable;
    forget_lines_to_empties(retrace); /* all lines run again */
    const ferry_status status = fy_watch(retrace->roots, retrace->image->threads,
                                         (fy_watcher){see_input, .context = retrace});
    retrace->readable = own;
    fy_readable_free(readable);
    return status;
}

/* ---- Slots ----------------------------------------------------------------------------------- */

fy_suspect *fy_suspect_at(const fy_retrace *retrace, size_t offset)
{
    if (!fy_bit(retrace->suspected, fy_word_index(&retrace->image->moving.map, offset)))
        return NULL;
    const size_t before =
        fy_count_up_to(retrace->suspects, retrace->suspect_count, sizeof(fy_suspect), offset);
    return before && retrace->suspects[before - 1].offset == offset ? &retrace->suspects[before - 1]
                                                                    : NULL;
}

/* In a packed struct two lines may run at once on neighbouring slots, but never on half of one. */
static void put_word(uintptr_t address, uintptr_t value)
{
    if (address % FY_WORD != 0)
        fy_store((void *)address, value);
    else if (__atomic_load_n((uintptr_t *)address, __ATOMIC_RELAXED) != value)
        __atomic_store_n((uintptr_t *)address, value, __ATOMIC_RELAXED);
}

/* With no gap between two objects, a pointer there could mean either. */
static bool is_ambiguous(const fy_image *image, const fy_suspect *suspect)
{
    uintptr_t before = 0;
    return !image->moving.map.has_cursors && suspect->spot == FY_SENT && suspect->raw &&
           fy_image_find_host(image, suspect->raw - image->link_base - 1, &before) == FY_SENT &&
           before + 1 != suspect->target;
}

static void describe_suspect(fy_retrace *retrace, fy_suspect *suspect, fy_line *line,
                             bool is_cursor)
{
    size_t offset = 0;
    const size_t size = fy_size_of(line->site, line->count);
    const bool is_one = suspect->raw && line->site->kind == FERRY_SITE_ONE;
    /* What looks like an end may be the start of a neighbour that has left. */
    const bool fits = suspect->spot == FY_SENT
                          ? !is_one || fy_image_has(retrace->image, suspect->target, size, &offset)
                          : !is_one || !retrace->image->moving.map.has_lost_objects;
    const bool is_stray = suspect->spot < FY_EMPTY || !fits;
    const fy_fault found = {FY_OVERRUN, suspect->address, .site = line->site};
    suspect->site = line->site;
    if (is_stray)
        suspect->is_stray = true;
    line->target = !is_stray ? suspect->target : suspect->was_link ? suspect->before : 0;
    put_word(suspect->address, line->target);

    if (!fy_site_is_followed(line->site) && is_ambiguous(retrace->image, suspect))
        fy_report(&retrace->fault, (fy_fault){FY_AMBIGUOUS, suspect->address, .site = line->site});
    /* The host's old link must go with the new values, or it cannot stand in. */
    if (is_stray &&
        (!suspect->was_link || (line->target && !is_cursor &&
                                !fy_is_within(retrace->image, NULL, line->target, size, &offset))))
        fy_report(&retrace->fault, found);
}

/* The first line to name it decides. Others find the host's word as that one left it. */
static void describe_late(fy_retrace *retrace, size_t offset, fy_line *line, bool is_cursor)
{
    const size_t word = fy_word_index(&retrace->image->moving.map, offset);
    fy_spin_lock(&retrace->lock);
    line->target = fy_load((const void *)line->slot);
    fy_suspect found = {offset, line->slot, line->target, line->target, .was_link = false};
    found.spot = fy_link_from(retrace->image, found.raw, &found.target);
    const bool is_hosts = found.spot < FY_EMPTY && (retrace->trusts_host || is_cursor);
    if (!(__atomic_load_n(&retrace->links[word / 64], __ATOMIC_RELAXED) >> word % 64 & 1) &&
        !is_hosts) {
        fy_late_suspect *late = fy_arena_take(&retrace->arena, 1, sizeof *late);
        if (late) {
            *late = (fy_late_suspect){found, retrace->late};
            retrace->late = late;
            retrace->late_count++;
            describe_suspect(retrace, &late->suspect, line, is_cursor);
            fy_set_bit_shared(retrace->links, word);
        } else {
            retrace->ran_out = true;
            line->target = 0;
        }
    }
    fy_spin_unlock(&retrace->lock);
}

static void see_slot(fy_retrace *retrace, size_t offset, fy_line *line)
{
    const fy_map *map = &retrace->image->moving.map;
    const ferry_site *site = line->site;
    const size_t word = fy_word_index(map, offset);
    fy_suspect *suspect = fy_suspect_at(retrace, offset);
    if (!fy_site_is_link(site) && site->kind != FERRY_SITE_OUT) {
        if (suspect && site->kind == FERRY_SITE_KEEP)
            suspect->site = site;
        return;
    }
    const bool is_cursor = !fy_site_is_followed(site) || fy_size_of(site, line->count) == 0;
    const bool in_planes = offset % FY_WORD == 0 && fy_is_packed(map, offset);
    if (suspect) {
        describe_suspect(retrace, suspect, line, is_cursor);
    } else if (!fy_plane_has(map, FERRY_LINKS_, offset)) {
        if (fy_special_at(map, offset) || !retrace->suspects)
            return;
        if (!in_planes || fy_load((const void *)line->slot)) {
            describe_late(retrace, offset, line, is_cursor);
            return;
        }
    }
    if (in_planes && !(suspect && fy_special_at(map, offset))) {
        fy_set_bit_shared(retrace->links, word);
        if (is_cursor)
            fy_set_bit_shared(retrace->cursors, word);
    }
}

/* A kernel may advance a pointer, or let a count overshoot. Only what was sent is followed. */
static int64_t elements_within(const fy_retrace *retrace, const fy_line *line)
{
    size_t offset = 0;
    int64_t fitting = 0;
    for (int64_t too_many = line->count; too_many - fitting > 1;) {
        const int64_t middle = fitting + (too_many - fitting) / 2;
        *(fy_is_within(retrace->image, retrace->readable, line->target,
                       fy_size_of(line->site, middle), &offset)
              ? &fitting
              : &too_many) = middle;
    }
    return fitting;
}

static fy_verdict skip_input(fy_retrace *retrace, const fy_line *line)
{
    if (leads_on(line) && !retrace->skipped_inputs &&
        fy_offset_of(&retrace->image->moving.map, line->target) != FY_NOWHERE)
        retrace->skipped_inputs = true;
    return FY_SKIP;
}

fy_verdict fy_retrace_see(void *context, fy_line *line)
{
    fy_retrace *retrace = context;
    const fy_image *image = retrace->image;
    const ferry_site *site = line->site;
    if (line->block == FERRY_SITE_INPUT || line->block == FERRY_SITE_CONSTANT)
        return skip_input(retrace, line);

    size_t offset = 0;
    bool is_sound =
        !has_run_too_long(image, line) && !leads_to_unmapped(image, retrace->readable, line) &&
        (!line->slot || fy_is_within(image, retrace->readable, line->slot, FY_WORD, &offset));
    if (is_sound && line->slot && image->moving.map.stretches.count &&
        fy_moves_at(&image->moving.map, offset) == FY_UP)
        return skip_input(retrace, line);
    if (is_sound && line->slot && offset >= image->moving.map.begin)
        see_slot(retrace, offset, line);
    size_t size = size_led_to(line);
    bool is_followed =
        is_sound && leads_on(line) && size > 0 && is_read(site) && line->block != FERRY_SITE_RESULT;
    if (is_followed && !fy_is_within(image, retrace->readable, line->target, size, &offset)) {
        /* Later lines would read an array of pointers to its count, or an included object. */
        is_sound =
            site->describe && line->slot && fy_image_find(image, line->target, &offset) >= FY_EMPTY;
        size = fy_size_of(site, line->count = elements_within(retrace, line));
        is_followed = size > 0;
    }
    if (!is_sound) {
        fy_report(&retrace->fault,
                  (fy_fault){FY_OVERRUN, line->slot ? line->slot : line->object, .site = site});
        return FY_END_BODY;
    }
    if (is_followed)
        fy_reach(retrace, offset, size);
    else if (leads_on(line))
        reach_by_line(retrace, line, size);
    return is_followed && site->describe && offset >= image->moving.map.begin ? FY_ONLY_FOLLOW
                                                                              : FY_SKIP;
}

ferry_status fy_retrace_finish(fy_retrace *retrace, ferry_status status)
{
    if (retrace->late_count == 0)
        return retrace->ran_out ? fy_fail_memory(sizeof(fy_late_suspect), "side tables") : status;

    const size_t count = retrace->suspect_count + retrace->late_count;
    fy_suspect *all = status == FERRY_OK && !retrace->ran_out
                          ? fy_arena_take(&retrace->arena, 2 * count, sizeof *all)
                          : NULL;
    if (all)
        memcpy(all, retrace->suspects, retrace->suspect_count * sizeof *all);
    for (const fy_late_suspect *late = retrace->late; late; late = late->next) {
        if (all)
            memcpy(&all[retrace->suspect_count++], &late->suspect, sizeof *all);
        else
            put_word(late->suspect.address, late->suspect.before);
    }
    if (!all)
        return status != FERRY_OK ? status : fy_fail_memory(count * sizeof *all, "side tables");
    fy_sort(all, all + count, count, sizeof *all);
    retrace->suspects = all;
    return FERRY_OK;
}
