/* The loop that runs steps, first on one thread and then, if it pays, on many. */
#include "mirror/trace/trace.h"

#include "mirror/trace/site.h"
#include "mirror/trace/visit.h"
#include "os/parallel.h"

enum {
    /* Smaller structures are done before helpers could wake, and need no atomics. */
    VISITS_ALONE = 4096,
    /* Steps that leave the leaf wait this many turns for their memory to arrive. */
    RING = 16,
    /* Handing steps over costs a microsecond, so it takes this much work since the last time. */
    VISITS_TO_SHARE = 256,
    /* A chain that is this long is a list, which no tree's branch would be. */
    LIST_LENGTH = 48,
    LINE = 64,
    READ_AHEAD = 2048
};

/* Visits the queue's steps that lie in the leaf, and all in it that they lead to. */
FY_INLINE void drain_queue(fy_tracer *tracer, fy_leaf *leaf, uintptr_t host, uintptr_t ahead)
{
    size_t visits = 0;
    while (tracer->head != tracer->walk.top) {
        const ferry_step step = *tracer->head++;
        if ((uintptr_t)step.target - host >= FY_LEAF_SPAN) {
            fy_tracer_defer(tracer, step);
            continue;
        }
        __builtin_prefetch((const char *)step.target + FY_LEAF_SPAN, 0, 2);
        (void)ahead;
        fy_visit(tracer, leaf, step);
        visits++;
    }
    tracer->head = tracer->walk.top = tracer->queue;
    tracer->visits += visits;
}

static void defer_queue(fy_tracer *tracer)
{
    for (; tracer->head != tracer->walk.top; tracer->head++)
        fy_tracer_push(tracer, *tracer->head);
    tracer->head = tracer->walk.top = tracer->queue;
}

/* ---- Sharing --------------------------------------------------------------------------------- */

static void give(fy_tracer *tracer, size_t count)
{
    fy_stack_give(&tracer->stack, fy_min(count, FY_PACKET_STEPS), &tracer->team->exchange,
                  &tracer->marker);
}

/* A list cannot be shared, but what hangs off it can. So this follows one line from object to
 * object, and gives all else away, until the list ends or the others have enough. */
static void race_along(fy_tracer *tracer, ferry_step step)
{
    const fy_team *team = tracer->team;
    const size_t enough = 4 * (size_t)team->options.threads;
    for (size_t length = 0; step.site->kind == FERRY_SITE_ONE; length++) {
        const uintptr_t at = (uintptr_t)step.target;
        fy_leaf *leaf = fy_leaf_for(&tracer->marker, step.site, at);
        if (!leaf)
            return;
        fy_visit(tracer, leaf, step);
        ferry_step *next = tracer->head;
        while (next != tracer->walk.top && next->site != step.site)
            next++;
        if (next == tracer->walk.top) {
            defer_queue(tracer);
            return;
        }
        step = *next;
        *next = *--tracer->walk.top;
        defer_queue(tracer);

        /* Objects that were allocated in turn lie about evenly apart. */
        const uintptr_t stride = (uintptr_t)step.target - at;
        for (size_t line = 0; line < 3; line++)
            __builtin_prefetch((const void *)(at + 8 * stride + line * LINE - LINE));
        if (length >= LIST_LENGTH && tracer->stack.depth >= FY_PACKET_STEPS / 4) {
            give(tracer, tracer->stack.depth);
            if (team->exchange.packets > enough || fy_tracer_has_failed(tracer))
                break;
        }
    }
    fy_tracer_push(tracer, step);
}

typedef struct waiting_step {
    ferry_step step;
    fy_leaf *leaf;
} waiting_step;

typedef struct ring {
    waiting_step steps[RING];
    size_t in, out;
} ring;

/* Gives half of this thread's steps to those that have none. If it has few, a list may be why. */
static void share(fy_tracer *tracer, ring *waiting)
{
    fy_stack *stack = &tracer->stack;
    const size_t few = stack->depth + waiting->in - waiting->out;
    if (stack->depth >= RING) {
        give(tracer, stack->depth / 2);
        return;
    }
    ferry_step heads[2 * RING];
    memcpy(heads, stack->steps, stack->depth * sizeof *heads);
    for (size_t i = stack->depth; i < few; i++)
        heads[i] = waiting->steps[waiting->out++ % RING].step;
    stack->depth = 0;
    for (size_t i = 0; i < few; i++)
        race_along(tracer, heads[i]);
    if (stack->depth > 1)
        give(tracer, stack->depth / 2);
}

/* ---- The loop -------------------------------------------------------------------------------- */

/* A large array needs no leaf where it begins. */
static bool needs_leaf(ferry_step step)
{
    return (uint64_t)step.count * step.site->size < FY_LARGE_SIZE;
}

