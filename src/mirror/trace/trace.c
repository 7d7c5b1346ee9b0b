/* The loop that runs steps, first on one thread and then, if it pays, on many. */
#include "mirror/trace/trace.h"

#include "mirror/loops/choose.h"
#include "mirror/trace/plain.h"
#include "mirror/trace/scout.h"
#include "mirror/trace/stay.h"
#include "mirror/trace/visit.h"
#include "os/parallel.h"

enum {
    /* Smaller structures are done before helpers could wake, and need no atomics. */
    VISITS_ALONE = 4096,
    BATCH = 32,
    /* Staying in a leaf pays if it finds this many steps there, on average. */
    STEPS_TO_STAY = 4,
    LONG_STAY = 24,
    FIRST_CREDIT = 32,
    MOST_CREDIT = 256,
    BATCHES_AWAY = 32,
    /* Handing steps over costs a microsecond, so it takes this much work since the last time. */
    VISITS_TO_SHARE = 256,
    /* With fewer steps than this in hand, a list may be why. */
    FEW_STEPS = 16,
    VISITS_TO_SCOUT = 8192,
    /* So few leaves are soon in the cache, and nothing in them is worth fetching. */
    FEW_LEAVES = 16,
    LINE = 64
};

static bool is_tiny(const fy_tracer *tracer)
{
    return atomic_load_explicit(&tracer->marker.marks->leaf_count, memory_order_relaxed) <=
           FEW_LEAVES;
}

/* ---- The queue ------------------------------------------------------------------------------- */

/* Empties both queues, with no visit to an object. */
__attribute__((noinline)) static void leave_all(fy_tracer *tracer)
{
    const ferry_step *step = tracer->head;
    const ferry_step *end = tracer->walk.objects.top;
    if (tracer->stack.depth == 0 && step != end) /* a list waits for nothing else */
        __builtin_prefetch(step->target);
    for (; step != end; step++) {
        if (step->count == FERRY_ONE_SMALL_)
            fy_tracer_push(tracer, *step);
        else
            fy_tracer_defer(tracer, step);
    }
    tracer->head = tracer->walk.objects.top = tracer->queue;
    if (tracer->walk.plain.top != tracer->plain)
        fy_drain_plain(tracer);
}

/* Objects that are scattered, or have only their own strings beside them, are better off fetched in
 * batches. So after too many short stays the tracer leaves at once for a while, and then tries
 * again. */
static void weigh_stays(fy_tracer *tracer, size_t stays, size_t found)
{
    if (tracer->credit < 0) {
        tracer->credit += tracer->credit == -1 ? 1 + STEPS_TO_STAY : 1;
        return;
    }
    const size_t earned = (size_t)tracer->credit + found;
    const size_t cost = (is_tiny(tracer) ? LONG_STAY : STEPS_TO_STAY) * stays;
    tracer->credit = earned < cost ? -BATCHES_AWAY : (ptrdiff_t)fy_min(earned - cost, MOST_CREDIT);
}

/* ---- The stack ------------------------------------------------------------------------------- */

/* Steps whose memory is on its way. One batch is fetched while the one before is visited. */
typedef struct batch {
    size_t count;
    fy_leaf *leaves[BATCH];
    ferry_step steps[BATCH];
} batch;

__attribute__((noinline)) static fy_leaf *leaf_for_any(fy_tracer *tracer, const ferry_step *step)
{
    return fy_needs_leaf(step) ? fy_leaf_for(&tracer->marker, step->site, (uintptr_t)step->target)
                               : NULL;
}

/* Returns how many of the newest steps have passed. */
static size_t sift_newest(fy_stack *stack, const fy_watcher *watcher)
{
    size_t passed = 0;
    while (passed == 0 && stack->depth > 0) {
        const size_t count = fy_min(stack->depth, BATCH);
        stack->depth -= count;
        stack->depth += passed =
            watcher->sift(watcher->context, stack->steps + stack->depth, count);
    }
    return passed;
}

FY_INLINE void fetch_step(const fy_tracer *tracer, const ferry_step *step, const fy_leaf *leaf)
{
    const char *target = step->target;
    const ferry_site *site = step->site;
    const size_t word = (uintptr_t)target % FY_LEAF_SPAN / FY_WORD;
    if (FY_RARELY(!leaf))
        return;
    if (step->count == FERRY_ONE_SMALL_) {
        __builtin_prefetch(target, 0, 2);
        __builtin_prefetch(target + site->size - 1, 0, 2);
        __builtin_prefetch(leaf->tags + word, 1);
        for (size_t at = LINE; FY_RARELY(at < site->size); at += LINE)
            __builtin_prefetch(target + at, 0, 2);
        return;
    }
    const void *table =
        site->describe ? (const void *)leaf->tags
                       : atomic_load_explicit(&leaf->paints[tracer->paint], memory_order_relaxed);
    __builtin_prefetch((const void *)((uintptr_t)table + word), 1);
    if (site->describe || site->kind == FERRY_SITE_STRING) {
        __builtin_prefetch(target, 0, 2);
        __builtin_prefetch(target + (site->describe ? LINE : LINE / 2) - 1, 0, 2);
    }
}

