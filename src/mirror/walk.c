/* The loop that runs a walk's steps, first on one thread and then, if it pays, on many. */
#include "mirror/walker.h"
#include "os/pages.h"
#include "os/parallel.h"

enum {
    /* Steps are run this many at a time, after asking for the memory of all of them. */
    BATCH = 128,
    /* Smaller structures are done before helpers could wake, and need no atomics. */
    OBJECTS_ALONE = 4096,
    /* A tree fills a batch within this many rounds, so a walk that does not is held up by a list.
     */
    NARROW_ROUNDS = 24,
    /* How far a list is followed before looking up from it. */
    HOPS = 128
};

typedef struct batch {
    size_t count;
    ferry_step steps[BATCH];
    fy_cell *cells[BATCH]; /* each target's, or NULL if it had no leaf */
} batch;

/* Whether the step is one object of the walker's main type. */
static inline bool is_main(const fy_walker *walker, const ferry_step *step)
{
    const ferry_site *site = step->site;
    return ((uintptr_t)step->target % FY_GRANULE | fy_step_is_part(step)) == 0 &&
           site->describe == walker->main_describe && site->kind == FERRY_SITE_ONE &&
           site->size == walker->main_size;
}

static inline fy_cell *find_cell(const fy_table *leaves, const void *target)
{
    fy_cell *leaf = fy_table_leaf(leaves, fy_key((uintptr_t)target, FY_LAYER_MAIN));
    return leaf ? leaf + fy_cell_index((uintptr_t)target) : NULL;
}

static inline void prefetch_object(const void *target)
{
    __builtin_prefetch(target);
    __builtin_prefetch((const void *)((uintptr_t)target + 4 * FY_GRANULE - 1));
}

/* Prefetches come in a burst, apart from the visits: an atomic waits for the page walk of every
 * prefetch before it, so mixing the two would take the misses one at a time. */
static void load_batch(fy_walker *walker, batch *loaded)
{
    fy_stack *stack = &walker->stack;
    const size_t count = loaded->count = fy_min(fy_stack_depth(stack), BATCH);
    const ferry_step *steps = stack->walk.top -= count;
    const fy_table *leaves = fy_directory_table(&walker->team->marks->leaves);
    for (size_t i = 0; i < count; i++) {
        const void *target = steps[i].target;
        prefetch_object(target);
        loaded->cells[i] = find_cell(leaves, target);
        if (loaded->cells[i])
            __builtin_prefetch(loaded->cells[i], 1);
    }
    memcpy(loaded->steps, steps, count * sizeof *steps);
    if (walker->has_other_layers)
        fy_prefetch_layers(walker, loaded->steps, count);
}

static inline void visit(fy_walker *walker, const ferry_step *step, fy_cell *cell)
{
    if (__builtin_expect(cell && is_main(walker, step), 1))
        fy_visit_main(walker, step->site, (uintptr_t)step->target, cell);
    else
        fy_visit(walker, step, cell);
}

static void visit_batch(fy_walker *walker, const batch *loaded)
{
    for (size_t i = 0, count = loaded->count; i < count; i++)
        visit(walker, &loaded->steps[i], loaded->cells[i]);
    walker->objects += loaded->count;
}

/* Visits `step`, then the step that this leaves for the same line, as `next` leads to `next`, and
 * so on. All others stay on the stack. True if the list goes on from `step`, which is still to do.
 */
static bool follow_list(fy_walker *walker, ferry_step *step)
{
    ferry_walk *walk = &walker->stack.walk;
    const fy_table *leaves = fy_directory_table(&walker->team->marks->leaves);
    for (int hop = 0; hop < HOPS; hop++) {
        const ferry_step *before = walk->top;
        visit(walker, step, find_cell(leaves, step->target));
        walker->objects++;
        ferry_step *next = walk->top;
        while (next > before && next[-1].site != step->site)
            next--;
        if (next <= before)
            return false;
        /* Lists are often allocated in order, and a wrong guess costs little. */
        const uintptr_t target = (uintptr_t)next[-1].target;
        prefetch_object((const void *)target);
        __builtin_prefetch((const void *)(target + 4 * (target - (uintptr_t)step->target)));
        step->target = (const void *)target;
        step->count = next[-1].count;
        if (next != walk->top)
            next[-1] = walk->top[-1];
        walk->top--;
    }
    return true;
}

static bool others_need_work(const fy_walker *walker)
{
    const fy_exchange *exchange = &walker->team->exchange;
    return walker->may_ask || atomic_load_explicit(&exchange->waiting, memory_order_relaxed) > 0;
}

/* A list cannot be shared, but what hangs off it can. So the thread that has one runs along it and
 * gives all else away. It stops when that piles up, since a batch is the faster way to work. */