FY_INLINE void fill_ring(fy_tracer *tracer, ring *waiting)
{
    fy_stack *stack = &tracer->stack;
    while (stack->depth > 0 && waiting->in - waiting->out < RING) {
        const ferry_step step = stack->steps[--stack->depth];
        const uintptr_t target = (uintptr_t)step.target;
        fy_leaf *leaf = needs_leaf(step) ? fy_leaf_for(&tracer->marker, step.site, target) : NULL;
        waiting->steps[waiting->in++ % RING] = (waiting_step){step, leaf};
        if (!leaf) /* it may be a great deal of work, which others should be free to take */
            break;
        __builtin_prefetch(&leaf->tags[target % FY_LEAF_SPAN / FY_WORD], 1);
        __builtin_prefetch(step.target);
        __builtin_prefetch((const char *)step.target + fy_min(step.site->size, LINE) - 1);
    }
}

/* Runs the steps that this thread has, and all that they lead to unless it gives them away. */
static void drain_stack(fy_tracer *tracer)
{
    const fy_exchange *exchange = &tracer->team->exchange;
    size_t next_share = tracer->may_ask ? VISITS_ALONE : tracer->visits + VISITS_TO_SHARE;
    ring waiting;
    waiting.in = waiting.out = 0;
    for (fill_ring(tracer, &waiting); waiting.in != waiting.out; fill_ring(tracer, &waiting)) {
        if (fy_tracer_has_failed(tracer))
            break;
        const waiting_step next = waiting.steps[waiting.out++ % RING];
        const uintptr_t target = (uintptr_t)next.step.target;
        tracer->visits++;
        if (FY_RARELY(!next.leaf)) {
            fy_visit_any(tracer, next.step);
            defer_queue(tracer);
        } else {
            fy_visit(tracer, next.leaf, next.step);
            drain_queue(tracer, next.leaf, target - target % FY_LEAF_SPAN, target);
        }

        if (FY_RARELY(tracer->visits >= next_share)) {
            next_share = tracer->visits + VISITS_TO_SHARE;
            /* A bare list never has more than one step in hand, and so stays on one thread. */
            if (tracer->may_ask && tracer->stack.depth + waiting.in - waiting.out > 1)
                fy_tracer_call_helpers(tracer);
            if (fy_exchange_is_starved(exchange))
                share(tracer, &waiting);
        }
    }
    tracer->stack.depth = 0;
}

static void start_tracer(fy_tracer *tracer, fy_team *team, bool is_helper)
{
    memset(tracer, 0, offsetof(fy_tracer, queue));
    tracer->walk =
        (ferry_walk){.top = tracer->queue, .context = team->context, .adapter = team->adapter};
    tracer->head = tracer->queue;
    tracer->marker = fy_marker_for(team->marks, is_helper);
    tracer->team = team;
    tracer->is_plain = !team->options.watcher && team->paint == FY_TWO_WAY;
    tracer->may_ask = !is_helper && team->options.threads > 1;
    tracer->stack.depth = 0;
    fy_tracer_set_block(tracer, team->block);
}

__attribute__((noinline)) static void run(fy_tracer *tracer, bool has_steps)
{
    fy_marks *marks = tracer->marker.marks;
    tracer->frame = (uintptr_t)__builtin_frame_address(0);
    for (; has_steps ||
           fy_stack_refill(&tracer->stack, &tracer->team->exchange, marks, tracer->visits > 0);
         has_steps = false)
        drain_stack(tracer);
    fy_tracer_flush_links(tracer);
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
static ferry_status trace_from(fy_team team, fy_notes starts)
{
    if (starts.count == 0)
        return FERRY_OK;
    team.help = help;
    atomic_init(&team.exchange.working, 1);
    fy_tracer leader;
    start_tracer(&leader, &team, false);
    for (const fy_note *start = starts.items + starts.count; start-- > starts.items;)
        fy_tracer_push(&leader, (ferry_step){(const void *)start->address, (int64_t)start->value,
                                             start->site});
    run(&leader, true);
    if (leader.marker.shared)
        fy_parallel_finish();
    return fy_first_error_raise(&team.marks->error);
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

    fy_marker marker = fy_marker_for(marks, false);
    fy_note root = {line.target, (uintptr_t)line.count, line.site};
    const bool is_empty = fy_size_of(line.site, line.count) == 0;
    if (is_empty)
        fy_add_note(&marker, FY_EMPTIES, root);
    fy_team team = {.marks = marks,
                    .context = roots->context,
                    .adapter = roots->adapter,
                    .options = options,
                    .block = FY_NO_BLOCK,
                    .paint = FY_TWO_WAY};
    FY_TRY(trace_from(team, (fy_notes){&root, !is_empty}));

    fy_notes inputs;
    FY_TRY(fy_notes_sort(&inputs, &marks->lists[FY_INPUTS], &marks->arena));
    team.block = FERRY_SITE_INPUT;
    team.paint = FY_INPUT;
    FY_TRY(trace_from(team, inputs));
    return fy_first_error_raise(&marks->error);
}

ferry_status fy_trace_constants(fy_marks *marks, const fy_roots *roots, fy_notes constants,
                                fy_paint paint, fy_trace_options options)
{
    return trace_from((fy_team){.marks = marks,
                                .context = roots->context,
                                .adapter = roots->adapter,
                                .options = options,
                                .block = FERRY_SITE_CONSTANT,
                                .paint = paint},
                      constants);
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