/* Takes the newest steps. A large array may be a great deal of work, so it ends the batch, and
 * others stay free to take the rest. */
__attribute__((noinline)) static void fetch_batch(fy_tracer *tracer, batch *next, size_t wanted)
{
    const fy_marks *marks = tracer->marker.marks;
    const size_t most = tracer->watcher && tracer->watcher->sift
                            ? sift_newest(&tracer->stack, tracer->watcher)
                            : fy_min(tracer->stack.depth, wanted);
    const ferry_step *top = tracer->stack.steps + tracer->stack.depth;
    size_t count = 0;
    while (count < most) {
        const ferry_step *step = top - 1 - count;
        fy_leaf *leaf =
            step->count == FERRY_ONE_SMALL_ ? fy_find_leaf(marks, (uintptr_t)step->target) : NULL;
        next->steps[count] = *step;
        if (FY_RARELY(!(next->leaves[count++] = leaf ? leaf : (leaf = leaf_for_any(tracer, step)))))
            break;
        if (step->count != FERRY_ONE_SMALL_ || tracer->marker.writer.is_settled)
            __builtin_prefetch(leaf);
    }
    next->count = count;
    tracer->stack.depth -= count;
}

__attribute__((noinline)) static void visit_any(fy_tracer *tracer, fy_leaf *leaf,
                                                const ferry_step *step)
{
    if (leaf && !step->site->describe)
        fy_visit_plain(tracer, leaf, step);
    else
        fy_visit_any(tracer, *step);
}

/* Visits steps at once, while at most so many wait. */
__attribute__((noinline)) static void follow_at_once(fy_tracer *tracer, size_t most)
{
    const fy_marks *marks = tracer->marker.marks;
    ferry_queue *queue = &tracer->walk.objects;
    for (const size_t end = tracer->visits + VISITS_TO_SHARE;
         (size_t)(queue->top - tracer->head) - 1 < most && tracer->visits < end; tracer->visits++) {
        const ferry_step step = *tracer->head;
        const uintptr_t target = (uintptr_t)step.target;
        const size_t word = fy_word_at(target % FY_LEAF_SPAN);
        __builtin_prefetch(step.target);
        fy_leaf *leaf = fy_find_leaf(marks, target);
        if (!leaf || step.count != FERRY_ONE_SMALL_ || word >= tracer->quick_words)
            return;
        tracer->head++;
        if (FY_RARELY(!fy_visit_small(tracer, &marks->shapes, leaf, word, step.site, target)))
            fy_visit_any(tracer, step);
    }
}

__attribute__((noinline)) static void fetch_far_arrays(fy_tracer *tracer, const batch *ready)
{
    for (size_t i = 0; i < ready->count; i++)
        if (ready->leaves[i])
            fy_fetch_far_arrays(&tracer->far_arrays, ready->leaves[i], &ready->steps[i]);
}

__attribute__((noinline)) static void visit_batch(fy_tracer *tracer, const batch *ready,
                                                  const batch *next)
{
    const fy_shapes *shapes = &tracer->marker.marks->shapes;
    tracer->visits += ready->count;
    const size_t before = tracer->visits;
    const bool may_stay = tracer->credit >= 0 && !tracer->watcher;
    size_t stays = 0;
    const size_t ahead = next->count;
    for (size_t i = ready->count; i < ahead; i++)
        fetch_step(tracer, &next->steps[i], next->leaves[i]);
    for (size_t i = 0; i < ready->count; i++) {
        if (i < ahead)
            fetch_step(tracer, &next->steps[i], next->leaves[i]);
        const ferry_step *step = &ready->steps[i];
        const uintptr_t target = (uintptr_t)step->target;
        const size_t word = fy_word_at(target % FY_LEAF_SPAN);
        fy_leaf *leaf = ready->leaves[i];
        if (FY_RARELY(step->count != FERRY_ONE_SMALL_ || word >= tracer->quick_words || !leaf ||
                      !fy_visit_small(tracer, shapes, leaf, word, step->site, target))) {
            if (fy_tracer_has_failed(tracer))
                return;
            visit_any(tracer, leaf, step);
        }
        if (may_stay && leaf && tracer->head != tracer->walk.objects.top) {
            fy_stay(tracer, leaf, target);
            stays++;
        }
    }
    weigh_stays(tracer, stays, tracer->visits - before);
    /* Batches are of no use in a tiny structure, or while one object leads to one more. */
    if ((is_tiny(tracer) || tracer->stack.depth + ahead == 0) && !tracer->watcher &&
        !tracer->marker.writer.rights)
        follow_at_once(tracer, is_tiny(tracer) ? FY_QUEUE_STEPS : 1);
    leave_all(tracer);
}

