/* The pool under seeded random use: against a model, within its bound, and from many threads. */
#include "conformance/blocks.h"
#include "support/churn.h"

#include <stdatomic.h>

enum { SLOTS = 200, SHARED_SLOTS = 64 };

/* ---- Against a model ------------------------------------------------------------------------- */

typedef struct model {
    ferry_memory_kind kind;
    dice rolls;
    struct slot {
        char *block; /* NULL if the slot is empty */
        size_t size, mark_at;
        char mark;
    } slots[SLOTS];
    ferry_usage usage;
} model;

static bool overlaps(const struct slot *slot, const char *address, size_t size)
{
    const uintptr_t begin = (uintptr_t)slot->block;
    return begin && (uintptr_t)address < begin + slot->size && begin < (uintptr_t)address + size;
}

static void fill_slot(model *m, struct slot *slot)
{
    const size_t size = log_uniform_size(&m->rolls, dice_one_in(&m->rolls, 8) ? 23 : 17);
    char *block = new_block(m->kind, size);
    assert_aligned(block, 256);
    for (size_t i = 0; i < SLOTS; i++)
        assert_false(overlaps(&m->slots[i], block, size));
    *slot = (struct slot){block, size, dice_below(&m->rolls, size), (char)dice_roll(&m->rolls)};
    assert_true(block_write(m->kind, block + slot->mark_at, &slot->mark, 1));
    m->usage.blocks++;
    m->usage.live_bytes += size;
    if (m->usage.live_bytes > m->usage.peak_bytes)
        m->usage.peak_bytes = m->usage.live_bytes;
}

static void empty_slot(model *m, struct slot *slot)
{
    assert_true(block_holds(m->kind, slot->block + slot->mark_at, &slot->mark, 1));
    if (slot->mark_at > 0)
        assert_status(ferry_free(slot->block + slot->mark_at), FERRY_ERROR_ARGUMENT);
    assert_ok(ferry_free(slot->block));
    assert_status(ferry_free(slot->block), FERRY_ERROR_ARGUMENT);
    m->usage.blocks--;
    m->usage.live_bytes -= slot->size;
    slot->block = NULL;
}

/* Looks up an address in or just after a live block. */
static void check_lookup(model *m, const struct slot *near)
{
    const char *address = near->block + dice_below(&m->rolls, near->size + near->size / 4 + 1);
    for (const struct slot *slot = m->slots; slot < m->slots + SLOTS; slot++) {
        if (overlaps(slot, address, 1)) {
            assert_place(address, m->kind, test_device(), slot->block, slot->size);
            return;
        }
    }
    assert_status(ferry_free(address), FERRY_ERROR_ARGUMENT);
}

static void take_step(model *m)
{
    struct slot *slot = &m->slots[dice_below(&m->rolls, SLOTS)];
    if (dice_one_in(&m->rolls, 500))
        assert_ok(ferry_trim(test_device()));
    else if (!slot->block)
        fill_slot(m, slot);
    else if (dice_one_in(&m->rolls, 2))
        empty_slot(m, slot);
    else
        check_lookup(m, slot);

    const ferry_usage usage = usage_of(m->kind);
    assert_int_equal(usage.blocks, m->usage.blocks);
    assert_int_equal(usage.live_bytes, m->usage.live_bytes);
    assert_int_equal(usage.peak_bytes, m->usage.peak_bytes);
    assert_true(usage.held_bytes >= usage.live_bytes);
}

TEST(random_calls_agree_with_a_model)
{
    for (ferry_memory_kind kind = FIRST_KIND; kind <= LAST_KIND; kind++) {
        model m = {.kind = kind, .rolls = {kind}};
        for (size_t step = 0; step < test_scaled(20000); step++)
            take_step(&m);
        assert_int_equal(ferry_list_live(test_device(), NULL, 0), m.usage.blocks);
        for (size_t i = 0; i < SLOTS; i++)
            if (m.slots[i].block)
                empty_slot(&m, &m.slots[i]);
        assert_ok(ferry_trim(test_device()));
        assert_int_equal(usage_of(kind).held_bytes, 0);
    }
}

/* ---- What it holds, beside the peak of live bytes -------------------------------------------- */

static void skip_unless_memory_is_free(void)
{
    if (strcmp(target_name(), "cpu") != 0 || test_is_short())
        skip(); /* only there do untouched gigabytes cost nothing */
}

static void assert_holds_at_most(double bound, size_spread spread, unsigned largest_bits)
{
    skip_unless_memory_is_free();
    ferry_device *fresh = OPEN_DEVICE();
    const double ratio = churn_overhead(fresh, &(churn){spread, largest_bits}, CHURN_LIVE_BYTES);
    assert_ok(ferry_close(fresh));
    if (ratio < 1 || ratio > bound)
        fail_msg("with sizes to 2^%u, the pool held %.3f times the peak", largest_bits, ratio);
}

TEST(a_steady_mix_of_sizes_holds_at_most_1_3_times_the_peak)
{
    for (unsigned bits = 20; bits <= 28; bits += 4) {
        assert_holds_at_most(1.3, SIZES_UNIFORM, bits);
        assert_holds_at_most(1.3, SIZES_LOG_UNIFORM, bits);
    }
}

/* Every block is as likely to go as any other, so no placement can gather the survivors. When 9% of
 * some 48 KiB blocks are left, 98% of their 2 MiB segments still have one, and larger blocks need
 * new memory for the other 91%. So any pool that cannot move blocks reaches 1.9 here. */