static void race_along_lists(fy_walker *walker, batch *loaded)
{
    fy_stack *stack = &walker->stack;
    fy_exchange *exchange = &walker->team->exchange;
    size_t i = 0;
    while (i < loaded->count && !follow_list(walker, &loaded->steps[i]))
        i++;
    if (i == loaded->count)
        return;
    for (size_t rest = i + 1; rest < loaded->count; rest++)
        fy_walker_push(walker, loaded->steps[rest]);
    while (!fy_first_error_is_set(&walker->team->marks->error)) {
        if (fy_stack_depth(stack) > 0) {
            if (!walker->brush.shared || exchange->packets > FY_MAX_THREADS)
                break;
            fy_stack_give_all(stack, exchange);
        }
        if (!follow_list(walker, &loaded->steps[i]))
            return;
    }
    fy_walker_push(walker, loaded->steps[i]);
}

/* A bare list never has more than one step in hand, and so stays on one thread. */
static bool needs_help(const fy_walker *walker)
{
    return walker->may_ask && walker->objects >= OBJECTS_ALONE &&
           (fy_stack_depth(&walker->stack) > 1 || walker->team->exchange.packets > 0);
}

/* Runs steps until the walk is over, or returns true as soon as help would pay. */
static bool run_steps(fy_walker *walker)
{
    fy_stack *stack = &walker->stack;
    fy_exchange *exchange = &walker->team->exchange;
    batch loaded;
    for (unsigned narrow = 0; !fy_first_error_is_set(&walker->team->marks->error);) {
        if (fy_stack_depth(stack) == 0) {
            if (!fy_stack_refill(stack, exchange, true))
                return false;
            narrow = 0;
        }
        load_batch(walker, &loaded);
        narrow = loaded.count < BATCH ? narrow + 1 : 0;
        if (narrow > NARROW_ROUNDS && (loaded.count == 1 || others_need_work(walker)))
            race_along_lists(walker, &loaded);
        else
            visit_batch(walker, &loaded);
        if (needs_help(walker))
            return true;
        fy_stack_share(stack, exchange);
    }
    return false;
}

static void start_walker(fy_walker *walker, fy_team *team, bool shared)
{
    walker->stack.walk = (ferry_walk){.top = walker->stack.steps, .context = team->context};
    walker->brush = fy_brush_for(team->marks, shared);
    walker->team = team;
    walker->objects = 0;
    walker->may_ask = walker->has_other_layers = false;
    walker->main_describe = NULL;
    walker->main_size = 0;
    walker->noted_cell = 0;
    walker->noted_slots = 0;
    memset(walker->recent_arrays, 0, sizeof walker->recent_arrays);
    fy_walker_set_limit(walker);
}

static void work(void *context, int worker)
{
    fy_walker *leader = context;
    if (worker == 0) {
        run_steps(leader);
        return;
    }
    fy_walker helper;
    start_walker(&helper, leader->team, true);
    if (fy_stack_refill(&helper.stack, &helper.team->exchange, false))
        run_steps(&helper);
    fy_flush_links(&helper);
}

static void lead(fy_team *team, const fy_roots *roots, int threads)
{
    const fy_line root = {&roots->site, 0, (uintptr_t)roots->address, roots->count};
    if (!fy_observer_allows(team, &root))
        return;
    fy_walker leader;
    start_walker(&leader, team, false);
    fy_walker_push(&leader, (ferry_step){roots->address, roots->count, &roots->site});
    leader.may_ask = threads > 1;
    if (run_steps(&leader)) {
        leader.may_ask = false;
        leader.brush.shared = true;
        fy_parallel(threads, work, &leader);
    }
    fy_flush_links(&leader);
}

static void lead_until_stopped(fy_team *team, const fy_roots *roots)
{
    jmp_buf stop;
    team->stop = &stop;
    if (setjmp(stop) == 0)
        lead(team, roots, 1);
    team->stop = NULL;
}

ferry_status fy_walk(fy_marks *marks, const fy_roots *roots, int threads,
                     const fy_observer *observer)
{
    fy_team team = {.marks = marks,
                    .context = roots->context,
                    .observer = observer,
                    .exchange = {.marks = marks, .working = 1}};
    if (observer)
        lead_until_stopped(&team, roots);
    else
        lead(&team, roots, threads);
    return fy_first_error_raise(&marks->error);
}

void fy_walk_again(const fy_roots *roots, const fy_observer *observer)
{
    fy_arena arena = {0};
    fy_marks marks;
    if (fy_marks_init(&marks, &arena) == FERRY_OK)
        (void)fy_walk(&marks, roots, 1, observer);
    fy_marks_free(&marks);
    fy_arena_free(&arena);
}
