/* What ferry_where says of any address. */
#include "conformance/blocks.h"

#include <stdlib.h>

#define assert_blockless(pointer, kind) assert_place(pointer, kind, NULL, NULL, 0)

TEST(an_interior_pointer_gives_its_block_and_the_size_asked_for)
{
    for (ferry_memory_kind kind = FIRST_KIND; kind <= LAST_KIND; kind++) {
        for (size_t i = 0; i < COUNT_OF(block_sizes); i++) {
            const size_t size = block_sizes[i];
            char *blocks[3];
            for (size_t j = 0; j < COUNT_OF(blocks); j++)
                blocks[j] = new_block(kind, size);
            for (size_t j = 0; j < COUNT_OF(blocks); j++) {
                for (size_t offset = 0; offset < size; offset += 1 + offset / 3)
                    assert_place(blocks[j] + offset, kind, test_device(), blocks[j], size);
                assert_place(blocks[j] + size - 1, kind, test_device(), blocks[j], size);
                assert_ptr_not_equal(ferry_where(blocks[j] + size).base, blocks[j]);
                assert_ptr_not_equal(ferry_where(blocks[j] - 1).base, blocks[j]);
                assert_ok(ferry_free(blocks[j]));
            }
        }
    }
}

TEST(a_freed_block_and_the_rounding_after_a_live_one_are_unknown)
{
    for (ferry_memory_kind kind = FIRST_KIND; kind <= LAST_KIND; kind++) {
        for (size_t i = 0; i < COUNT_OF(block_sizes); i++) {
            const size_t size = block_sizes[i];
            char *block = new_block(kind, size);
            if (size % 256 != 0)
                assert_blockless(block + size, FERRY_MEMORY_UNKNOWN);
            assert_ok(ferry_free(block));
            assert_blockless(block, FERRY_MEMORY_UNKNOWN);
            assert_blockless(block + size - 1, FERRY_MEMORY_UNKNOWN);
        }
    }
}

TEST(each_block_names_its_own_device)
{
    ferry_device *other = OPEN_DEVICE();
    int *mine = ALLOC(int, 3), *theirs = MADE(ferry_alloc(other, int, 5));
    assert_place(&mine[2], FERRY_MEMORY_DEVICE, test_device(), mine, 3 * sizeof(int));
    assert_place(&theirs[4], FERRY_MEMORY_DEVICE, other, theirs, 5 * sizeof(int));
    assert_ok(ferry_free(mine));
    assert_ok(ferry_free(theirs));
    assert_ok(ferry_close(other));
    assert_null(ferry_where(theirs).device);
}

TEST(a_mirror_is_one_block_until_it_is_released)
{
    struct node *nodes = make_list(100);
    ferry_mirror *mirror = MADE(ferry_send(test_device(), nodes, node));
    void *base = ferry_where(ferry_root(mirror)).base;
    const size_t size = ferry_mirror_footprint(mirror).device_bytes;
    for (size_t i = 0; i < 100; i++)
        assert_place(on_device(mirror, &nodes[i]), FERRY_MEMORY_DEVICE, test_device(), base, size);
    assert_blockless(nodes, FERRY_MEMORY_HOST);
    assert_ok(ferry_release(mirror));
    assert_blockless(base, FERRY_MEMORY_UNKNOWN);
}

TEST(the_programs_own_memory_is_host_memory)
{
    int on_stack = 0;
    char *from_malloc = calloc(100, 1);
    assert_blockless(&on_stack, FERRY_MEMORY_HOST);
    assert_blockless(from_malloc + 99, FERRY_MEMORY_HOST);
    assert_blockless("literal", FERRY_MEMORY_HOST);
    free(from_malloc);
}

TEST(null_and_wild_pointers_are_unknown)
{
    assert_blockless(NULL, FERRY_MEMORY_UNKNOWN);
    assert_blockless((void *)1, FERRY_MEMORY_UNKNOWN);
    assert_blockless((void *)UINTPTR_MAX, FERRY_MEMORY_UNKNOWN);
    assert_blockless(test_guarded_page() - 1, FERRY_MEMORY_UNKNOWN);
}

TOPIC(where, CASE(an_interior_pointer_gives_its_block_and_the_size_asked_for),
      CASE(a_freed_block_and_the_rounding_after_a_live_one_are_unknown),
      CASE(each_block_names_its_own_device), CASE(a_mirror_is_one_block_until_it_is_released),
      CASE(the_programs_own_memory_is_host_memory), CASE(null_and_wild_pointers_are_unknown))
