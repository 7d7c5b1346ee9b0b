/* Opening and closing, the program's context, and losing the device. */
#include "program.h"

#include <stdio.h>
#include <stdlib.h>

static void devices_have_names_and_models(void **state)
{
    (void)state;
    const char *const cases[][3] = {{"cuda", "cuda:0", "Test double 0"},
                                    {"cuda:1", "cuda:1", "Test double 1"},
                                    {"cpu:0", "cpu", "host processor"}};
    const size_t retains = double_count().retains;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ferry_device *device = open_device(cases[i][0]);
        assert_string_equal(ferry_device_name(device), cases[i][1]);
        assert_string_equal(ferry_device_model(device), cases[i][2]);
        assert_ok(ferry_close(device));
    }
    assert_int_equal(double_count().retains, retains);
}

static void devices_are_listed_with_no_context_made(void **state)
{
    (void)state;
    ferry_device_entry entries[3] = {0};
    const size_t retains = double_count().retains;
    assert_int_equal(ferry_list_devices(entries, 1), 3);
    assert_string_equal(entries[1].name, "");
    assert_int_equal(ferry_list_devices(entries, 3), 3);
    assert_string_equal(entries[1].name, "cuda:1");
    assert_string_equal(entries[1].model, "Test double 1");
    assert_int_equal(entries[1].memory_bytes, DOUBLE_CARD_BYTES);
    assert_string_equal(entries[2].name, "cpu");
    assert_int_equal(double_count().retains, retains);
}

static void a_device_names_its_stream(void **state)
{
    (void)state;
    ferry_device *devices[] = {open_device("cuda"), attach_device(NULL),
                               attach_device(FY_CU_STREAM_PER_THREAD), open_device("cpu")};
    assert_true((uintptr_t)ferry_cuda_stream(devices[0]) > (uintptr_t)FY_CU_STREAM_PER_THREAD);
    assert_ptr_equal(ferry_cuda_stream(devices[1]), FY_CU_STREAM_LEGACY);
    assert_ptr_equal(ferry_cuda_stream(devices[2]), FY_CU_STREAM_PER_THREAD);
    assert_null(ferry_cuda_stream(devices[3]));
    assert_failure(FERRY_ERROR_ARGUMENT, "cpu");
    for (size_t i = 0; i < sizeof devices / sizeof *devices; i++)
        assert_ok(ferry_close(devices[i]));
}

static void bad_names_are_refused(void **state)
{
    (void)state;
    const char *const malformed[] = {"",        "gpu",     "CUDA",    "cud",
                                     "cuda0",   "cuda:",   "cuda:-1", "cuda: 1",
                                     "cuda:1x", "cuda:0:", ":0",      "cuda:4294967296"};
    for (size_t i = 0; i < sizeof malformed / sizeof *malformed; i++) {
        assert_null(ferry_open(malformed[i]));
        assert_failure(FERRY_ERROR_ARGUMENT, malformed[i]);
    }
    assert_null(ferry_open(NULL));
    assert_failure(FERRY_ERROR_ARGUMENT, "NULL");
    assert_null(ferry_open("cuda:2"));
    assert_failure(FERRY_ERROR_NO_DEVICE, "cuda:2");
    assert_null(ferry_open("cpu:1"));
    assert_failure(FERRY_ERROR_NO_DEVICE, "cpu:1");
}

static void close_frees_and_lists_live_mirrors(void **state)
{
    (void)state;
    ferry_device *device = open_device("cuda");
    struct parcel root = {0};
    ferry_mirror *released = send_parcel(device, &root);
    const int line = __LINE__ + 1;
    assert_non_null(ferry_send(device, &root, parcel));
    assert_ok(ferry_release(released));
    assert_int_equal(ferry_close(device), FERRY_ERROR_LEAK);
    char place[64];
    snprintf(place, sizeof place, "device_test.c:%d", line);
    assert_failure(FERRY_ERROR_LEAK, place);
    assert_failure(FERRY_ERROR_LEAK, "1 allocation still");

    device = open_device("cuda");
    for (int i = 0; i < 100; i++)
        send_parcel(device, &root);
    assert_int_equal(ferry_close(device), FERRY_ERROR_LEAK);
    assert_failure(FERRY_ERROR_LEAK, "100 allocations");
    assert_failure(FERRY_ERROR_LEAK, "100 mirrors");
}

static void assert_current(fy_cu_context expected)
{
    fy_cu_context current = NULL;
    assert_ok(cuCtxGetCurrent(&current));
    assert_ptr_equal(current, expected);
}

static void assert_context_kept(ferry_device *device, const char *name, fy_cu_context context)
{
    assert_current(context);
    assert_string_equal(ferry_device_name(device), name);
    struct parcel parcel = make_parcel(MANY_ITEMS);
    ferry_mirror *mirror = send_parcel(device, &parcel);
    assert_current(context);
    assert_ok(ferry_pull(mirror));
    assert_current(context);
    assert_ok(ferry_release(mirror));
    assert_ok(ferry_close(device));
    assert_current(context);
    free(parcel.items);
}

