/* Random slices of one arena, each with a direction, against a model that goes byte by byte. They
 * overlap and touch as the dice fall, and some change at each push. */
#include "support/dice.h"
#include "support/kernel.h"

#include <inttypes.h>

enum { ARENA = 96 * 1024, SLICES = 10, ROUNDS = 6, MOST_MIRRORS = 2, UNIT = 4 };
enum { TWO_WAY = 1, CONSTANT = 2, INPUT = 4, RESULT = 8, KEPT_RESULT = 16 };
enum { UP = TWO_WAY | CONSTANT | INPUT, BACK = TWO_WAY | RESULT };

struct slice {
    unsigned char *bytes;
    size_t size, direction;
};

FERRY_TYPE(slice, struct slice, s)
{
    if (s->direction == TWO_WAY)
        FERRY_BYTES(s->bytes, s->size);
    if (s->direction == CONSTANT)
        FERRY_CONSTANT
        {
            FERRY_BYTES(s->bytes, s->size);
        }
    if (s->direction == INPUT)
        FERRY_INPUT
        {
            FERRY_BYTES(s->bytes, s->size);
        }
    if (s->direction == RESULT)
        FERRY_RESULT
        {
            FERRY_BYTES(s->bytes, s->size);
        }
}

typedef struct side {
    ferry_mirror *mirror;
    unsigned char device[ARENA], last_moved[ARENA];
} side;

static struct trial {
    uint64_t seed;
    dice rolls;
    size_t mirror_count;
    struct slice slices[SLICES], pushed[SLICES];
    unsigned char *arena;
    unsigned char host[ARENA], directions[ARENA];
    side sides[MOST_MIRRORS];
} trial;

static size_t offset_of(const struct slice *slice)
{
    return (size_t)(slice->bytes - trial.arena);
}

/* Mirrors that merge keep to whole units. */
static void choose_slice(struct slice *slice)
{
    dice *rolls = &trial.rolls;
    const size_t grain = trial.mirror_count > 1 ? UNIT : 1;
    const struct slice *other = &trial.slices[dice_below(rolls, SLICES)];
    const size_t size = dice_below(rolls, dice_one_in(rolls, 3) ? 12000 : 60) / grain * grain;
    size_t offset = dice_below(rolls, ARENA) / grain * grain;
    if (other->bytes && dice_one_in(rolls, 3))
        offset = offset_of(other) + other->size * dice_below(rolls, 3) / 2 / grain * grain;
    *slice = (struct slice){trial.arena + (offset + size <= ARENA ? offset : 0), size,
                            (size_t)1 << dice_below(rolls, 4)};
}

static void model_push(void)
{
    memset(trial.directions, 0, ARENA);
    for (const struct slice *slice = trial.slices; slice < trial.slices + SLICES; slice++) {
        size_t direction = slice->direction;
        for (size_t i = 0; i < SLICES && direction == RESULT; i++)
            direction |= memcmp(slice, &trial.pushed[i], sizeof *slice) ? 0 : KEPT_RESULT;
        for (size_t at = offset_of(slice); at < offset_of(slice) + slice->size; at++)
            trial.directions[at] |= (unsigned char)direction;
    }
    memcpy(trial.pushed, trial.slices, sizeof trial.pushed);
    for (side *own = trial.sides; own < trial.sides + trial.mirror_count; own++)
        for (size_t at = 0; at < ARENA; at++)
            if (trial.directions[at] & UP || !(trial.directions[at] & KEPT_RESULT))
                own->device[at] = own->last_moved[at] =
                    trial.directions[at] & UP ? trial.host[at] : 0;
}

static void check_all(const char *stage)
{
    bool is_right = memcmp(trial.arena, trial.host, ARENA) == 0;
    for (const side *own = trial.sides; own < trial.sides + trial.mirror_count; own++)
        for (const struct slice *slice = trial.slices; slice < trial.slices + SLICES; slice++)
            is_right &=
                !slice->size || device_bytes_equal(kernel_link(own->mirror, &slice->bytes),
                                                   own->device + offset_of(slice), slice->size);
    if (!is_right)
        fail_msg("seed %" PRIu64 ": the model differs after a %s", trial.seed, stage);
}

