/* The loop that runs a walk's steps, first on one thread and then, if it pays, on many. */
#include "mirror/walker.h"
#include "os/pages.h"
#include "os/parallel.h"

enum {
    /* Steps are run this many at a time, after asking for the memory of all of them. */
    BATCH = 48,
    /* Smaller structures are done before helpers could wake, and need no atomics. */
    OBJECTS_ALONE = 2048,
    /* A tree fills a batch within this many rounds, so a walk that does not is held up by a list.
     */
    NARROW_ROUNDS = 24,
    /* Handing steps over costs microseconds, so it takes this many, or that they have led far. */
    STEPS_TO_SHARE = 192,
    OBJECTS_TO_SHARE = 768,
    /* How far a list is followed before looking up from it. */
    HOPS = 128
};

/* A step with its mark found: the stamp, if it is one object of the stamped type, or else the cell.
 * Both are NULL if there was no leaf. */
typedef struct ready_step {
    ferry_step step;
    uint8_t *stamp;
    fy_cell *cell;
} ready_step;

typedef struct batch {
    size_t count;
    ready_step steps[BATCH];
} batch;

/* The first and last lines of a small object, into the second-level cache, which can wait for more
 * lines at once than the first. */
static inline void prefetch_object(uintptr_t object, size_t last_byte)
{
    __builtin_prefetch((const void *)object, 0, 2);
    __builtin_prefetch((const void *)(object + last_byte), 0, 2);
}

static inline size_t last_byte_of(size_t size)
{
    return fy_min(size, 128) - 1;
}

static void prepare_other(fy_walker *walker, const fy_table *leaves, ready_step *ready)
{
    const uintptr_t target = (uintptr_t)ready->step.target;
    prefetch_object(target, last_byte_of(fy_step_site(&ready->step)->size));
    fy_cell *leaf = fy_table_leaf(leaves, target, FY_LAYER_MAIN);
    ready->stamp = NULL;
    ready->cell = leaf ? leaf + fy_cell_index(target) : NULL;
    __builtin_prefetch(ready->cell, 1);
    if (walker->has_other_layers)
        fy_prefetch_layers(walker, &ready->step);
}

/* `ahead` says that other visits come first. If not, the object is wanted in the first level. */
static inline void prepare(fy_walker *walker, const fy_table *leaves, const ferry_step *step,
                           ready_step *ready, bool ahead)
{
    const uintptr_t target = (uintptr_t)step->target;
    const ferry_site *site = step->site;
    ready->step = (ferry_step){step->target, step->count, site};
    if (__builtin_expect(fy_is_stamped_site(walker, site) && target % FY_GRANULE == 0, 1)) {
        if (ahead)
            prefetch_object(target, last_byte_of(walker->stamped_size));
        else
            __builtin_prefetch(step->target);
        ready->stamp = fy_find_stamp(leaves, target);
        ready->cell = NULL;
        __builtin_prefetch(ready->stamp, 1);
    } else {
        prepare_other(walker, leaves, ready);
    }
}

static inline void visit(fy_walker *walker, const ready_step *ready)
{
    if (__builtin_expect(ready->stamp != NULL, 1))
        fy_visit_stamped(walker, ready->step.site, (uintptr_t)ready->step.target, ready->stamp);
    else
        fy_visit(walker, &ready->step, ready->cell);
}

/* Prefetches come in a burst, apart from the visits: an atomic waits for the page walk of every
 * prefetch before it, so mixing the two would take the misses one at a time. */
static void load_batch(fy_walker *walker, batch *loaded)
{
    fy_stack *stack = &walker->stack;
    const size_t count = loaded->count = fy_min(fy_stack_depth(stack), BATCH);
    const ferry_step *steps = stack->walk.top -= count;
    const fy_table *leaves = fy_directory_table(&walker->team->marks->leaves);
    for (size_t i = 0; i < count; i++)
        prepare(walker, leaves, &steps[i], &loaded->steps[i], true);
}

static void visit_batch(fy_walker *walker, const batch *loaded)
{
    for (const ready_step *ready = loaded->steps, *end = ready + loaded->count; ready < end;
         ready++)
        visit(walker, ready);
    walker->objects += loaded->count;
}

/* Visits `step`, then the step that this leaves for the same line, as `next` leads to `next`, and
 * so on. All others stay on the stack. True if the list goes on from `step`, which is still to do.
 */
