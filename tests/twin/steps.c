/* Random time steps on one mirror, or on two that merge their shares. Each array has a plain copy
 * of what the host and each device should hold. */
#include "conformance/types.h"
#include "support/dice.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ROUNDS = 12, LONGEST = 6000, MIRRORS = 2, NODES = 24 };
enum role { TABLE, WEIGHTS, BATCH, QUERIES, ANSWERS, STATE, CACHE, ROLES };

struct job {
    struct vector arrays[ROLES];
    struct node *nodes;
    int step;
};

FERRY_TYPE(job, struct job, j)
{
    struct vector *a = j->arrays;
    FERRY_CONSTANT
    {
        FERRY_ARRAY(a[TABLE].items, a[TABLE].count);
        FERRY_ARRAY(a[WEIGHTS].items, a[WEIGHTS].count);
        FERRY_ARRAY(a[BATCH].items, a[BATCH].count);
    }
    FERRY_INPUT
    {
        FERRY_VALUE(j->step);
        FERRY_ARRAY(a[QUERIES].items, a[QUERIES].count);
    }
    FERRY_RESULT
    {
        FERRY_ARRAY(a[ANSWERS].items, a[ANSWERS].count);
    }
    FERRY_ARRAY(a[STATE].items, a[STATE].count);
    FERRY_RESIDENT(a[CACHE].items, a[CACHE].count);
    FERRY_MANY(j->nodes, node, NODES);
}

static struct trial {
    uint64_t seed;
    dice rolls;
    struct job job;
    struct node nodes[NODES], wanted_nodes[NODES];
    /* Arrays lie at either end of a row, so that many touch one of another direction. */
    int heap[ROLES][LONGEST];
    int on_host[ROLES][LONGEST], on_device[MIRRORS][ROLES][LONGEST];
    bool is_new[ROLES]; /* its link or count, since the last push */
    ferry_mirror *mirrors[MIRRORS];
    size_t mirror_count;
    int last_value;
} trial;

static size_t count_of(enum role role)
{
    return (size_t)trial.job.arrays[role].count;
}

static void host_writes(enum role role, size_t index)
{
    trial.on_host[role][index] = trial.job.arrays[role].items[index] = ++trial.last_value;
}

static void resize(enum role role)
{
    dice *rolls = &trial.rolls;
    const size_t old = count_of(role);
    size_t count = dice_below(rolls, dice_one_in(rolls, 2) ? 9 : LONGEST);
    count += count == old;
    trial.job.arrays[role] = (struct vector){
        trial.heap[role] + (dice_one_in(rolls, 2) ? LONGEST - count : 0), (int64_t)count};
    trial.is_new[role] = true;
    for (size_t i = 0; i < count; i++)
        host_writes(role, i);
}

/* ---- Up -------------------------------------------------------------------------------------- */

static void expect_push(void)
{
    for (enum role role = 0; role < ROLES; role++) {
        const size_t size = count_of(role) * sizeof(int);
        for (size_t m = 0; m < MIRRORS; m++) {
            if (role == QUERIES || role == STATE || (role <= BATCH && trial.is_new[role]))
                memcpy(trial.on_device[m][role], trial.on_host[role], size);
            else if (trial.is_new[role])
                memset(trial.on_device[m][role], 0, size);
        }
        trial.is_new[role] = false;
    }
}

static void check_device(size_t m)
{
    const ferry_mirror *mirror = trial.mirrors[m];
    assert_int_equal(kernel_int(mirror, &trial.job.step), trial.job.step);
    for (enum role role = 0; role < ROLES; role++)
        if (count_of(role) > 0)
            assert_true(device_bytes_equal(kernel_link(mirror, &trial.job.arrays[role].items),
                                           trial.on_device[m][role], count_of(role) * sizeof(int)));
}

static void push(void)
{
    const bool keeps_shape = dice_one_in(&trial.rolls, 3);
    for (enum role role = 0; role < ROLES && !keeps_shape; role++)
        if (dice_one_in(&trial.rolls, 4))
            resize(role);
    expect_push();
    for (size_t m = 0; m < trial.mirror_count; m++)
        assert_ok((keeps_shape ? ferry_push_values : ferry_push)(trial.mirrors[m]));
}

