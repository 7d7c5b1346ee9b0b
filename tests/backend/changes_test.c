/* find_changes and accept_changes, against a plain comparison on the host.
 * usage: backend_changes_test TARGET */
#include "conformance/blocks.h"
#include "memory/devices/device.h"
#include "memory/pools/address_map.h"
#include "support/dice.h"

#include <stdlib.h>

enum { EXIT_SKIPPED = 77, ROW = 256, WORD = sizeof(uint64_t), JUNK = 0xEE };

typedef struct copies {
    char *image, *twin, *list; /* on the device */
    size_t size, capacity;
} copies;

static fy_location location_of(const char *address)
{
    const fy_segment *segment = fy_slab_at((uintptr_t)address)->segment;
    return (fy_location){segment, (size_t)(address - segment->address)};
}

static size_t list_bytes(size_t capacity)
{
    return FY_CHANGES_HEADER + capacity * sizeof(fy_change);
}

/* Each has a row of junk beyond its end, which differs between the image and the twin. */
static bool make_copies(copies *made, size_t size, size_t capacity)
{
    *made = (copies){ferry_alloc(test_device(), char, size + ROW),
                     ferry_alloc(test_device(), char, size + ROW),
                     ferry_alloc(test_device(), char, list_bytes(capacity) + ROW), size, capacity};
    REQUIRE(made->image && made->twin && made->list);
    REQUIRE(ferry_fill(made->image + size, 1, ROW) == FERRY_OK);
    REQUIRE(ferry_fill(made->twin + size, 2, ROW) == FERRY_OK);
    REQUIRE(ferry_fill(made->list, JUNK, list_bytes(capacity) + ROW) == FERRY_OK);
    return true;
}

static bool free_copies(const copies *gone)
{
    return !ferry_free(gone->image) && !ferry_free(gone->twin) && !ferry_free(gone->list);
}

static bool ends(fy_driver *driver, ferry_status queued)
{
    const ferry_status finished = driver->backend->finish(driver);
    driver->backend->leave(driver);
    return queued == FERRY_OK && finished == FERRY_OK;
}

static bool find(const copies *on, uint64_t *count)
{
    fy_driver *driver = test_device()->driver;
    REQUIRE(driver->backend->enter(driver) == FERRY_OK);
    REQUIRE(ends(driver, driver->backend->find_changes(driver, location_of(on->image),
                                                       location_of(on->twin), on->size,
                                                       location_of(on->list), on->capacity)));
    return ferry_copy(count, on->list, sizeof *count) == FERRY_OK;
}

static bool take_into_twin(const copies *on, size_t count)
{
    fy_driver *driver = test_device()->driver;
    REQUIRE(driver->backend->enter(driver) == FERRY_OK);
    return ends(driver, driver->backend->accept_changes(driver, location_of(on->twin),
                                                        location_of(on->list), count));
}

static bool holds(const char *device, const void *expected, size_t size)
{
    char *found = malloc(size + 1);
    const bool same =
        found && ferry_copy(found, device, size) == FERRY_OK && memcmp(found, expected, size) == 0;
    free(found);
    return same;
}

/* ---- Seeded trials --------------------------------------------------------------------------- */

typedef struct trial {
    size_t words, changed;
    uint64_t *now, *was;
    fy_change *records;
} trial;

/* A change is one bit, so that every part of a word must be compared. */
static void invent_words(trial *run, dice *rolls, size_t rarity)
{
    for (size_t i = 0; i < run->words; i++) {
        run->now[i] = run->was[i] = dice_roll(rolls);
        if (rarity > 0 && dice_one_in(rolls, rarity)) {
            run->now[i] ^= UINT64_C(1) << dice_below(rolls, 64);
            run->changed++;
        }
    }
}

/* Each run of records from one group must be all of that group's changes, in order. Taking them
 * into `was` shows up a group that is listed twice. */
static bool records_match(trial *run)
{
    enum { GROUP_WORDS = FY_CHANGES_GROUP / WORD };
    for (size_t next = 0; next < run->changed;) {
        const size_t group_start = next;
        const uint64_t first = run->records[next].offset / FY_CHANGES_GROUP * GROUP_WORDS;
        for (uint64_t word = first; word < first + GROUP_WORDS && word < run->words; word++) {
            if (run->now[word] == run->was[word])
                continue;
            const fy_change expected = {word * WORD, run->was[word], run->now[word]};
            REQUIRE(next < run->changed);
            REQUIRE(memcmp(&run->records[next++], &expected, sizeof expected) == 0);
            run->was[word] = run->now[word];
        }
        REQUIRE(next > group_start);
    }
    return true;
}

