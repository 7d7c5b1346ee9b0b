/* ferry_copy and ferry_fill. */
#include "conformance/blocks.h"
#include "support/dice.h"

#define MARGIN ((size_t)512)
#define ROOM (8 * MIB + 4 * MARGIN)

static const size_t sizes[] = {1,       63,      64 * KIB - 1, 64 * KIB,    64 * KIB + 1,
                               MIB - 1, MIB + 1, 4 * MIB - 1,  8 * MIB + 77};

typedef struct buffer {
    ferry_memory_kind kind;
    char *bytes;
} buffer;

enum { BUFFERS = 5 };

/* Every kind of memory that a copy can start or end in. */
typedef struct buffers {
    ferry_device *twin, *cpu;
    buffer of[BUFFERS];
} buffers;

static buffers open_buffers(void)
{
    ferry_device *twin = OPEN_DEVICE(), *cpu = MADE(ferry_open("cpu"));
    return (buffers){twin,
                     cpu,
                     {{FERRY_MEMORY_HOST, test_pages(ROOM)},
                      {FERRY_MEMORY_PINNED, new_block(FERRY_MEMORY_PINNED, ROOM)},
                      {FERRY_MEMORY_DEVICE, ALLOC(char, ROOM)},
                      {FERRY_MEMORY_DEVICE, MADE(ferry_alloc(twin, char, ROOM))},
                      /* The tests reach this one's memory as the host's. */
                      {FERRY_MEMORY_HOST, MADE(ferry_alloc(cpu, char, ROOM))}}};
}

static void close_buffers(const buffers *all)
{
    for (size_t i = 1; i < BUFFERS; i++)
        assert_ok(ferry_free(all->of[i].bytes));
    assert_ok(ferry_close(all->twin));
    assert_ok(ferry_close(all->cpu));
}

static char *make_noise(size_t size)
{
    uint64_t *words = test_pages(size);
    for (size_t i = 0; i < size / sizeof *words; i++)
        words[i] = dice_mix(i + 1);
    return (char *)words;
}

static const char blank[MARGIN];

/* Blanks all that a write of `size` bytes at an odd offset is due to touch, and margins round it.
 */
static char *prepare(buffer in, dice *rolls, const char *zeros, size_t size)
{
    char *at = in.bytes + MARGIN + dice_below(rolls, MARGIN);
    assert_true(block_write(in.kind, at - MARGIN, zeros, size + 2 * MARGIN));
    return at;
}

static bool holds_only(ferry_memory_kind kind, const char *at, const char *expected, size_t size)
{
    return block_holds(kind, at, expected, size) && block_holds(kind, at - MARGIN, blank, MARGIN) &&
           block_holds(kind, at + size, blank, MARGIN);
}

static size_t sizes_to_try(void)
{
    return COUNT_OF(sizes) - (test_is_short() ? 2 : 0);
}

TEST(copies_go_every_way_and_touch_nothing_else)
{
    const buffers sources = open_buffers(), destinations = open_buffers();
    const char *noise = make_noise(ROOM), *zeros = test_pages(ROOM);
    dice rolls = {1};
    for (size_t from = 0; from < BUFFERS; from++) {
        assert_true(block_write(sources.of[from].kind, sources.of[from].bytes, noise, ROOM));
        for (size_t to = 0; to < BUFFERS; to++) {
            for (size_t i = 0; i < sizes_to_try(); i++) {
                const size_t offset = dice_below(&rolls, MARGIN);
                char *at = prepare(destinations.of[to], &rolls, zeros, sizes[i]);
                assert_ok(ferry_copy(at, sources.of[from].bytes + offset, sizes[i]));
                if (!holds_only(destinations.of[to].kind, at, noise + offset, sizes[i]))
                    fail_msg("%zu bytes from buffer %zu to buffer %zu", sizes[i], from, to);
            }
        }
    }
    close_buffers(&sources);
    close_buffers(&destinations);
}

TEST(fills_reach_every_kind_and_touch_nothing_else)
{
    const buffers all = open_buffers();
    const char *expected = memset(test_pages(ROOM), 0xa5, ROOM), *zeros = test_pages(ROOM);
    dice rolls = {2};
    for (size_t to = 0; to < BUFFERS; to++) {
        for (size_t i = 0; i < sizes_to_try(); i++) {
            char *at = prepare(all.of[to], &rolls, zeros, sizes[i]);
            assert_ok(ferry_fill(at, 0x1a5, sizes[i])); /* as in memset, the low byte counts */
            if (!holds_only(all.of[to].kind, at, expected, sizes[i]))
                fail_msg("%zu bytes in buffer %zu", sizes[i], to);
        }
    }
    close_buffers(&all);
}

static void assert_refused_both_ways(char *block, char *other, size_t size)
{
    assert_status(ferry_copy(block, other, size), FERRY_ERROR_ARGUMENT);
    assert_status(ferry_copy(other, block, size), FERRY_ERROR_ARGUMENT);
    assert_status(ferry_fill(block, 1, size), FERRY_ERROR_ARGUMENT);
}

