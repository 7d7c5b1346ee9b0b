#include "mirror/transfer/skim.h"

#include "mirror/map/survey.h"
#include "os/parallel.h"

enum { CELLS_AT_ONCE = 512 };

typedef struct skimming {
    fy_retrace *retrace;
    const fy_map *map;
    uint64_t *odd_suspects; /* a bit for each that is not plainly a link to something sent */
    uint64_t *odd_cells;    /* a bit for each word of that with any, which stays in the cache */
    atomic_bool has_odd_suspects, is_amiss;
    bool is_adding; /* the marks have been found to be in order */
    fy_marks marks;
} skimming;

/* ---- During the trace ------------------------------------------------------------------------ */

static void mark_odd_suspects(void *context, size_t begin, size_t end)
{
    skimming *job = context;
    for (const fy_suspect *suspect = job->retrace->suspects + begin;
         suspect < job->retrace->suspects + end; suspect++) {
        if (suspect->is_guessed && suspect->spot == FY_SENT)
            continue;
        const size_t word = fy_word_index(job->map, suspect->offset);
        fy_set_bit_shared(job->odd_suspects, word);
        fy_set_bit_shared(job->odd_cells, word / 64);
        if (!job->has_odd_suspects)
            job->has_odd_suspects = true;
    }
}

static fy_verdict see(void *context, fy_line *line)
{
    return fy_retrace_see(((skimming *)context)->retrace, line);
}

/* The usual case of fy_is_within, for a small object. */
static bool is_plainly_within(const skimming *job, uintptr_t object, size_t size, size_t *offset)
{
    const fy_map *map = job->map;
    const fy_cell *cell = fy_cell_for(map, object);
    const size_t first = object % FY_CELL_SPAN / FY_WORD;
    const size_t words = size / FY_WORD;
    if (!cell || object % FY_WORD != 0 || job->retrace->readable ||
        (~(cell->room >> first) & fy_low_bits(words)))
        return false;
    *offset = fy_offset_in(cell, object);
    uint8_t sent = FY_WHOLE;
    for (size_t word = 0; map->mask && word < words; word++)
        sent &= map->mask[(*offset - map->packed_begin) / FY_WORD + word];
    return sent == FY_WHOLE;
}

static bool has_odd_suspect(const skimming *job, size_t offset, size_t size)
{
    const size_t first = fy_word_index(job->map, offset);
    const size_t last = fy_word_index(job->map, offset + size - 1);
    return job->has_odd_suspects && fy_any_bit(job->odd_cells, first / 64, last / 64 + 1) &&
           fy_any_bit(job->odd_suspects, first, last + 1);
}

static bool doubts(void *context, uintptr_t objects, size_t size)
{
    const skimming *job = context;
    return job->has_odd_suspects && has_odd_suspect(job, fy_offset_of(job->map, objects), size);
}

/* Small objects leave marks, which say later that they were reached. */
static bool may_visit(skimming *job, ferry_step *step)
{
    const fy_retrace *retrace = job->retrace;
    const fy_map *map = job->map;
    const uintptr_t target = (uintptr_t)step->target;
    const bool is_small = step->count == FERRY_ONE_SMALL_;
    const size_t size = is_small ? step->site->size : fy_size_of(step->site, step->count);
    size_t offset = 0;
    if (step->count < 0) /* part of an array that has passed */
        return true;
    if (!step->site->describe) {
        fy_reach_target(retrace, target, size);
        return false;
    }
    if (!((is_small && is_plainly_within(job, target, size, &offset)) ||
          (size > 0 && fy_is_within(retrace->image, retrace->readable, target, size, &offset))) ||
        !fy_is_packed(map, offset) || (map->stretches.count && fy_moves_at(map, offset) == FY_UP)) {
        job->is_amiss = true;
        return false;
    }
    if (is_small && has_odd_suspect(job, offset, size))
        step->count = 1;
    if (!is_small)
        fy_reach(retrace, offset, size);
    return true;
}

static size_t sift(void *context, ferry_step *steps, size_t count)
{
    skimming *job = context;
    size_t passed = 0;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(fy_cell_for(job->map, (uintptr_t)steps[i].target));
    for (size_t i = 0; i < count && !job->is_amiss; i++)
        if (may_visit(job, &steps[i]))
            steps[passed++] = steps[i];
    return passed;
}

/* ---- After it -------------------------------------------------------------------------------- */

static void add_bits(uint64_t *bitmap, size_t first, uint64_t bits)
{
    fy_or_shared(&bitmap[first / 64], bits << first % 64);
    fy_or_shared(&bitmap[first / 64 + 1], bits >> 1 >> (63 - first % 64));
}

/* Whether watching would have left alone a word that a line names as a link, and that the map or
 * the pull did not take for one. */
static bool is_harmless(const skimming *job, size_t offset, uintptr_t slot, bool is_cursor)
{
    const fy_suspect *suspect = fy_suspect_at(job->retrace, offset);
    if (!fy_is_plain_word(job->map, offset))
        return false;
    if (suspect)
        return suspect->is_guessed && (suspect->spot == FY_SENT || is_cursor);
    return !fy_load((const void *)slot);
}