static bool device_agrees(trial *run, size_t capacity)
{
    const size_t size = run->words * WORD;
    copies on;
    REQUIRE(make_copies(&on, size, capacity));
    REQUIRE(!ferry_copy(on.image, run->now, size) && !ferry_copy(on.twin, run->was, size));
    uint64_t count = 0;
    REQUIRE(find(&on, &count) && count == run->changed);
    REQUIRE(holds(on.image, run->now, size) && holds(on.twin, run->was, size));
    char junk[ROW];
    memset(junk, JUNK, sizeof junk);
    REQUIRE(holds(on.list + list_bytes(capacity), junk, sizeof junk));
    if (count <= capacity) {
        REQUIRE(!ferry_copy(run->records, on.list + FY_CHANGES_HEADER,
                            run->changed * sizeof(fy_change)));
        REQUIRE(records_match(run));
        REQUIRE(take_into_twin(&on, run->changed) && holds(on.twin, run->now, size));
        REQUIRE(find(&on, &count) && count == 0);
    }
    return free_copies(&on);
}

/* One word in `rarity` changes, or none if that is 0. The list has `spare` records to spare. */
static bool trial_holds(dice *rolls, size_t rows, size_t rarity, int spare)
{
    trial run = {.words = rows * ROW / WORD};
    run.now = malloc((run.words + 1) * WORD);
    run.was = malloc((run.words + 1) * WORD);
    run.records = malloc((run.words + 1) * sizeof(fy_change));
    bool held = run.now && run.was && run.records;
    if (held) {
        invent_words(&run, rolls, rarity);
        const ptrdiff_t capacity = (ptrdiff_t)run.changed + spare;
        held = device_agrees(&run, capacity > 0 ? (size_t)capacity : 0);
    }
    free(run.now);
    free(run.was);
    free(run.records);
    return held;
}

static const size_t rarities[] = {0, 1, 2, 40, 1500};

TEST(every_change_is_listed_at_any_size_and_density)
{
    const size_t rows[] = {0, 1, 15, 16, 17, 83, test_is_short() ? 130 : 12001};
    dice rolls = {1};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        for (size_t j = 0; j < COUNT_OF(rarities); j++)
            assert_true(trial_holds(&rolls, rows[i], rarities[j], (int)((i + j) % 2)));
}

TEST(a_list_that_is_too_short_gets_the_count_and_is_not_overrun)
{
    const int shortfalls[] = {1, 300, 100000};
    dice rolls = {2};
    for (size_t i = 0; i < COUNT_OF(shortfalls); i++)
        for (size_t j = 0; j < COUNT_OF(rarities); j++)
            assert_true(trial_holds(&rolls, 70, rarities[j], -shortfalls[i]));
}

static bool own_trials_hold(void *context)
{
    dice rolls = {atomic_fetch_add((atomic_uint *)context, 1)};
    for (int i = 0; i < (test_is_short() ? 1 : 10); i++)
        REQUIRE(trial_holds(&rolls, dice_below(&rolls, 100), 30, 0));
    return true;
}

TEST(threads_compare_at_once)
{
    atomic_uint seed = 3;
    assert_true(host_holds_on_threads(own_trials_hold, &seed));
}

TEST(offsets_pass_4_gib)
{
    if (!has_room_past_4_gib())
        skip();
    const uint64_t size = (UINT64_C(1) << 32) + ROW;
    const fy_change last = {size - WORD, 0, 7};
    copies on;
    assert_true(make_copies(&on, (size_t)size, 1));
    assert_ok(ferry_fill(on.image, 0, on.size));
    assert_ok(ferry_fill(on.twin, 0, on.size));
    assert_ok(ferry_copy(on.image + last.offset, &last.now, WORD));
    uint64_t count = 0;
    assert_true(find(&on, &count));
    assert_int_equal(count, 1);
    assert_true(holds(on.list + FY_CHANGES_HEADER, &last, sizeof last));
    assert_true(take_into_twin(&on, 1) && holds(on.twin + last.offset, &last.now, WORD));
    assert_true(free_copies(&on));
}

TOPIC(changes, CASE(every_change_is_listed_at_any_size_and_density),
      CASE(a_list_that_is_too_short_gets_the_count_and_is_not_overrun),
      CASE(threads_compare_at_once), CASE(offsets_pass_4_gib))

int main(int argc, char **argv)
{
    const target_state state = argc == 2 ? target_choose(argv[1]) : TARGET_BROKEN;
    if (state != TARGET_READY)
        return state == TARGET_ABSENT ? EXIT_SKIPPED : EXIT_FAILURE;
    const int failures = topic_changes();
    target_finish();
    return failures > 0;
}
