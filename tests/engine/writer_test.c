/* Threads that write the same marks lose none of each other's, however they earn their stores. */
#include "mirror/trace/marks.h"
#include "os/parallel.h"
#include "support/dice.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { THREADS = 4, LEAVES = 64, ROUNDS = 20, TURNS = 8 * LEAVES, LONGEST_RUN = 200 };

typedef struct race {
    fy_marks marks;
    fy_leaf leaves[LEAVES];
    fy_tag_rights rights;
    uint64_t bitmaps[LEAVES][FY_LEAF_CELLS];
    uint64_t written[THREADS][LEAVES][FY_LEAF_CELLS];
    uint8_t won[THREADS][LEAVES][FY_LEAF_WORDS];
    uint64_t seed;
    size_t mixed_from; /* the turn at which each thread takes a tag of its own */
} race;

static void write_marks(void *context, int worker)
{
    race *all = context;
    fy_marker marker = fy_marker_for(&all->marks);
    marker.writer.rights = &all->rights;
    dice rolls = {all->seed + (uint64_t)worker};
    for (size_t turn = 0; turn < TURNS; turn++) {
        const size_t at = dice_below(&rolls, LEAVES);
        const uint8_t tag = (uint8_t)(turn < all->mixed_from ? 1 : 1 + worker);
        fy_leaf *leaf = &all->leaves[at];
        for (size_t left = dice_below(&rolls, LONGEST_RUN); left > 0; left--) {
            const size_t word = dice_below(&rolls, FY_LEAF_WORDS);
            const uint64_t bit = UINT64_C(1) << word % 64;
            if (fy_set_tag(&marker.writer, &leaf->lock, &leaf->tags[word], tag))
                all->won[worker][at][word] = tag;
            fy_mark_bits(&marker, fy_access_to(&marker, leaf), &all->bitmaps[at][word / 64], bit);
            all->written[worker][at][word / 64] |= bit;
        }
        fy_heed_others(&marker.writer);
    }
    fy_stop_writing(&marker.writer);
}

static void assert_leaf_has_all(const race *all, size_t at)
{
    assert_int_equal(all->leaves[at].lock % 2, 0);
    for (size_t word = 0; word < FY_LEAF_WORDS; word++) {
        const uint8_t tag = all->leaves[at].tags[word];
        bool was_written = false;
        for (size_t worker = 0; worker < THREADS; worker++) {
            was_written |= fy_bit(all->written[worker][at], word);
            assert_true(!all->won[worker][at][word] || all->won[worker][at][word] == tag);
        }
        assert_int_equal(tag != 0, was_written);
        assert_int_equal(fy_bit(all->bitmaps[at], word), was_written);
    }
}

static void no_bit_is_lost_and_no_tag_overwritten(void **state)
{
    (void)state;
    static race all;
    for (size_t round = 0; round < ROUNDS; round++) {
        memset(&all, 0, sizeof all);
        all.seed = 1 + THREADS * round;
        all.mixed_from = round * TURNS / (ROUNDS - 1);
        assert_int_equal(fy_marks_init(&all.marks), FERRY_OK);
        fy_parallel(THREADS, write_marks, &all);
        assert_int_equal(fy_mark_postponed(&all.marks), FERRY_OK);
        fy_marks_free(&all.marks);
        for (size_t at = 0; at < LEAVES; at++)
            assert_leaf_has_all(&all, at);
    }
}

/* One thread plays both writers, so any wait would be for ever. */
static void what_is_held_is_put_off_and_not_waited_for(void **state)
{
    (void)state;
    static race all;
    const uint64_t bits = UINT64_C(0x8000000000000001);
    assert_int_equal(fy_marks_init(&all.marks), FERRY_OK);
    fy_marker holder = fy_marker_for(&all.marks), other = holder;
    holder.writer.rights = other.writer.rights = &all.rights;
    fy_leaf *leaf = &all.leaves[0];
    assert_true(fy_set_tag(&holder.writer, &leaf->lock, &leaf->tags[0], 1));
    assert_int_equal(fy_access_to(&holder, leaf), FY_PLAINLY);

    assert_int_equal(fy_ask_to_tag(&other.writer, &leaf->lock, 2), FY_LATER);
    fy_mark_bits(&other, fy_access_to(&other, leaf), &all.bitmaps[0][0], bits);
    assert_int_equal(all.bitmaps[0][0], 0);
    fy_heed_others(&holder.writer);
    assert_int_equal(fy_ask_to_tag(&other.writer, &leaf->lock, 2), FY_LOCKED);
    assert_int_equal(fy_mark_postponed(&all.marks), FERRY_OK);
    assert_true(all.bitmaps[0][0] == bits);
    fy_marks_free(&all.marks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_bit_is_lost_and_no_tag_overwritten),
        cmocka_unit_test(what_is_held_is_put_off_and_not_waited_for)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
