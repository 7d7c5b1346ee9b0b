#include "mirror/map/large.h"

#include "mirror/map/survey.h"
#include "mirror/trace/site.h"
#include "os/parallel.h"

enum { LEAVES_AT_ONCE = 64, RUNS_AT_ONCE = 256 };

/* Joins `next` to the last of `list` if they overlap, and else adds it. */
static size_t join(fy_large *list, size_t count, fy_large next, bool or_touch)
{
    fy_large *last = count ? &list[count - 1] : NULL;
    if (!last || next.begin >= last->end + or_touch) {
        list[count] = next;
        return count + 1;
    }
    last->end = fy_max(last->end, next.end);
    last->align = fy_max(last->align, next.align);
    last->is_plain &= next.is_plain && next.paint == last->paint;
    return count;
}

static bool is_painted(const fy_leaf *leaf, size_t word)
{
    bool painted = false;
    for (fy_paint paint = FY_TWO_WAY; paint <= FY_RESULT; paint++)
        painted |= leaf->paints[paint] && ((const uint8_t *)leaf->paints[paint])[word];
    return painted;
}

/* A leaf knows only the most that any paint in it needs, so look closer where that would not do.
 * Which objects have tags depends on the threads, so the `untagged` must count just the same. */
static size_t align_within(const fy_marks *marks, fy_notes untagged, const fy_large *run)
{
    size_t align = run->align;
    for (uintptr_t host = run->begin - run->begin % FY_LEAF_SPAN; host < run->end;
         host += FY_LEAF_SPAN) {
        const fy_leaf *leaf = fy_find_leaf(marks, host);
        const size_t most = leaf ? fy_max(leaf->align, marks->shapes.most_aligned) : 0;
        if (most <= align)
            continue;
        const size_t end = fy_min(run->end - host, FY_LEAF_SPAN) / FY_WORD;
        if (run->begin % most == 0 && most <= FY_LARGE_ALIGN)
            align = most;
        for (size_t word = fy_units(fy_max(run->begin, host) - host, FY_WORD);
             word < end && align < most; word++)
            align = fy_max(align, fy_max(is_painted(leaf, word) ? leaf->align : 0,
                                         marks->shapes.aligns[leaf->tags[word]]));
    }
    for (size_t i = fy_count_up_to(untagged.items, untagged.count, sizeof(fy_note), run->begin - 1);
         i < untagged.count && untagged.items[i].address < run->end; i++)
        align = fy_max(align, untagged.items[i].value);
    return align;
}

typedef struct judging {
    const fy_larges *larges;
    const fy_marks *marks;
    fy_notes notes; /* of untagged objects, and later of special slots */
} judging;

static void align_runs(void *context, size_t begin, size_t end)
{
    const judging *job = context;
    for (fy_large *run = job->larges->runs + begin; run < job->larges->runs + end; run++)
        run->align = align_within(job->marks, job->notes, run);
}

ferry_status fy_join_larges(fy_larges *larges, fy_marks *marks, fy_notes untagged, int threads)
{
    *larges = (fy_larges){0};
    fy_notes notes[FY_RESULT + 1];
    size_t total = 0;
    for (fy_paint paint = FY_TWO_WAY; paint <= FY_RESULT; paint++) {
        FY_TRY(fy_notes_sort(&notes[paint], &marks->lists[FY_LARGE + paint], &marks->arena));
        total += notes[paint].count;
    }
    if (total == 0)
        return FERRY_OK;
    if (!(larges->arrays = fy_arena_take(&marks->arena, total, 2 * sizeof(fy_large))))
        return FERRY_ERROR_HOST_MEMORY;
    larges->runs = larges->arrays + total;

    for (fy_paint paint = FY_TWO_WAY; paint <= FY_RESULT; paint++) {
        size_t count = 0;
        for (size_t i = 0; i < notes[paint].count; i++) {
            const fy_note *note = &notes[paint].items[i];
            const ferry_site *site = note->site;
            count = join(larges->arrays + larges->array_count, count,
                         (fy_large){note->address, note->address + note->value,
                                    fy_alignment_to_keep(site, note->address, note->value), site,
                                    paint, .is_plain = !site->describe && !site->holds_pointers},
                         false);
        }
        larges->array_count += count;
    }
    fy_sort(larges->arrays, larges->runs, larges->array_count, sizeof(fy_large));
    for (size_t i = 0; i < larges->array_count; i++)
        larges->run_count = join(larges->runs, larges->run_count, larges->arrays[i], true);
    fy_parallel_for(threads, larges->run_count, RUNS_AT_ONCE, align_runs,
                    &(judging){larges, marks, untagged});
    return FERRY_OK;
}

