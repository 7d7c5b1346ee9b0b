/* The pool, running out of memory, and pointers into a device. */
#include "program.h"

#include <stdlib.h>

static void send_and_release(ferry_device *device, size_t bytes)
{
    struct parcel parcel = {.count = bytes / sizeof(int), .items = calloc(bytes, 1)};
    assert_ok(ferry_release(send_parcel(device, &parcel)));
    free(parcel.items);
}

static void a_warm_send_allocates_nothing(void **state)
{
    (void)state;
    ferry_device *device = open_device("cuda");
    struct parcel parcel = make_parcel(MANY_ITEMS);
    /* One thread, since a helper pins its buffers whenever it first gets some work. */
    const ferry_send_options options = {.threads = 1};
    size_t allocations = 0;
    for (int round = 0; round < 3; round++) {
        allocations = double_count().allocations;
        for (parcel.count = MANY_ITEMS; parcel.count > 0; parcel.count /= 8) {
            ferry_mirror *mirror = ferry_send_with(device, &parcel, parcel, 1, &options);
            assert_non_null(mirror);
            assert_ok(ferry_release(mirror));
        }
    }
    assert_int_equal(double_count().allocations, allocations);
    assert_ok(ferry_close(device));
    free(parcel.items);
}

static void small_mirrors_share_allocations(void **state)
{
    (void)state;
    enum { COUNT = 10000 };
    static ferry_mirror *mirrors[COUNT];
    static struct parcel parcels[COUNT];
    ferry_device *device = open_device("cuda");
    for (int i = 0; i < COUNT; i++) {
        parcels[i].value = i;
        mirrors[i] = send_parcel(device, &parcels[i]);
    }
    assert_in_range(double_count().device_blocks, 1, 4);
    for (int i = 0; i < COUNT; i++) {
        assert_int_equal(value_on_device(mirrors[i]), i);
        assert_ok(ferry_release(mirrors[i]));
    }
    assert_ok(ferry_close(device));
}

/* A pool holds at most three times its peak, and 64 MiB. */
static void idle_memory_is_bounded(void **state)
{
    (void)state;
    ferry_device *device = open_device("cuda");
    for (size_t size = 200 * MIB; size > 40 * MIB; size -= 16 * MIB)
        assert_ok(ferry_free(alloc_block(device, FERRY_MEMORY_DEVICE, size)));
    assert_in_range(double_count().device_bytes, 56 * MIB, (3 * 200 + 64) * MIB);
    assert_ok(ferry_close(device));
}

/* The second mirror fits only if the first one's memory goes back, and it is not rounded up. */
static void idle_memory_goes_back_when_memory_runs_out(void **state)
{
    (void)state;
    double_limit_memory(18 * MIB, SIZE_MAX);
    for (int attached = 0; attached < 2; attached++) {
        ferry_device *device = attached ? attach_device(NULL) : open_device("cuda");
        send_and_release(device, 4 * MIB);
        send_and_release(device, 17 * MIB);
        assert_ok(ferry_close(device));
    }
}

static void assert_recovers_from(size_t device_bytes, size_t pinned_bytes, ferry_status status,
                                 const char *words)
{
    ferry_device *device = open_device("cuda");
    struct parcel parcel = make_parcel(MANY_ITEMS);
    double_limit_memory(device_bytes, pinned_bytes);
    assert_null(try_send(device, &parcel));
    assert_int_equal(ferry_last_status(), status);
    assert_non_null(strstr(ferry_last_error(), words));
    assert_as_made(&parcel, MANY_ITEMS);

    double_limit_memory(SIZE_MAX, SIZE_MAX);
    assert_ok(ferry_release(send_parcel(device, &parcel)));
    assert_ok(ferry_close(device));
    free(parcel.items);
}

static void running_out_of_memory_loses_nothing(void **state)
{
    (void)state;
    assert_recovers_from(4 * MIB, SIZE_MAX, FERRY_ERROR_DEVICE_MEMORY, "out of device memory");
    assert_recovers_from(SIZE_MAX, 0, FERRY_ERROR_HOST_MEMORY, "pinned");
}

static void one_threads_pinned_memory_is_enough(void **state)
{
    (void)state;
    double_limit_memory(SIZE_MAX, 3 * MIB);
    ferry_device *device = open_device("cuda");
    struct parcel parcel = make_parcel(MANY_ITEMS);
    ferry_mirror *mirror = send_parcel(device, &parcel);
    memset(parcel.items, 0, MANY_ITEMS * sizeof(int));
    assert_ok(ferry_pull_overwriting(mirror));
    assert_as_made(&parcel, MANY_ITEMS);
    assert_ok(ferry_release(mirror));
    assert_ok(ferry_close(device));
    free(parcel.items);
}

static void assert_not_followed(ferry_device *device, void *address)
{
    struct parcel parcel = {.count = 4, .items = address};
    assert_null(try_send(device, &parcel));
    assert_failure(FERRY_ERROR_DESCRIPTION, "device memory");
    assert_failure(FERRY_ERROR_DESCRIPTION, "p->items");
    assert_null(try_send(device, address));
    assert_non_null(strstr(ferry_last_error(), "device memory"));
}

static void a_pointer_into_device_memory_is_not_followed(void **state)
{
    (void)state;
    ferry_device *device = open_device("cuda");
    fy_cu_address programs = 0;
    assert_ok(cuMemAlloc_v2(&programs, 1024));
    assert_not_followed(device, (char *)(uintptr_t)programs + 64);
    assert_ok(cuMemFree_v2(programs));

    struct parcel parcel = {0};
    ferry_mirror *mirror = send_parcel(device, &parcel);
    assert_not_followed(device, ferry_root(mirror));
    assert_ok(ferry_release(mirror));
    assert_ok(ferry_close(device));
}

static void a_pointer_into_pinned_memory_is_followed(void **state)
{
    (void)state;
    ferry_device *device = open_device("cuda");
    void *pinned = NULL;
    assert_ok(cuMemHostAlloc(&pinned, 4 * sizeof(int), 0));
    struct parcel parcel = {.count = 4, .items = pinned};
    ferry_mirror *mirror = send_parcel(device, &parcel);
    store kernel;
    launch_store(NULL, &kernel, mirror, 3);
    assert_ok(ferry_pull(mirror));
    assert_stored(&parcel, 3);
    assert_ok(ferry_release(mirror));
    assert_ok(ferry_close(device));
    assert_ok(cuMemFreeHost(pinned));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(a_warm_send_allocates_nothing),
        PROGRAM_TEST(small_mirrors_share_allocations),
        PROGRAM_TEST(idle_memory_is_bounded),
        PROGRAM_TEST(idle_memory_goes_back_when_memory_runs_out),
        PROGRAM_TEST(running_out_of_memory_loses_nothing),
        PROGRAM_TEST(one_threads_pinned_memory_is_enough),
        PROGRAM_TEST(a_pointer_into_device_memory_is_not_followed),
        PROGRAM_TEST(a_pointer_into_pinned_memory_is_followed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
