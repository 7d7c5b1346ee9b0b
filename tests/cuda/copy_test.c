/* Copies among ferry's blocks, the program's memory, and the two cards. */
#include "program.h"

#include <stdlib.h>

/* One that goes straight to the driver, and one that is staged. */
static const size_t sizes[] = {100, 9 * MIB + 3};
#define MOST (9 * MIB + 3)

static void assert_copied(char *to, char *from, size_t size)
{
    static char sent[MOST], received[MOST];
    static unsigned char round;
    round++;
    memset(sent, round, size);
    for (size_t i = 0; i < size; i += 61)
        sent[i] = (char)(i / 61 + i / 4099);
    assert_ok(ferry_copy(from, sent, size));
    assert_ok(ferry_copy(to, from, size));
    assert_ok(ferry_copy(received, to, size));
    assert_ok(memcmp(received, sent, size));
}

static void assert_copied_among(char *const *places, size_t count)
{
    for (size_t to = 0; to < count; to++)
        for (size_t from = 0; from < count; from++)
            for (size_t i = 0; i < sizeof sizes / sizeof *sizes && to != from; i++)
                assert_copied(places[to], places[from], sizes[i]);
}

static void blocks_are_copied_in_every_direction(void **state)
{
    (void)state;
    ferry_device *devices[] = {open_device("cuda"), attach_device(NULL), open_device("cuda:1"),
                               open_device("cpu")};
    char *blocks[5] = {[4] = alloc_block(devices[0], FERRY_MEMORY_PINNED, MOST)};
    for (size_t i = 0; i < 4; i++)
        blocks[i] = alloc_block(devices[i], FERRY_MEMORY_DEVICE, MOST);
    assert_copied_among(blocks, 5);
    for (size_t i = 0; i < 5; i++)
        assert_ok(ferry_free(blocks[i]));
    for (size_t i = 0; i < 4; i++)
        assert_ok(ferry_close(devices[i]));
}

static void the_programs_memory_is_copied_and_bounds_checked(void **state)
{
    (void)state;
    ferry_device *device = open_device("cuda");
    void *pinned = NULL;
    assert_ok(cuMemHostAlloc(&pinned, MOST, 0));
    char *places[] = {alloc_block(device, FERRY_MEMORY_DEVICE, MOST), driver_alloc(MOST),
                      driver_alloc_managed(MOST), pinned};
    assert_copied_among(places, 4);
    assert_int_not_equal(ferry_copy(places[1] + 1, places[0], MOST), FERRY_OK);
    assert_int_not_equal(ferry_copy(places[0], places[1] + 1, MOST), FERRY_OK);

    assert_ok(ferry_free(places[0]));
    driver_free(places[1]);
    driver_free(places[2]);
    assert_ok(cuMemFreeHost(pinned));
    assert_ok(ferry_close(device));
}

static void copies_and_fills_come_behind_earlier_kernels(void **state)
{
    (void)state;
    fy_cu_stream stream = make_stream(FY_CU_STREAM_NON_BLOCKING);
    ferry_device *devices[] = {open_device("cuda"), attach_device(stream), open_device("cuda:1")};
    char *far = alloc_block(devices[2], FERRY_MEMORY_DEVICE, 1);
    for (size_t i = 0; i < 2; i++) {
        char *block = alloc_block(devices[i], FERRY_MEMORY_DEVICE, 1);
        char value = 0;
        poke kernel;
        launch_poke(stream, &kernel, in_kernels(block), 1);
        assert_ok(ferry_copy(far, block, 1));
        assert_ok(double_read(&value, in_kernels(far), 1));
        assert_int_equal(value, 1);

        launch_poke(stream, &kernel, in_kernels(block), 2);
        assert_ok(ferry_fill(block, 3, 1));
        assert_true(kernel.ran);
        assert_ok(double_read(&value, in_kernels(block), 1));
        assert_int_equal(value, 3);
        assert_ok(ferry_free(block));
    }
    assert_ok(ferry_free(far));
    for (size_t i = 0; i < 3; i++)
        assert_ok(ferry_close(devices[i]));
    assert_ok(cuStreamDestroy_v2(stream));
}

static void no_helper_thread_enters_a_green_context(void **state)
{
    (void)state;
    host_set_variable("FERRY_THREADS", "4");
    double_make_green(0);
    ferry_device *device = attach_device(NULL);
    char *blocks[] = {alloc_block(device, FERRY_MEMORY_DEVICE, MOST),
                      alloc_block(device, FERRY_MEMORY_DEVICE, MOST)};
    struct parcel parcel = make_parcel(MOST / sizeof(int));
    for (int round = 0; round < 4; round++) {
        assert_copied(blocks[0], blocks[1], MOST);
        ferry_mirror *mirror = send_parcel(device, &parcel);
        assert_ok(ferry_pull(mirror));
        assert_ok(ferry_release(mirror));
    }
    assert_int_equal(double_count().misuses, 0);
    free(parcel.items);
    assert_ok(ferry_free(blocks[0]));
    assert_ok(ferry_free(blocks[1]));
    assert_ok(ferry_close(device));
    host_set_variable("FERRY_THREADS", NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(blocks_are_copied_in_every_direction),
        SPLIT_TEST(blocks_are_copied_in_every_direction),
        PROGRAM_TEST(the_programs_memory_is_copied_and_bounds_checked),
        PROGRAM_TEST(copies_and_fills_come_behind_earlier_kernels),
        SPLIT_TEST(copies_and_fills_come_behind_earlier_kernels),
        PROGRAM_TEST(no_helper_thread_enters_a_green_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