static void the_current_context_is_kept(void **state)
{
    fy_cu_context first = *state;
    fy_cu_context second = NULL;
    assert_context_kept(open_device("cuda:1"), "cuda:1", first);

    assert_ok(cuDevicePrimaryCtxRetain(&second, 1));
    assert_ok(cuCtxPushCurrent_v2(second));
    fy_cu_stream stream = make_stream(0);
    assert_context_kept(attach_device(NULL), "cuda:1", second);
    assert_ok(cuCtxPopCurrent_v2(NULL));
    assert_context_kept(attach_device(stream), "cuda:1", first);
    assert_ok(cuDevicePrimaryCtxRelease_v2(1));

    assert_ok(cuCtxPopCurrent_v2(NULL));
    assert_context_kept(open_device("cuda"), "cuda:0", NULL);
    assert_context_kept(attach_device(NULL), "cuda:0", NULL);
    assert_ok(cuCtxPushCurrent_v2(first));
}

static void assert_lost(ferry_device *device, ferry_mirror *mirror, const char *cause)
{
    assert_int_equal(ferry_pull(mirror), FERRY_ERROR_DEVICE_LOST);
    assert_failure(FERRY_ERROR_DEVICE_LOST, cause);
    assert_int_equal(ferry_push_values(mirror), FERRY_ERROR_DEVICE_LOST);
    assert_int_equal(ferry_push(mirror), FERRY_ERROR_DEVICE_LOST);
    struct parcel parcel = {0};
    assert_null(try_send(device, &parcel));
    assert_failure(FERRY_ERROR_DEVICE_LOST, cause);
}

static void a_reset_loses_the_device(void **state)
{
    (void)state;
    struct parcel parcel = make_parcel(MANY_ITEMS);
    ferry_device *devices[] = {open_device("cuda"), attach_device(make_stream(0))};
    ferry_mirror *mirrors[] = {send_parcel(devices[0], &parcel), send_parcel(devices[1], &parcel)};
    double_reset(0);
    for (int i = 0; i < 2; i++) {
        assert_lost(devices[i], mirrors[i], "reset");
        assert_ok(ferry_release(mirrors[i]));
        assert_ok(ferry_close(devices[i]));
    }
    assert_as_made(&parcel, MANY_ITEMS);
    free(parcel.items);
}

/* The new device gets the old one's context handle, stream, events and addresses. */
static void a_lost_device_frees_nothing_of_the_next_context(void **state)
{
    (void)state;
    struct parcel parcel = make_parcel(4);
    ferry_device *old_device = open_device("cuda");
    ferry_mirror *old_mirror = send_parcel(old_device, &parcel);
    assert_ok(ferry_pull(old_mirror));
    double_reset(0);

    ferry_device *device = open_device("cuda");
    ferry_mirror *mirror = send_parcel(device, &parcel);
    assert_ok(ferry_pull(mirror));
    const double_counts before = double_count();
    assert_lost(old_device, old_mirror, "reset");
    assert_int_equal(ferry_close(old_device), FERRY_ERROR_LEAK);
    const double_counts after = double_count();
    assert_memory_equal(&before, &after, sizeof before);

    store kernel;
    launch_store(NULL, &kernel, mirror, 9);
    assert_ok(ferry_pull(mirror));
    assert_stored(&parcel, 9);
    assert_ok(ferry_release(mirror));
    assert_ok(ferry_close(device));
    free(parcel.items);
}

static void a_lost_devices_addresses_may_become_the_hosts(void **state)
{
    (void)state;
    struct parcel parcel = {0};
    ferry_device *old_device = open_device("cuda");
    ferry_mirror *old_mirror = send_parcel(old_device, &parcel);
    char *page = ferry_root(old_mirror);
    page -= (uintptr_t)page % MIB;
    double_reset(0);
    int *items = host_map_at(page, MIB);
    assert_ptr_equal(items, page);

    ferry_device *device = open_device("cuda");
    struct parcel reuser = {.count = 4, .items = items};
    assert_ok(ferry_release(send_parcel(device, &reuser)));
    assert_ok(ferry_close(device));
    assert_ok(ferry_release(old_mirror));
    assert_ok(ferry_close(old_device));
    assert_true(host_unmap(items, MIB));
}

static void a_faulting_kernel_loses_the_device(void **state)
{
    (void)state;
    struct parcel parcel = make_parcel(MANY_ITEMS);
    ferry_device *device = open_device("cuda");
    ferry_mirror *mirror = send_parcel(device, &parcel);
    store kernel;
    launch_store(NULL, &kernel, NULL, 1);
    assert_lost(device, mirror, "CUDA_ERROR_ILLEGAL_ADDRESS");
    assert_as_made(&parcel, MANY_ITEMS);
    assert_null(ferry_open("cuda"));
    assert_failure(FERRY_ERROR_DEVICE_LOST, "CUDA_ERROR_ILLEGAL_ADDRESS");
    assert_ok(ferry_release(mirror));
    assert_ok(ferry_close(device));

    double_reset(0);
    device = open_device("cuda");
    assert_ok(ferry_release(send_parcel(device, &parcel)));
    assert_ok(ferry_close(device));
    free(parcel.items);
}

