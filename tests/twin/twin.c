/* Rounds of random kernels and host edits. Each pull must give the twin's structure, or refuse for
 * a reason and lose nothing. */
#include "support/test.h"
#include "twin/kernels.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ROUNDS = 10 };

/* The one trial under way. It outlives a failed test, which can then say what failed. */
static struct trial {
    world world;
    ferry_mirror *mirror;
    uint64_t seed;
    size_t cells, round;
    const char *stage;
} trial;

static void run_kernels(void)
{
    dice *rolls = &trial.world.rolls;
    const dice shared = {dice_roll(rolls)};
    const size_t places = 1 + dice_below(rolls, dice_one_in(rolls, 2) ? 3 : trial.cells / 4);
    char *root = ferry_root(trial.mirror);
    const ferry_place block = ferry_where(root);
    char *image = malloc(block.size);
    assert_true(image && target_read(image, block.base, block.size));
    char *copy_of_root = image + (root - (char *)block.base);
    kernel_run((struct cell *)(void *)copy_of_root,
               (uintptr_t)copy_of_root - target_encode_link(trial.mirror, root), shared, places);
    assert_true(target_write(block.base, image, block.size));
    free(image);
    kernel_run(trial.world.root, 0, shared, places);
}

static struct cell *choose_cell(void)
{
    return kernel_choose_cell(trial.world.root, 0, &trial.world.rolls);
}

static int new_note(const struct cell *cell)
{
    return cell->note + 1 + (int)dice_below(&trial.world.rolls, 1000);
}

/* ---- Ways to pull ---------------------------------------------------------------------------- */

static void pull(void)
{
    run_kernels();
    assert_ok(ferry_pull(trial.mirror));
}

/* Blocks that the host has freed, and that the mirror still has, may look like changed links. */
static void assert_refuses(ferry_status wanted)
{
    const uint64_t digest = world_digest(&trial.world);
    const ferry_status status = ferry_pull(trial.mirror);
    assert_status(status, status == FERRY_ERROR_LINKS_CHANGED && trial.round > 0 ? status : wanted);
    assert_int_equal(world_digest(&trial.world), digest);
}

static void pull_over_an_edit(void)
{
    struct cell *host = host_of(choose_cell());
    run_kernels();
    host->note = new_note(host);
    assert_refuses(FERRY_ERROR_HOST_CHANGED);
    assert_ok(ferry_pull_overwriting(trial.mirror));
}

static void pull_after_undoing_a_relink(void)
{
    struct cell *host = host_of(choose_cell());
    char *cursor = host->cursor;
    run_kernels();
    host->cursor = (char *)host;
    assert_refuses(FERRY_ERROR_LINKS_CHANGED);
    host->cursor = cursor;
    assert_ok(ferry_pull(trial.mirror));
}

/* The host's edit shares a word with what kernels change. */
static void pull_changes_beside_an_edit(void)
{
    run_kernels();
    struct cell *cell = choose_cell();
    world_set_note(cell, new_note(cell));
    assert_ok(ferry_pull_changes(trial.mirror));
    const int *note = &((struct cell *)host_of(cell))->note;
    assert_ok(ferry_push_range(trial.mirror, note, sizeof *note));
}

/* ---- What the host does between rounds ------------------------------------------------------- */

static void rest(void)
{
}

static void push_values(void)
{
    struct cell *cell = choose_cell();
    world_set_note(cell, new_note(cell));
    assert_ok(ferry_push_values(trial.mirror));
}

static void push_a_cell(void)
{
    struct cell *cell = choose_cell();
    world_set_note(cell, new_note(cell));
    assert_ok(ferry_push_range(trial.mirror, host_of(cell), sizeof *cell));
}

static void push_a_new_shape(void)
{
    world_grow_and_reallocate(&trial.world);
    assert_ok(ferry_push(trial.mirror));
}

/* ---- Trials ---------------------------------------------------------------------------------- */

typedef struct move {
    const char *name;
    void (*make)(void);
} move;

#define MOVE(name)  \
    {               \
#name, name \
    }

static void make_one_of(const move *moves, size_t count)
{
    const move *chosen = &moves[dice_below(&trial.world.rolls, count)];
    trial.stage = chosen->name;
    chosen->make();
    world_check(&trial.world);
    world_free_unlinked(&trial.world);
}

static void forget_trial(void)
{
    assert_ok(ferry_release(trial.mirror));
    trial.mirror = NULL;
    world_destroy(&trial.world);
    trial.stage = NULL;
}

static void run_trial(uint64_t seed, size_t cells)
{
    static const move pulls[] = {MOVE(pull), MOVE(pull), MOVE(pull_over_an_edit),
                                 MOVE(pull_after_undoing_a_relink),
                                 MOVE(pull_changes_beside_an_edit)};
    static const move pushes[] = {MOVE(rest), MOVE(rest), MOVE(push_values), MOVE(push_a_cell),
                                  MOVE(push_a_new_shape)};
    const bool tracks = seed % 3 != 0;
    trial = (struct trial){.seed = seed, .cells = cells, .stage = "send"};
    host_set_variable("FERRY_SIMD", seed / 2 % 2 ? "0" : NULL);
    world_create(&trial.world, seed, cells);
    trial.mirror = MADE(world_send(&trial.world, test_device(),
                                   (ferry_send_options){NULL, seed % 2 ? 4 : 1, tracks}));
    for (; trial.round < ROUNDS; trial.round++) {
        make_one_of(pulls, COUNT_OF(pulls) - !tracks);
        make_one_of(pushes, COUNT_OF(pushes));
    }
    forget_trial();
}

static int end_trial(void **state)
{
    if (trial.stage)
        (void)fprintf(stderr, "seed %" PRIu64 ", %zu cells, round %zu: %s\n", trial.seed,
                      trial.cells, trial.round, trial.stage);
    forget_trial();
    return test_end(state);
}

static void run_trials(size_t count, size_t fewest_cells, size_t most_cells)
{
    for (uint64_t seed = 1; seed <= test_trials(count); seed++)
        run_trial(seed, fewest_cells + (size_t)(dice_mix(seed) % (most_cells - fewest_cells)));
}

TEST(small_trees_match_their_twins)
{
    run_trials(120, 2, 12);
}

/* A pull of these looks for unlinked objects only if a link has changed. */
TEST(larger_trees_match_their_twins)
{
    run_trials(40, 30, 200);
}

TEST(trees_that_threads_share_match_their_twins)
{
    run_trials(3, 2000, 2500);
}

#define TRIAL(name) cmocka_unit_test_setup_teardown(name, test_begin, end_trial)

TOPIC(twin, TRIAL(small_trees_match_their_twins), TRIAL(larger_trees_match_their_twins),
      TRIAL(trees_that_threads_share_match_their_twins))