/* Gives work to the threads that have none. */
__attribute__((noinline)) static void share(fy_tracer *tracer, batch *waiting)
{
    fy_exchange *exchange = &tracer->team->exchange;
    fy_stack *stack = &tracer->stack;
    if (stack->depth >= FEW_STEPS) {
        fy_stack_share(stack, exchange, &tracer->marker);
        return;
    }
    if (exchange->has_scout)
        return;
    while (waiting->count > 0)
        fy_tracer_push(tracer, waiting->steps[--waiting->count]);
    if (stack->depth < FEW_STEPS && tracer->visits >= tracer->next_scout && !tracer->watcher &&
        !atomic_exchange(&exchange->has_scout, true)) {
        ferry_step heads[FEW_STEPS];
        const size_t count = stack->depth;
        bool found = false;
        memcpy(heads, stack->steps, count * sizeof *heads);
        fy_stop_writing(&tracer->marker.writer);
        tracer->is_scouting = true;
        for (size_t i = 0; i < count && !found; i++)
            found = fy_scout(tracer, heads[i]);
        tracer->is_scouting = false;
        exchange->has_scout = false;
        if (found)
            return;
        tracer->next_scout = tracer->visits + VISITS_TO_SCOUT;
    }
    fy_stack_share(stack, exchange, &tracer->marker);
}

/* Runs the steps that this thread has, and all that they lead to unless it gives them away. */
static void drain_stack(fy_tracer *tracer)
{
    const fy_exchange *exchange = &tracer->team->exchange;
    tracer->next_share = tracer->may_ask ? VISITS_ALONE : tracer->visits + VISITS_TO_SHARE;
    size_t wanted = BATCH;
    batch batches[2];
    batches[0].count = 0;
    for (size_t turn = 0; !fy_tracer_has_failed(tracer); turn ^= 1) {
        batch *ready = &batches[turn];
        batch *next = &batches[turn ^ 1];
        fetch_batch(tracer, next, wanted > 1 || ready->count == 0 ? wanted : 0);
        if (ready->count + next->count == 0)
            break;
        if (tracer->far_arrays.last)
            fetch_far_arrays(tracer, ready);
        const size_t before = tracer->visits;
        visit_batch(tracer, ready, next);
        /* In an ordered heap each step leads to a leaf's worth, and the newest to the next leaf. */
        if (ready->count > 0)
            wanted = tracer->visits - before > LONG_STAY * ready->count ? (wanted + 3) / 4
                                                                        : fy_min(wanted + 1, BATCH);
        fy_heed_others(&tracer->marker.writer);
        if (!fy_tracer_should_share(tracer))
            continue;
        tracer->next_share = tracer->visits + VISITS_TO_SHARE;
        /* A bare list never has more than one step in hand, and so stays on one thread. */
        if (tracer->may_ask && tracer->stack.depth + next->count > 1)
            fy_tracer_call_helpers(tracer);
        if (fy_exchange_is_starved(exchange))
            share(tracer, next);
    }
    fy_stop_writing(&tracer->marker.writer);
    tracer->stack.depth = 0;
}

static void start_tracer(fy_tracer *tracer, fy_team *team, bool is_helper)
{
    memset(tracer, 0, offsetof(fy_tracer, queue));
    tracer->head = tracer->walk.objects.top = tracer->queue;
    tracer->walk.plain.top = tracer->plain;
    tracer->walk.context = team->context;
    tracer->walk.adapter = team->adapter;
    tracer->walk.trusted_span = team->options.watcher ? 0 : FY_LEAF_SPAN;
    tracer->stride = LINE;
    tracer->marker = fy_marker_for(team->marks);
    tracer->marker.writer.rights = is_helper ? &team->rights : NULL;
    tracer->credit = FIRST_CREDIT;
    tracer->team = team;
    tracer->paint = team->paint;
    tracer->watcher = team->options.watcher;
    tracer->is_watched = tracer->watcher && !tracer->watcher->sift;
    if (team->paint == FY_TWO_WAY && !tracer->is_watched)
        tracer->quick_words = FY_LEAF_WORDS;
    tracer->may_ask = !is_helper && team->options.threads > 1;
    tracer->stack.depth = 0;
    tracer->stack.spare = NULL;
    fy_tracer_set_block(tracer, team->block);
}