struct forgetful {
    int count;
    int *forgotten;
};

static int forgetful_runs;

/* ferry-lint: ignore undescribed-pointer */
FERRY_TYPE(forgetful, struct forgetful, f)
{
    (void)f;
    forgetful_runs++;
}

static void a_fault_is_told_with_any_undescribed_host_address(void **state)
{
    (void)state;
    for (int way = 0; way < 4; way++) {
        struct forgetful *root = calloc(1, sizeof *root);
        assert_non_null(root);
        root->forgotten = way > 0 ? &root->count : NULL;
        ferry_device *device = open_device("cuda");
        ferry_mirror *mirror = ferry_send(device, root, forgetful);
        store kernel;
        launch_store(NULL, &kernel, NULL, 1);
        root->count = way == 3;
        forgetful_runs = 0;
        assert_int_not_equal(way == 2 ? ferry_wait(device) : ferry_pull(mirror), FERRY_OK);
        const char *const words[] = {"has no undescribed word", "the forgetful at",
                                     "the forgetful at", "that no line describes"};
        assert_failure(FERRY_ERROR_DEVICE_LOST, "CUDA_ERROR_ILLEGAL_ADDRESS");
        assert_failure(FERRY_ERROR_DEVICE_LOST, words[way]);
        assert_true(way != 3 || forgetful_runs == 0); /* on data that has changed */
        assert_ok(ferry_release(mirror));
        assert_ok(ferry_close(device));
        free(root);
        double_reset(0);
    }
}

static void no_room_for_tracking_loses_nothing(void **state)
{
    (void)state;
    struct parcel parcel = make_parcel(MANY_ITEMS);
    const ferry_send_options options = {.track_changes = 1};
    ferry_device *device = open_device("cuda");
    double_limit_memory(MANY_ITEMS * sizeof(int) * 3 / 2, SIZE_MAX);
    assert_null(ferry_send_with(device, &parcel, parcel, 1, &options));
    assert_failure(FERRY_ERROR_DEVICE_MEMORY, "second copy");

    double_limit_memory(MANY_ITEMS * sizeof(int) * 3, SIZE_MAX);
    ferry_mirror *mirror = ferry_send_with(device, &parcel, parcel, 1, &options);
    store kernel;
    launch_store(NULL, &kernel, mirror, 7);
    assert_int_not_equal(ferry_pull_changes(mirror), FERRY_OK);
    assert_failure(FERRY_ERROR_DEVICE_MEMORY, "ferry_pull does not need");
    assert_as_made(&parcel, MANY_ITEMS);
    assert_ok(ferry_pull(mirror));
    assert_stored(&parcel, 7);
    double_limit_memory(DOUBLE_CARD_BYTES, SIZE_MAX);
    assert_ok(ferry_release(mirror));
    assert_ok(ferry_close(device));
    free(parcel.items);
}

static void a_lost_device_lets_go_of_the_primary_context(void **state)
{
    (void)state;
    const size_t retains = double_count().retains;
    for (int reset = 0; reset < 2; reset++) {
        ferry_device *device = open_device("cuda:1");
        if (reset)
            double_reset(1);
        else
            double_break(1, FY_CUDA_ERROR_MPS_CLIENT_TERMINATED);
        assert_null(ferry_alloc(device, char, 1));
        assert_failure(FERRY_ERROR_DEVICE_LOST, reset ? "reset" : "MPS_CLIENT_TERMINATED");
        assert_ok(ferry_close(device));
        assert_int_equal(double_count().retains, retains);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(devices_have_names_and_models),
        PROGRAM_TEST(devices_are_listed_with_no_context_made),
        PROGRAM_TEST(a_device_names_its_stream),
        PROGRAM_TEST(bad_names_are_refused),
        PROGRAM_TEST(close_frees_and_lists_live_mirrors),
        PROGRAM_TEST(the_current_context_is_kept),
        PROGRAM_TEST(a_reset_loses_the_device),
        PROGRAM_TEST(a_lost_device_frees_nothing_of_the_next_context),
        PROGRAM_TEST(a_lost_devices_addresses_may_become_the_hosts),
        PROGRAM_TEST(a_faulting_kernel_loses_the_device),
        PROGRAM_TEST(a_fault_is_told_with_any_undescribed_host_address),
        PROGRAM_TEST(no_room_for_tracking_loses_nothing),
        PROGRAM_TEST(a_lost_device_lets_go_of_the_primary_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