/* Each unit is one writer's: a mirror's, or else the host's. */
static void scribble(unsigned char *bytes, size_t writer, unsigned wanted, unsigned unwanted)
{
    const size_t stride = 1 + dice_below(&trial.rolls, 40);
    for (size_t at = 0; at < ARENA; at += stride)
        if (trial.directions[at] & wanted && !(trial.directions[at] & unwanted) &&
            at / UNIT % (trial.mirror_count + 1) == writer)
            bytes[at] = (unsigned char)dice_below(&trial.rolls, 4);
}

static void edit_host(unsigned unwanted)
{
    scribble(trial.host, trial.mirror_count, TWO_WAY | INPUT | RESULT, unwanted);
    memcpy(trial.arena, trial.host, ARENA);
}

static void run_kernel(side *own)
{
    scribble(own->device, (size_t)(own - trial.sides), BACK, 0);
    for (const struct slice *slice = trial.slices; slice < trial.slices + SLICES; slice++)
        if (slice->size && slice->direction & BACK)
            kernel_write(own->mirror, slice->bytes, own->device + offset_of(slice), slice->size);
}

static void pull(side *own)
{
    const bool merges = trial.mirror_count > 1;
    assert_ok((merges ? ferry_pull_changes : ferry_pull)(own->mirror));
    for (size_t unit = 0; unit < ARENA; unit += UNIT) {
        const bool moves = !merges || memcmp(own->device + unit, own->last_moved + unit, UNIT) != 0;
        for (size_t at = unit; moves && at < unit + UNIT; at++)
            if (trial.directions[at] & BACK)
                trial.host[at] = own->last_moved[at] = own->device[at];
    }
    check_all("pull");
}

static void push(void)
{
    const bool walks = !dice_one_in(&trial.rolls, 3);
    edit_host(CONSTANT);
    for (size_t left = walks ? dice_below(&trial.rolls, 3) : 0; left > 0; left--)
        choose_slice(&trial.slices[dice_below(&trial.rolls, SLICES)]);
    for (side *own = trial.sides; own < trial.sides + trial.mirror_count; own++)
        assert_ok((walks ? ferry_push : ferry_push_values)(own->mirror));
    model_push();
    check_all("push");
}

static void run_trial(uint64_t seed, size_t mirror_count, unsigned char *arena)
{
    memset(&trial, 0, sizeof trial);
    trial.rolls.state = trial.seed = seed;
    trial.mirror_count = mirror_count;
    trial.arena = arena;
    for (size_t at = 0; at < ARENA; at++)
        arena[at] = trial.host[at] = (unsigned char)(at % 251);
    for (size_t i = 0; i < SLICES; i++)
        choose_slice(&trial.slices[i]);
    const ferry_send_options options = {.threads = 1 + (int)(seed % 3),
                                        .track_changes = mirror_count > 1};
    for (size_t i = 0; i < mirror_count; i++)
        trial.sides[i].mirror =
            MADE(ferry_send_with(test_device(), trial.slices, slice, SLICES, &options));
    model_push();
    check_all("send");

    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < mirror_count; i++)
            run_kernel(&trial.sides[i]);
        edit_host(mirror_count > 1 ? CONSTANT : CONSTANT | TWO_WAY);
        for (size_t i = 0; i < mirror_count; i++)
            if (!dice_one_in(&trial.rolls, 4))
                pull(&trial.sides[i]);
        push();
    }
    for (size_t i = 0; i < mirror_count; i++)
        assert_ok(ferry_release(trial.sides[i].mirror));
}

TEST(slices_move_in_every_direction_that_any_asks_for)
{
    unsigned char *arena = test_pages(ARENA);
    for (uint64_t seed = 0; seed < test_trials(60); seed++)
        run_trial(seed, 1, arena);
}

TEST(two_mirrors_and_the_host_merge_their_units)
{
    unsigned char *arena = test_pages(ARENA);
    for (uint64_t seed = 0; seed < test_trials(40); seed++)
        run_trial(seed, 2, arena);
}

TOPIC(slices, CASE(slices_move_in_every_direction_that_any_asks_for),
      CASE(two_mirrors_and_the_host_merge_their_units))