static void take_cell(skimming *job, size_t at)
{
    fy_retrace *retrace = job->retrace;
    const fy_map *map = job->map;
    const fy_cell cell = map->cells[at];
    const uintptr_t host = map->hosts[at];
    const fy_leaf *leaf = fy_find_leaf(&job->marks, host);
    if (!leaf)
        return;
    const fy_survey *survey = fy_survey_of(leaf);
    const size_t own = host % FY_LEAF_SPAN / FY_CELL_SPAN;
    const bool vector = map->loops->is_vector;
    const size_t first = fy_word_index(map, cell.offset);
    const size_t count = fy_ones(cell.room);
    const uint64_t cursors = fy_pack_bits(vector, survey->planes[FERRY_CURSORS_][own], cell.room);
    const uint64_t links = fy_pack_bits(vector, survey->planes[FERRY_LINKS_][own], cell.room);
    const uint64_t were_links = map->planes[FERRY_LINKS_]
                                    ? fy_bits_at(map->planes[FERRY_LINKS_],
                                                 (cell.offset - map->packed_begin) / FY_WORD, count)
                                    : 0;
    const uint64_t doubtful = links & (~were_links | fy_bits_at(job->odd_suspects, first, count));

    uint64_t unsent = 0; /* where a leaf is cut up, another cell may have the word */
    FY_EACH_BIT (word, 0, doubtful | cursors) {
        const size_t offset = cell.offset + word * FY_WORD;
        const uintptr_t slot =
            host + fy_lowest(fy_unpack_bits(vector, UINT64_C(1) << word, cell.room)) * FY_WORD;
        const bool is_cursor = cursors >> word & 1;
        if (!fy_is_packed_and_sent(map, offset))
            unsent |= UINT64_C(1) << word;
        else if (job->is_adding && is_cursor && fy_load((const void *)slot))
            fy_reach_inside(retrace, fy_load((const void *)slot));
        else if (!job->is_adding && doubtful >> word & 1 &&
                 !is_harmless(job, offset, slot, is_cursor))
            job->is_amiss = true;
    }
    if (!job->is_adding)
        return;
    add_bits(retrace->reached, first, fy_pack_bits(vector, survey->sent[own], cell.room));
    add_bits(retrace->links, first, links & ~unsent);
    add_bits(retrace->cursors, first, cursors & ~unsent);
}

static void take_cells(void *context, size_t begin, size_t end)
{
    for (size_t at = begin; at < end; at++)
        take_cell(context, at);
}

static void name_suspects(void *context, size_t begin, size_t end)
{
    /* Which line it was matters only to errors, and this one has none. */
    static const ferry_site any_link = {.kind = FERRY_SITE_ONE, .body = "?", .field = "a link"};
    const skimming *job = context;
    const fy_retrace *retrace = job->retrace;
    for (fy_suspect *suspect = retrace->suspects + begin; suspect < retrace->suspects + end;
         suspect++)
        if (!suspect->site && suspect->offset % FY_WORD == 0 &&
            fy_bit(retrace->links, fy_word_index(job->map, suspect->offset)))
            atomic_store_explicit(&suspect->site, &any_link, memory_order_relaxed);
}

static ferry_status skim(skimming *job)
{
    const fy_retrace *retrace = job->retrace;
    const fy_map *map = job->map;
    const int threads = retrace->image->threads;
    fy_marks *marks = &job->marks;
    FY_TRY(fy_marks_init(marks));
    const size_t size = (retrace->bitmap_words + retrace->bitmap_words / 64 + 1) * sizeof(uint64_t);
    if (!(job->odd_suspects = fy_arena_take(&marks->arena, 1, size)))
        return FERRY_ERROR_HOST_MEMORY;
    memset(job->odd_suspects, 0, size);
    job->odd_cells = job->odd_suspects + retrace->bitmap_words;
    fy_for_suspects(retrace, mark_odd_suspects, job);
    FY_TRY(fy_trace(marks, retrace->roots,
                    (fy_trace_options){threads, &(fy_watcher){see, job, sift, doubts}}));
    if (marks->has_loose_types || (fy_marks_have_cursors(marks) && !map->has_cursors))
        job->is_amiss = true;
    if (job->is_amiss)
        return FERRY_OK;

    fy_listed_leaf *leaves = NULL;
    size_t leaf_count = 0;
    FY_TRY(fy_survey_all(marks, map->loops, false, threads, &leaves, &leaf_count));
    fy_parallel_for(threads, map->cell_count, CELLS_AT_ONCE, take_cells, job);
    if (job->is_amiss)
        return FERRY_OK;
    job->is_adding = true;
    fy_parallel_for(threads, map->cell_count, CELLS_AT_ONCE, take_cells, job);
    fy_for_suspects(retrace, name_suspects, job);
    return FERRY_OK;
}

__attribute__((noinline)) static ferry_status try_skimming(fy_retrace *retrace, bool *is_done)
{
    skimming job;
    job.retrace = retrace;
    job.map = &retrace->image->moving.map;
    job.is_adding = false;
    atomic_init(&job.has_odd_suspects, false);
    atomic_init(&job.is_amiss, false);
    const ferry_status status = skim(&job);
    fy_marks_free(&job.marks);
    *is_done = job.is_adding;
    return status;
}

ferry_status fy_retrace_run(fy_retrace *retrace)
{
    bool is_done = false;
    ferry_status status = FERRY_OK;
    const fy_map *map = &retrace->image->moving.map;
    if (!map->has_loose_types && !map->has_unnamed_links && !retrace->may_mislead)
        status = try_skimming(retrace, &is_done);
    if (status == FERRY_OK && !is_done) {
        fy_retrace_restart(retrace);
        status = fy_watch(retrace->roots, retrace->image->threads,
                          (fy_watcher){fy_retrace_see, .context = retrace});
    }
    return fy_retrace_finish(retrace, status);
}