TEST(sizes_that_change_in_phases_hold_at_most_2_35_times_the_peak)
{
    assert_holds_at_most(2.35, SIZES_IN_PHASES, 26);
}

TEST(a_few_small_survivors_hold_at_most_1_5_times_the_peak)
{
    skip_unless_memory_is_free();
    enum { SMALL = 48 * KIB, LARGE = 64 * MIB };
    const size_t small_count = CHURN_LIVE_BYTES / SMALL;
    char **blocks = (char **)test_pages((small_count + CHURN_LIVE_BYTES / LARGE) * sizeof *blocks);
    for (size_t i = 0; i < small_count; i++)
        blocks[i] = ALLOC(char, SMALL);
    dice rolls = {1};
    size_t count = 0;
    for (size_t i = 0; i < small_count; i++)
        if (dice_one_in(&rolls, 100))
            blocks[count++] = blocks[i];
        else
            assert_ok(ferry_free(blocks[i]));
    for (size_t i = 0; i < CHURN_LIVE_BYTES / LARGE; i++)
        blocks[count++] = ALLOC(char, LARGE);
    const ferry_usage usage = usage_of(FERRY_MEMORY_DEVICE);
    while (count > 0)
        assert_ok(ferry_free(blocks[--count]));
    assert_in_range(usage.held_bytes, usage.live_bytes, usage.peak_bytes + usage.peak_bytes / 2);
}

/* ---- From many threads ----------------------------------------------------------------------- */

/* Threads swap blocks through here, so most are freed by another than their maker. */
typedef struct market {
    _Atomic(char *) slots[SHARED_SLOTS];
    atomic_uint seeds;
} market;

/* A block ends with its own address, which a second owner or a lost copy would spoil. */
static bool check_and_free(char *block)
{
    if (!block)
        return true;
    const ferry_place place = ferry_where(block);
    char *stamp = NULL;
    REQUIRE(place.base == block && place.device == test_device());
    REQUIRE(ferry_copy((void *)&stamp, block + place.size - sizeof stamp, sizeof stamp) ==
            FERRY_OK);
    REQUIRE(stamp == block && ferry_free(block) == FERRY_OK);
    (void)ferry_where(block); /* races with its next owner, and with a trim */
    return true;
}

static bool trade_once(market *shared, dice *rolls)
{
    const ferry_memory_kind kind =
        dice_one_in(rolls, 4) ? FERRY_MEMORY_PINNED : FERRY_MEMORY_DEVICE;
    const size_t size = sizeof(char *) + log_uniform_size(rolls, dice_one_in(rolls, 8) ? 22 : 12);
    char *block = try_block(test_device(), kind, size);
    REQUIRE(block && same_place(ferry_where(block + dice_below(rolls, size)),
                                (ferry_place){kind, test_device(), block, size}));
    REQUIRE(ferry_copy(block + size - sizeof block, (void *)&block, sizeof block) == FERRY_OK);
    return check_and_free(atomic_exchange(&shared->slots[dice_below(rolls, SHARED_SLOTS)], block));
}

static bool trade(void *context)
{
    market *shared = context;
    dice rolls = {dice_mix(atomic_fetch_add(&shared->seeds, 1))};
    for (int round = 0; round < (test_is_short() ? 200 : 1000); round++) {
        REQUIRE(trade_once(shared, &rolls));
        if (dice_one_in(&rolls, 100)) {
            REQUIRE(ferry_trim(test_device()) == FERRY_OK);
            REQUIRE(ferry_list_live(test_device(), NULL, 0) <=
                    (size_t)2 * (SHARED_SLOTS + HOST_THREADS));
        }
    }
    return true;
}

TEST(threads_allocate_copy_trim_and_free_each_others_blocks)
{
    market shared = {.seeds = 0};
    assert_true(host_holds_on_threads(trade, &shared));
    for (size_t i = 0; i < SHARED_SLOTS; i++)
        assert_true(check_and_free(shared.slots[i]));
    assert_ok(ferry_trim(test_device()));
    for (ferry_memory_kind kind = FIRST_KIND; kind <= LAST_KIND; kind++) {
        assert_int_equal(usage_of(kind).live_bytes, 0);
        assert_int_equal(usage_of(kind).held_bytes, 0);
    }
}

typedef struct race {
    char *blocks[1000];
    atomic_size_t freed;
} race;

static bool free_everything(void *context)
{
    race *shared = context;
    for (size_t i = 0; i < COUNT_OF(shared->blocks); i++) {
        const ferry_status status = ferry_free(shared->blocks[i]);
        REQUIRE(status == FERRY_OK || status == FERRY_ERROR_ARGUMENT);
        shared->freed += status == FERRY_OK;
    }
    return true;
}

TEST(of_threads_that_free_one_block_only_one_succeeds)
{
    race shared = {0};
    for (size_t i = 0; i < COUNT_OF(shared.blocks); i++)
        shared.blocks[i] = ALLOC(char, 1 + i * 37);
    assert_true(host_holds_on_threads(free_everything, &shared));
    assert_int_equal(shared.freed, COUNT_OF(shared.blocks));
}

TOPIC(pool, CASE(random_calls_agree_with_a_model),
      CASE(a_steady_mix_of_sizes_holds_at_most_1_3_times_the_peak),
      CASE(sizes_that_change_in_phases_hold_at_most_2_35_times_the_peak),
      CASE(a_few_small_survivors_hold_at_most_1_5_times_the_peak),
      CASE(threads_allocate_copy_trim_and_free_each_others_blocks),
      CASE(of_threads_that_free_one_block_only_one_succeeds))
