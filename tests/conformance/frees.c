/* Frees that are refused, and damage nothing. */
#include "conformance/blocks.h"

#include <stdlib.h>

#define assert_not_freed(pointer) assert_status(ferry_free(pointer), FERRY_ERROR_ARGUMENT)

TEST(a_double_free_does_not_hand_a_block_out_twice)
{
    for (ferry_memory_kind kind = FIRST_KIND; kind <= LAST_KIND; kind++) {
        for (size_t i = 0; i < COUNT_OF(block_sizes); i++) {
            char *block = new_block(kind, block_sizes[i]);
            assert_ok(ferry_free(block));
            assert_not_freed(block);
            assert_int_equal(usage_of(kind).blocks, 0);
            assert_ok(ferry_wait(test_device())); /* so that the block may be used again */
            assert_not_freed(block);

            char *one = new_block(kind, block_sizes[i]), *other = new_block(kind, block_sizes[i]);
            assert_ptr_not_equal(one, other);
            assert_ok(ferry_free(one));
            assert_ok(ferry_free(other));
        }
    }
}

TEST(a_block_cannot_be_freed_after_a_trim_or_a_close)
{
    ferry_device *device = OPEN_DEVICE();
    int *trimmed = MADE(ferry_alloc(device, int, 1));
    assert_ok(ferry_free(trimmed));
    assert_ok(ferry_trim(device));
    assert_not_freed(trimmed);

    int *orphan = MADE(ferry_alloc(device, int, 1));
    assert_status(ferry_close(device), FERRY_ERROR_LEAK);
    assert_not_freed(orphan);
}

TEST(an_interior_free_leaves_the_block_live)
{
    for (ferry_memory_kind kind = FIRST_KIND; kind <= LAST_KIND; kind++) {
        for (size_t i = 0; i < COUNT_OF(block_sizes); i++) {
            const size_t size = block_sizes[i];
            char *block = new_block(kind, size);
            assert_true(block_write(kind, block, "x", 1));
            for (size_t offset = 1; offset < size; offset *= 2)
                assert_not_freed(block + offset);
            assert_not_freed(block + size);
            assert_place(block, kind, test_device(), block, size);
            assert_true(block_holds(kind, block, "x", 1));
            assert_ok(ferry_free(block));
        }
    }
}

TEST(memory_that_is_not_ferrys_is_left_alone)
{
    char on_stack[] = "stack";
    char *from_malloc = strdup("heap");
    assert_not_freed(on_stack);
    assert_not_freed(from_malloc);
    assert_not_freed("literal");
    assert_not_freed(test_guarded_page() - 1);
    assert_not_freed((void *)1);
    assert_not_freed((void *)UINTPTR_MAX);
    assert_ok(ferry_free(NULL));
    assert_string_equal(on_stack, "stack");
    assert_string_equal(from_malloc, "heap");
    free(from_malloc);
}

TEST(a_mirror_is_not_freed_through_its_root)
{
    struct node *nodes = make_list(2);
    ferry_mirror *mirror = SEND(nodes, node);
    assert_not_freed(ferry_root(mirror));
    assert_error_mentions("ferry_release");
    assert_not_freed(ferry_where(ferry_root(mirror)).base);
    assert_not_freed(mirror);

    kernel_set_int(mirror, &nodes[1].value, 7);
    assert_ok(ferry_pull(mirror));
    assert_int_equal(nodes[1].value, 7);
}

TOPIC(frees, CASE(a_double_free_does_not_hand_a_block_out_twice),
      CASE(a_block_cannot_be_freed_after_a_trim_or_a_close),
      CASE(an_interior_free_leaves_the_block_live), CASE(memory_that_is_not_ferrys_is_left_alone),
      CASE(a_mirror_is_not_freed_through_its_root))
