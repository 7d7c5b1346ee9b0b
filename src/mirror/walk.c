/* The loop that runs a walk's steps, first on one thread and then, if it pays, on many. */
#include "mirror/walker.h"
#include "os/parallel.h"

enum {
    /* Steps wait in a queue this long while their memory loads. */
    LOOKAHEAD = 16,
    /* How often a thread looks for failures, and for others that need work. */
    OBJECTS_PER_PAUSE = 64,
    /* Smaller structures are done before helpers could wake, and need no atomics. */
    OBJECTS_ALONE = 4096
};

typedef struct queued_step {
    ferry_step step;
    fy_cell *cell;
    bool is_main; /* one object of the walker's main type, in a leaf that exists */
} queued_step;

static inline void enqueue(fy_walker *walker, const fy_directory *leaves, queued_step *queued)
{
    const ferry_step *step = --walker->stack.walk.top;
    const void *target = step->target;
    const ferry_site *site = step->site;
    const uintptr_t address = (uintptr_t)target;
    __builtin_prefetch(target);
    __builtin_prefetch((const void *)(address + 4 * FY_GRANULE - 1));
    queued->step.target = target;
    queued->step.count = step->count;
    queued->step.site = site;

    fy_cell *leaf = fy_directory_find(leaves, fy_key(address, FY_LAYER_MAIN));
    queued->cell = leaf ? leaf + fy_cell_index(address) : NULL;
    queued->is_main = leaf && (address % FY_GRANULE | ((uintptr_t)site & 1)) == 0 &&
                      site->kind == FERRY_SITE_ONE && site->describe == walker->main_describe &&
                      site->size == walker->main_size;
    if (leaf) {
        __builtin_prefetch(queued->cell, 1);
        if (!queued->is_main)
            fy_prefetch_layers(walker, step);
    }
}

/* A list never has more than a step or two in hand, and so stays on one thread. */
static bool needs_help(const fy_walker *walker)
{
    return fy_stack_depth(&walker->stack) >= 4 || walker->team->exchange.packets > 0;
}

/* Runs steps until the walk is over. With `may_ask`, returns true as soon as help would pay. */
static bool run_steps(fy_walker *walker, bool may_ask)
{
    fy_stack *stack = &walker->stack;
    fy_exchange *exchange = &walker->team->exchange;
    const fy_marks *marks = walker->team->marks;
    queued_step queue[LOOKAHEAD];
    size_t head = 0;
    size_t tail = 0;
    for (size_t pauses = 0;;) {
        while (tail - head < LOOKAHEAD && stack->walk.top != stack->steps)
            enqueue(walker, &marks->leaves, &queue[tail++ % LOOKAHEAD]);
        if (head == tail) {
            if (!fy_stack_refill(stack, exchange, true))
                return false;
            continue;
        }

        const queued_step *next = &queue[head++ % LOOKAHEAD];
        if (next->is_main)
            fy_visit_main(walker, next->step.site, (uintptr_t)next->step.target, next->cell);
        else
            fy_visit(walker, &next->step, next->cell);

        if (--walker->until_pause > 0)
            continue;
        pauses += 1 + (size_t)-walker->until_pause / OBJECTS_PER_PAUSE;
        walker->until_pause = OBJECTS_PER_PAUSE;
        if (fy_first_error_is_set(&marks->error))
            return false;
        if (may_ask && pauses >= OBJECTS_ALONE / OBJECTS_PER_PAUSE && needs_help(walker))
            break;
        fy_stack_share(stack, exchange);
    }
    while (head != tail)
        fy_walker_push(walker, queue[head++ % LOOKAHEAD].step);
    return true;
}

static void start_walker(fy_walker *walker, fy_team *team, bool shared)
{
    walker->stack.walk = (ferry_walk){.top = walker->stack.steps, .context = team->context};
    walker->brush = fy_brush_for(team->marks, shared);
    walker->team = team;
    walker->until_pause = OBJECTS_PER_PAUSE;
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
        run_steps(leader, false);
        return;
    }
    fy_walker helper;
    start_walker(&helper, leader->team, true);
    if (fy_stack_refill(&helper.stack, &helper.team->exchange, false))
        run_steps(&helper, false);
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
    if (run_steps(&leader, threads > 1)) {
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