static bool follow_list(fy_walker *walker, ready_step *ready)
{
    ferry_walk *walk = &walker->stack.walk;
    const fy_table *leaves = fy_directory_table(&walker->team->marks->leaves);
    for (int hop = 0; hop < HOPS; hop++) {
        const ferry_step *before = walk->top;
        visit(walker, ready);
        walker->objects++;
        ferry_step *next = walk->top;
        while (next > before && next[-1].site != ready->step.site)
            next--;
        if (next <= before)
            return false;
        const uintptr_t last = (uintptr_t)ready->step.target;
        prepare(walker, leaves, &next[-1], ready, false);
        if (next != walk->top)
            next[-1] = walk->top[-1];
        walk->top--;
        /* A list that was allocated in order goes on as it has begun. */
        const uintptr_t stride = (uintptr_t)ready->step.target - last;
        if (stride + FY_LEAF_SPAN < 2 * FY_LEAF_SPAN)
            __builtin_prefetch((const void *)(last + 5 * stride));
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
        fy_walker_push(walker, loaded->steps[rest].step);
    while (!fy_first_error_is_set(&walker->team->marks->error)) {
        if (fy_stack_depth(stack) > 0) {
            if (!walker->brush.shared || exchange->packets > FY_MAX_THREADS)
                break;
            fy_stack_give_all(stack, exchange);
        }
        if (!follow_list(walker, &loaded->steps[i]))
            return;
    }
    fy_walker_push(walker, loaded->steps[i].step);
}

/* A bare list never has more than one step in hand, and so stays on one thread. */
static bool needs_help(const fy_walker *walker)
{
    return walker->may_ask && walker->objects >= OBJECTS_ALONE &&
           (fy_stack_depth(&walker->stack) > 1 || walker->team->exchange.packets > 0);
}

static void share_steps(fy_walker *walker)
{
    if (needs_help(walker))
        fy_call_helpers(walker);
    if ((fy_stack_depth(&walker->stack) >= STEPS_TO_SHARE ||
         walker->objects - walker->shared_at >= OBJECTS_TO_SHARE) &&
        fy_stack_share(&walker->stack, &walker->team->exchange))
        walker->shared_at = walker->objects;
}

/* Runs the steps that this thread has, and all that they lead to unless it gives them away. */
static void drain_stack(fy_walker *walker)
{
    const fy_first_error *error = &walker->team->marks->error;
    walker->shared_at = walker->objects;
    batch loaded;
    for (unsigned narrow = 0;
         fy_stack_depth(&walker->stack) > 0 && !fy_first_error_is_set(error);) {
        load_batch(walker, &loaded);
        narrow = loaded.count < BATCH ? narrow + 1 : 0;
        if (narrow > NARROW_ROUNDS && (loaded.count == 1 || others_need_work(walker)))
            race_along_lists(walker, &loaded);
        else
            visit_batch(walker, &loaded);
        share_steps(walker);
    }
}

static void run_steps(fy_walker *walker, bool has_steps)
{
    fy_exchange *exchange = &walker->team->exchange;
    if (!has_steps && !fy_stack_refill(&walker->stack, exchange, false))
        return;
    do
        drain_stack(walker);
    while (!fy_first_error_is_set(&walker->team->marks->error) &&
           fy_stack_refill(&walker->stack, exchange, true));
    fy_flush_links(walker);
}

static void start_walker(fy_walker *walker, fy_team *team, bool shared)
{
    walker->stack.walk = (ferry_walk){.top = walker->stack.steps, .context = team->context};
    walker->stack.emptied = NULL;
    walker->brush = fy_brush_for(team->marks, shared);
    walker->team = team;
    walker->objects = 0;
    walker->may_ask = walker->has_other_layers = false;
    memset(walker->stamped_sites, 0, sizeof walker->stamped_sites);
    walker->stamped_size = 0;
    walker->stamped_slots = FY_NO_PATTERN;
    walker->noted_cell = 0;
    walker->noted_slots = 0;
    memset(walker->recent_arrays, 0, sizeof walker->recent_arrays);
    fy_walker_set_limit(walker);
}

static void help(void *team, int worker)
{
    (void)worker;
    fy_walker helper;
    start_walker(&helper, team, true);
    run_steps(&helper, false);
}

void fy_call_helpers(fy_walker *walker)
{
    walker->may_ask = false;
    walker->brush.shared = fy_parallel_start(walker->team->threads, help, walker->team);
}

static void lead(fy_team *team, const fy_roots *roots)
{
    const fy_line root = {&roots->site, 0, (uintptr_t)roots->address, roots->count};
    if (!fy_observer_allows(team, &root))
        return;
    fy_walker leader;
    start_walker(&leader, team, false);
    fy_walker_push(&leader, (ferry_step){roots->address, roots->count, &roots->site});
    leader.may_ask = team->threads > 1;
    run_steps(&leader, true);
    if (leader.brush.shared)
        fy_parallel_finish();
    if (team->stamped_size && !fy_first_error_is_set(&team->marks->error))
        fy_develop_stamps(team->marks,
                          &(fy_stamp_pattern){team->stamped_size / FY_GRANULE, team->stamped_slots},
                          team->threads);
}

static void lead_until_stopped(fy_team *team, const fy_roots *roots)
{
    jmp_buf stop;
    team->stop = &stop;
    if (setjmp(stop) == 0)
        lead(team, roots);
    team->stop = NULL;
}

ferry_status fy_walk(fy_marks *marks, const fy_roots *roots, int threads,
                     const fy_observer *observer)
{
    fy_team team = {.marks = marks,
                    .context = roots->context,
                    .observer = observer,
                    .threads = observer ? 1 : threads,
                    .stamped_slots = FY_NO_PATTERN,
                    .exchange = {.marks = marks, .unfinished = 1}};
    if (observer)
        lead_until_stopped(&team, roots);
    else
        lead(&team, roots);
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