TEST(running_past_either_block_is_refused_and_writes_nothing)
{
    const char *zeros = test_pages(ROOM);
    char *noise = make_noise(ROOM), *host = make_noise(ROOM), *roomy = ALLOC(char, ROOM);
    assert_ok(ferry_copy(roomy, noise, ROOM));
    for (ferry_memory_kind kind = FIRST_KIND; kind <= LAST_KIND; kind++) {
        for (size_t i = 0; i < COUNT_OF(block_sizes); i++) {
            const size_t size = block_sizes[i];
            char *block = new_block(kind, size);
            assert_ok(ferry_copy(block, zeros, size));
            assert_refused_both_ways(block, host, size + 1);
            assert_refused_both_ways(block, roomy, size + 1);
            assert_refused_both_ways(block + size - 1, host, 2);
            assert_refused_both_ways(block + size - 1, host, SIZE_MAX);
            assert_true(block_holds(kind, block, zeros, size));
            assert_ok(ferry_free(block));
            assert_refused_both_ways(block, host, 1);
        }
    }
    assert_true(memcmp(host, noise, ROOM) == 0 && device_bytes_equal(roomy, noise, ROOM));
    assert_ok(ferry_free(roomy));
}

TEST(a_refusal_names_the_side_and_the_blocks_origin)
{
    int host[4] = {0}, *block = ALLOC(int, 3);
    assert_status(ferry_copy(block, host, sizeof host), FERRY_ERROR_ARGUMENT);
    assert_error_mentions("destination");
    assert_status(ferry_copy(host, block, sizeof host), FERRY_ERROR_ARGUMENT);
    assert_error_mentions("source");
    assert_error_mentions(__FILE__);
    assert_refused_both_ways(NULL, (char *)block, 1);
    assert_ok(ferry_copy(NULL, NULL, 0));
    assert_ok(ferry_free(block));
}

TEST(a_copy_within_a_device_block_must_not_overlap)
{
    char *block = ALLOC(char, 8);
    assert_ok(ferry_copy(block, "abcdefgh", 8));
    assert_status(ferry_copy(block + 3, block, 4), FERRY_ERROR_ARGUMENT);
    assert_status(ferry_copy(block, block + 3, 4), FERRY_ERROR_ARGUMENT);
    assert_ok(ferry_copy(block + 4, block, 4));
    assert_ok(ferry_copy(block, block + 2, 2));
    assert_true(device_bytes_equal(block, "cdcdabcd", 8));
    assert_ok(ferry_free(block));
}

TEST(a_mirror_can_be_copied_into_within_its_bounds)
{
    struct node *nodes = make_list(2);
    ferry_mirror *mirror = SEND(nodes, node);
    assert_ok(ferry_copy(on_device(mirror, &nodes[1].value), &(int){9}, sizeof(int)));
    assert_refused_both_ways(ferry_root(mirror), test_pages(MIB), MIB);
    assert_ok(ferry_pull(mirror));
    assert_int_equal(nodes[1].value, 9);
}

/* The start of each GiB gets its own values, so a sum that wraps would show. */
TEST(copies_and_fills_reach_past_4_gib)
{
    if (!has_room_past_4_gib()) {
        skip();
        return; /* or a 32-bit compiler warns of the sums below */
    }
    enum { GIBS = 5 };
    const size_t gib = 1024 * MIB;
    char *block = ALLOC(char, GIBS *gib + MARGIN);
    assert_ok(ferry_fill(block, 'a', GIBS * gib + MARGIN));
    for (int i = 1; i <= GIBS; i++) {
        char *start = block + (size_t)i * gib;
        assert_ok(ferry_fill(start - 1, '0' + i, 2));
        assert_ok(ferry_copy(start + 1, &(char){(char)i}, 1));
        assert_ok(ferry_copy(start + 2, start, 2));
    }
    for (int i = 1; i <= GIBS; i++) {
        const char digit = (char)('0' + i);
        const char expected[] = {'a', digit, digit, (char)i, digit, (char)i, 'a'};
        char found[sizeof expected];
        const char *place = block + (size_t)i * gib - 2;
        assert_ok(ferry_copy(found, place, sizeof found));
        assert_memory_equal(found, expected, sizeof found);
        assert_true(device_bytes_equal(place, expected, sizeof expected));
    }
    char *other = ALLOC(char, GIBS *gib + MARGIN);
    assert_ok(ferry_copy(other, block, GIBS * gib + MARGIN));
    assert_true(device_bytes_equal(other + GIBS * gib - 2, "a55", 3));
    assert_ok(ferry_free(other));
    assert_ok(ferry_free(block));
}

TOPIC(copy, CASE(copies_go_every_way_and_touch_nothing_else),
      CASE(fills_reach_every_kind_and_touch_nothing_else),
      CASE(running_past_either_block_is_refused_and_writes_nothing),
      CASE(a_refusal_names_the_side_and_the_blocks_origin),
      CASE(a_copy_within_a_device_block_must_not_overlap), CASE(copies_and_fills_reach_past_4_gib),
      CASE(a_mirror_can_be_copied_into_within_its_bounds))