static bool has_specials(fy_notes specials, const fy_large *run)
{
    const size_t before =
        fy_count_up_to(specials.items, specials.count, sizeof(fy_note), run->end - 1);
    return before > 0 && specials.items[before - 1].address + FY_WORD > run->begin;
}

static fy_fate fate_of(const fy_large *run, const fy_large *next, const fy_marks *marks,
                       fy_notes specials)
{
    if (run->is_plain && !has_specials(specials, run) &&
        !fy_any_marked(marks, run->begin - 1, run->end + 1))
        return FY_SOLID;
    /* Packed words move whole, so it must have its last one to itself. */
    const uintptr_t room_end = fy_max(fy_round_up(run->end, FY_WORD), run->end + 1);
    const bool is_apart = run->begin % fy_max(run->align, FY_WORD) == 0 &&
                          (!next || next->begin >= room_end) &&
                          !fy_any_marked(marks, run->begin - 1, run->begin) &&
                          !fy_any_marked(marks, run->end, room_end);
    return is_apart ? FY_APART : FY_AMONG;
}

static void judge_runs(void *context, size_t begin, size_t end)
{
    const judging *job = context;
    fy_large *runs = job->larges->runs;
    for (size_t i = begin; i < end; i++)
        runs[i].fate = fate_of(&runs[i], i + 1 < job->larges->run_count ? &runs[i + 1] : NULL,
                               job->marks, job->notes);
}

typedef struct covering {
    fy_marks *marks;
    const fy_large *array;
} covering;

/* A new leaf's tags are zeros, which is an empty survey too. */
static void cover_leaves(void *context, size_t first, size_t end)
{
    const covering *job = context;
    const fy_large *array = job->array;
    fy_marker marker = fy_marker_for(job->marks);
    for (size_t i = first; i < end; i++) {
        const uintptr_t host = (array->begin / FY_LEAF_SPAN + i) * FY_LEAF_SPAN;
        fy_leaf *leaf = fy_leaf_for(&marker, array->site, host);
        if (!leaf)
            return;
        fy_raise_align(leaf, array->align);
        fy_survey_cover(leaf, &marker, array->paint, fy_max(array->begin, host) - host,
                        fy_min(array->end - host, FY_LEAF_SPAN), array->end - host > FY_LEAF_SPAN);
    }
}

ferry_status fy_settle_larges(fy_larges *larges, fy_marks *marks, fy_notes specials, int threads,
                              bool *covered)
{
    fy_large *runs = larges->runs;
    fy_parallel_for(threads, larges->run_count, RUNS_AT_ONCE, judge_runs,
                    &(judging){larges, marks, specials});

    *covered = false;
    for (size_t i = 0; i < larges->array_count; i++) {
        const fy_large *array = &larges->arrays[i];
        while (runs->end < array->end)
            runs++;
        if (runs->fate == FY_SOLID)
            continue;
        *covered = true;
        fy_parallel_for(threads, (array->end - 1) / FY_LEAF_SPAN - array->begin / FY_LEAF_SPAN + 1,
                        LEAVES_AT_ONCE, cover_leaves, &(covering){marks, array});
    }
    return fy_first_error_raise(&marks->error);
}