/* ---- Work, and back -------------------------------------------------------------------------- */

/* Mirror m has the indexes that leave m when divided by 3, and the host those that leave 2. */
static void run_kernel(size_t m)
{
    const ferry_mirror *mirror = trial.mirrors[m];
    for (enum role role = ANSWERS; role <= CACHE; role++) {
        int *values = trial.on_device[m][role];
        const size_t stride = 3 * (1 + dice_below(&trial.rolls, 40));
        for (size_t i = m; i < count_of(role); i += stride) {
            values[i] = ++trial.last_value;
            if (role != CACHE)
                trial.on_host[role][i] = values[i];
        }
        if (count_of(role) > 0)
            assert_true(target_write(ferry_target(mirror, &trial.job.arrays[role].items), values,
                                     count_of(role) * sizeof(int)));
    }
    const size_t from = dice_below(&trial.rolls, NODES / 3) * 3 + m;
    struct node *to = &trial.nodes[dice_below(&trial.rolls, NODES)];
    kernel_relink(mirror, &trial.nodes[from].next, trial.wanted_nodes[from].next = to);
}

/* It writes to its constants too, which no push may then read. */
static void work_meanwhile(bool in_two_way_data)
{
    trial.job.step++;
    for (enum role role = 0; role < CACHE; role++)
        for (size_t i = 2; i < count_of(role) && (role != STATE || in_two_way_data); i += 99)
            host_writes(role, i);
}

static void pull(bool only_changes)
{
    for (size_t m = 0; m < trial.mirror_count; m++)
        assert_ok((only_changes ? ferry_pull_changes : ferry_pull)(trial.mirrors[m]));
    if (!only_changes)
        memcpy(trial.on_host[ANSWERS], trial.on_device[0][ANSWERS], sizeof *trial.on_host);
    for (enum role role = 0; role < ROLES; role++)
        assert_true(memcmp(trial.job.arrays[role].items, trial.on_host[role],
                           count_of(role) * sizeof(int)) == 0);
    for (size_t i = 0; i < NODES; i++)
        assert_ptr_equal(trial.nodes[i].next, trial.wanted_nodes[i].next);
}

/* ---- Trials ---------------------------------------------------------------------------------- */

static void release_mirrors(void)
{
    for (size_t m = 0; m < MIRRORS; m++)
        assert_ok(ferry_release(trial.mirrors[m]));
    memset(&trial, 0, sizeof trial);
}

static void run_trial(uint64_t seed, size_t mirror_count)
{
    const ferry_send_options options = {NULL, seed % 2 ? 4 : 1, mirror_count > 1 || seed % 3};
    trial.seed = seed;
    trial.rolls = (dice){seed};
    trial.mirror_count = mirror_count;
    trial.job.nodes = trial.nodes;
    for (enum role role = 0; role < ROLES; role++)
        resize(role);
    expect_push();
    for (size_t m = 0; m < mirror_count; m++)
        trial.mirrors[m] = MADE(ferry_send_with(test_device(), &trial.job, job, 1, &options));

    for (size_t round = 0; round < ROUNDS; round++) {
        const bool only_changes =
            mirror_count > 1 || (options.track_changes && dice_one_in(&trial.rolls, 2));
        for (size_t m = 0; m < mirror_count; m++) {
            check_device(m);
            run_kernel(m);
        }
        work_meanwhile(only_changes);
        pull(only_changes);
        push();
    }
    release_mirrors();
}

static int end_trial(void **state)
{
    if (trial.seed)
        (void)fprintf(stderr, "seed %" PRIu64 ", step %d\n", trial.seed, trial.job.step);
    release_mirrors();
    return test_end(state);
}

TEST(each_direction_moves_as_it_says)
{
    for (uint64_t seed = 1; seed <= test_trials(30); seed++)
        run_trial(seed, 1);
}

TEST(two_mirrors_and_the_host_merge_their_shares)
{
    for (uint64_t seed = 1; seed <= test_trials(20); seed++)
        run_trial(seed, MIRRORS);
}

#define TRIAL(name) cmocka_unit_test_setup_teardown(name, test_begin, end_trial)

TOPIC(steps, TRIAL(each_direction_moves_as_it_says),
      TRIAL(two_mirrors_and_the_host_merge_their_shares))
