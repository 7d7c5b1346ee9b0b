/* Each set of vector loops that this processor has, against the plain ones. */
#include "mirror/loops/hash.h"
#include "mirror/loops/vector.h"
#include "support/dice.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { ROUNDS = 300, CELLS = FY_LEAF_CELLS, WORDS = CELLS * FY_CELL_WORDS, SPARE = FY_CELL_WORDS };

static const fy_loops *const plain = &fy_plain_loops;
static dice rolls = {1};

static _Alignas(64) uintptr_t words[WORDS], others[WORDS], outputs[2][WORDS + SPARE];
static uint8_t mask[WORDS + SPARE];
static uint64_t bitmap[CELLS];

/* Empty, sparse, even, dense or full. */
static uint64_t some_bits(void)
{
    const uint64_t a = dice_roll(&rolls), b = dice_roll(&rolls), c = dice_roll(&rolls);
    const uint64_t kinds[] = {0, a & b & c, a, a | b | c, UINT64_MAX};
    return kinds[dice_below(&rolls, 5)];
}

/* Returns how many cells to use. */
static size_t shuffle_inputs(void)
{
    for (size_t i = 0; i < WORDS; i++) {
        words[i] = (uintptr_t)some_bits();
        others[i] = words[i] ^ (uintptr_t)dice_one_in(&rolls, 4) << dice_below(&rolls, 8 * FY_WORD);
        mask[i] = some_bits() & FY_WHOLE;
    }
    for (size_t cell = 0; cell < CELLS; cell++)
        bitmap[cell] = some_bits();
    memset(outputs, 0, sizeof outputs);
    return 1 + dice_below(&rolls, CELLS);
}

/* They end where the list does, so that a sanitizer would see a loop take too many. */
static fy_fetches some_fetches(void)
{
    static const uintptr_t addresses[FY_MOST_FETCHES];
    const size_t count = dice_below(&rolls, FY_MOST_FETCHES);
    return (fy_fetches){addresses + FY_MOST_FETCHES - count, count};
}

static void compare_masks(const fy_loops *both[2], size_t cells)
{
    uint64_t whole[CELLS], matched[2][CELLS];
    uint8_t packed[2][WORDS + SPARE], lone[WORDS], finished[2][WORDS];
    fy_painted painted[2];
    size_t count = 0;
    for (size_t cell = 0; cell < CELLS; count += fy_ones(bitmap[cell++]))
        whole[cell] = some_bits();
    for (size_t i = 0; i < WORDS; i++)
        lone[i] = dice_one_in(&rolls, 8) ? some_bits() & FY_WHOLE : 0;
    const bool has_lone = dice_one_in(&rolls, 2);
    for (size_t i = 0; i < 2; i++) {
        both[i]->pack_mask(packed[i], mask, whole, bitmap);
        both[i]->finish_paint(&painted[i], memcpy(finished[i], mask, WORDS),
                              has_lone ? lone : NULL);
        both[i]->match_bytes(matched[i], mask, cells, mask[1]);
    }
    assert_memory_equal(packed[0], packed[1], count);
    assert_memory_equal(finished[0], finished[1], WORDS);
    assert_memory_equal(&painted[0], &painted[1], sizeof *painted);
    assert_memory_equal(matched[0], matched[1], cells * sizeof **matched);
}

static void compare_gathers(const fy_loops *both[2], size_t count)
{
    fy_cell cells[CELLS];
    uintptr_t hosts[CELLS];
    const size_t origin = 4096;
    size_t gathered = 0;
    for (size_t cell = 0; cell < count; cell++) {
        cells[cell] = (fy_cell){bitmap[cell], origin + gathered * FY_WORD};
        hosts[cell] = (uintptr_t)&words[dice_below(&rolls, CELLS) * FY_CELL_WORDS];
        gathered += fy_ones(bitmap[cell]);
    }
    const bool is_masked = dice_one_in(&rolls, 2);
    for (size_t i = 0; i < 2; i++) {
        both[i]->gather(outputs[i], is_masked ? mask : NULL, origin, cells, hosts, count,
                        some_fetches());
        if (is_masked)
            both[i]->keep(outputs[i], mask, fy_round_up(gathered, FY_CELL_WORDS));
    }
    assert_memory_equal(outputs[0], outputs[1], gathered * FY_WORD);
}

static void compare_sums(const fy_loops *both[2], size_t count)
{
    fy_sum sums[2][FY_LANES + 2];
    for (size_t i = 0; i < 2; i++) {
        memset(outputs, 0, sizeof outputs);
        both[i]->sum(sums[i], words, count, outputs[0], some_fetches());
        sums[i][FY_LANES] = both[i]->sum_links(words, bitmap, count, outputs[1], some_fetches());
        sums[i][FY_LANES + 1] = both[i]->sum_links(others, bitmap, count, NULL, FY_NO_FETCHES);
        assert_memory_equal(outputs[0], words, count * FY_WORD);
        assert_memory_equal(outputs[1], words, count * FY_WORD);
    }
    assert_memory_equal(sums[0], sums[1], sizeof *sums);
}

static void compare_searches(const fy_loops *both[2], size_t cells)
{
    const size_t count = cells * FY_CELL_WORDS;
    const uintptr_t first = (uintptr_t)dice_roll(&rolls);
    const size_t size = SIZE_MAX >> dice_below(&rolls, 20);
    uint64_t differs[2][2 * CELLS];
    for (size_t i = 0; i < 2; i++) {
        both[i]->compare(differs[i], words, others, count);
        both[i]->compare(differs[i] + cells, words, NULL, count);
    }
    assert_memory_equal(differs[0], differs[1], 2 * cells * sizeof **differs);
    assert_int_equal(both[0]->any_within(words, count, first, size),
                     both[1]->any_within(words, count, first, size));
}

static void compare_with_plain(const fy_loops *loops)
{
    if (!loops) {
        skip();
        return;
    }
    const fy_loops *both[] = {plain, loops};
    for (int round = 0; round < ROUNDS; round++) {
        const size_t cells = shuffle_inputs();
        compare_masks(both, cells);
        compare_gathers(both, cells);
        compare_sums(both, cells * FY_CELL_WORDS);
        compare_searches(both, cells);

        const uint64_t bits = dice_roll(&rolls), where = some_bits();
        assert_int_equal(fy_pack_bits(true, bits, where), fy_pack_bits(false, bits, where));
        assert_int_equal(fy_unpack_bits(true, bits, where), fy_unpack_bits(false, bits, where));
    }
}

static void avx2_gives_the_plain_results(void **state)
{
    (void)state;
    compare_with_plain(fy_avx2_loops());
}

static void avx512_gives_the_plain_results(void **state)
{
    (void)state;
    compare_with_plain(fy_avx512_loops());
}

static void a_hash_can_be_undone(void **state)
{
    (void)state;
    for (size_t index = 0; index < WORDS; index++) {
        const uint64_t word = some_bits();
        assert_int_equal(fy_unhash(fy_hash(word, index), index), word);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(avx2_gives_the_plain_results),
                                       cmocka_unit_test(avx512_gives_the_plain_results),
                                       cmocka_unit_test(a_hash_can_be_undone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