__attribute__((noinline)) static void run(fy_tracer *tracer, bool has_steps)
{
    fy_marks *marks = tracer->marker.marks;
    tracer->frame = (uintptr_t)__builtin_frame_address(0);
    if (has_steps)
        drain_stack(tracer);
    for (bool was_working = has_steps;
         fy_stack_refill(&tracer->stack, &tracer->team->exchange, marks, was_working);
         was_working = true) {
        fy_tracer_drop_stale(tracer);
        drain_stack(tracer);
    }
    fy_tracer_flush_links(tracer);
    fy_stop_writing(&tracer->marker.writer);
    marks->visits += tracer->visits;
    marks->detours += tracer->detours;
}

static void help(void *team, int worker)
{
    (void)worker;
    fy_tracer helper;
    start_tracer(&helper, team, true);
    run(&helper, false);
}

/* `starts` have counts as their values. */
static ferry_status trace_from(fy_marks *marks, const fy_roots *roots, fy_trace_options options,
                               ferry_site_kind block, fy_paint paint, fy_notes starts)
{
    if (starts.count == 0)
        return FERRY_OK;
    fy_team team = {.marks = marks,
                    .loops = fy_choose_loops(),
                    .context = roots->context,
                    .adapter = roots->adapter,
                    .options = options,
                    .block = block,
                    .paint = paint,
                    .help = help};
    atomic_init(&team.exchange.working, 1);
    fy_tracer leader;
    start_tracer(&leader, &team, false);
    for (const fy_note *start = starts.items + starts.count; start-- > starts.items;)
        fy_tracer_push(&leader, (ferry_step){(const void *)start->address, (int64_t)start->value,
                                             start->site});
    run(&leader, true);
    if (leader.marker.writer.rights)
        fy_parallel_finish();
    FY_TRY(fy_first_error_raise(&marks->error));
    return fy_mark_postponed(marks);
}

/* Two-way data goes first. An object that was visited then has no more to gain as an input. */
ferry_status fy_trace(fy_marks *marks, const fy_roots *roots, fy_trace_options options)
{
    fy_line line = {&roots->site, FY_NO_BLOCK, .target = (uintptr_t)roots->address,
                    .count = roots->count};
    const fy_verdict verdict =
        options.watcher ? options.watcher->see(options.watcher->context, &line) : FY_FOLLOW;
    if (verdict > FY_ONLY_FOLLOW)
        return verdict == FY_STOP ? FERRY_ERROR_DESCRIPTION : FERRY_OK;
    FY_TRY(fy_check_size(line.site, line.target, line.count));

    fy_marker marker = fy_marker_for(marks);
    fy_note root = {line.target, (uintptr_t)line.count, line.site};
    const bool is_empty = fy_size_of(line.site, line.count) == 0;
    if (is_empty)
        fy_add_note(&marker, FY_EMPTIES, root);
    FY_TRY(
        trace_from(marks, roots, options, FY_NO_BLOCK, FY_TWO_WAY, (fy_notes){&root, !is_empty}));

    fy_notes inputs;
    FY_TRY(fy_notes_sort(&inputs, &marks->lists[FY_INPUTS], &marks->arena));
    FY_TRY(trace_from(marks, roots, options, FERRY_SITE_INPUT, FY_INPUT, inputs));
    return fy_first_error_raise(&marks->error);
}

ferry_status fy_trace_constants(fy_marks *marks, const fy_roots *roots, fy_notes constants,
                                fy_paint paint, fy_trace_options options)
{
    return trace_from(marks, roots, options, FERRY_SITE_CONSTANT, paint, constants);
}

static ferry_status watch(fy_marks *marks, const fy_roots *roots, fy_trace_options options)
{
    fy_notes constants;
    FY_TRY(fy_marks_init(marks));
    FY_TRY(fy_trace(marks, roots, options));
    FY_TRY(fy_notes_sort(&constants, &marks->lists[FY_CONSTANTS], &marks->arena));
    return fy_trace_constants(marks, roots, constants, FY_INPUT, options);
}

ferry_status fy_watch(const fy_roots *roots, int threads, fy_watcher watcher)
{
    fy_marks marks;
    const ferry_status status = watch(&marks, roots, (fy_trace_options){threads, &watcher});
    fy_marks_free(&marks);
    return status;
}
