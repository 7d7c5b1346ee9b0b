/* What transfers wait for, what they do not, and captures. */
#include "program.h"

#include <stdlib.h>

/* A kernel left on `stream` comes before a pull, a push, and the next use of released memory. */
static void assert_ordered_behind(ferry_device *device, fy_cu_stream stream, size_t count)
{
    struct parcel parcel = make_parcel(count);
    ferry_mirror *mirror = send_parcel(device, &parcel);
    store kernel;

    launch_store(stream, &kernel, mirror, 1);
    assert_ok(ferry_pull(mirror));
    assert_stored(&parcel, 1);

    launch_store(stream, &kernel, mirror, 2);
    assert_ok(ferry_push(mirror));
    assert_true(kernel.ran);
    assert_int_equal(value_on_device(mirror), 1);

    launch_store(stream, &kernel, mirror, 3);
    assert_ok(ferry_release(mirror));
    assert_false(kernel.ran);
    mirror = send_parcel(device, &parcel);
    assert_true(kernel.ran);
    assert_int_equal(value_on_device(mirror), 1);

    assert_ok(ferry_release(mirror));
    free(parcel.items);
}

static void check_ordering_and_close(ferry_device *device, fy_cu_stream stream)
{
    assert_ordered_behind(device, stream, 4);
    assert_ordered_behind(device, stream, MANY_ITEMS);
    assert_ok(ferry_close(device));
}

static void an_opened_device_waits_for_every_stream(void **state)
{
    (void)state;
    fy_cu_stream stream = make_stream(FY_CU_STREAM_NON_BLOCKING);
    check_ordering_and_close(open_device("cuda"), stream);
    check_ordering_and_close(open_device("cuda"), NULL);
    check_ordering_and_close(open_device("cuda"), FY_CU_STREAM_PER_THREAD);
    assert_ok(cuStreamDestroy_v2(stream));
}

static void an_attached_device_waits_for_its_stream(void **state)
{
    (void)state;
    fy_cu_stream stream = make_stream(FY_CU_STREAM_NON_BLOCKING);
    fy_cu_stream attached[] = {stream, NULL, FY_CU_STREAM_LEGACY, FY_CU_STREAM_PER_THREAD};
    for (size_t i = 0; i < sizeof attached / sizeof *attached; i++)
        check_ordering_and_close(attach_device(attached[i]), attached[i]);
    assert_ok(cuStreamDestroy_v2(stream));
}

static int note_run(void *ran)
{
    *(bool *)ran = true;
    return 0;
}

/* The sizes grow, so that the pool has idle memory which it might wish to free. */
static void use_heavily(ferry_device *device)
{
    for (size_t count = 4; count <= 32 * MIB; count *= count < MIB ? 512 : 2) {
        struct parcel parcel = {.count = count, .items = calloc(count, sizeof(int))};
        ferry_mirror *mirror = send_parcel(device, &parcel);
        assert_ok(ferry_pull_range(mirror, &parcel, sizeof parcel));
        assert_ok(ferry_release(mirror));
        free(parcel.items);
    }
}

static void an_attached_device_waits_for_nothing_else(void **state)
{
    (void)state;
    fy_cu_stream own = make_stream(0);
    fy_cu_stream other = make_stream(0);
    fy_cu_stream attached[] = {own, FY_CU_STREAM_PER_THREAD};
    for (size_t i = 0; i < sizeof attached / sizeof *attached; i++) {
        bool ran = false;
        assert_ok(double_launch(other, note_run, &ran));
        ferry_device *device = attach_device(attached[i]);
        use_heavily(device);
        const bool ran_early = ran;
        assert_ok(cuStreamSynchronize(other));
        assert_false(ran_early);
        assert_ok(ferry_close(device));
    }
    assert_ok(cuStreamDestroy_v2(own));
    assert_ok(cuStreamDestroy_v2(other));
}

static bool pull_mirror(void *mirror)
{
    return ferry_pull(mirror) == FERRY_OK;
}

static void another_thread_waits_for_the_attached_per_thread_stream(void **state)
{
    (void)state;
    ferry_device *device = attach_device(FY_CU_STREAM_PER_THREAD);
    struct parcel parcel = {0};
    ferry_mirror *mirror = send_parcel(device, &parcel);
    store kernel;
    launch_store(FY_CU_STREAM_PER_THREAD, &kernel, mirror, 7);

    assert_true(host_holds_on_some_threads(1, pull_mirror, mirror));
    assert_stored(&parcel, 7);
    assert_ok(ferry_release(mirror));
    assert_ok(ferry_close(device));
}

static void assert_refused_during_capture(ferry_device *device, fy_cu_stream stream)
{
    struct parcel parcel = {0};
    struct parcel large = make_parcel(MANY_ITEMS);
    ferry_mirror *mirror = send_parcel(device, &parcel);

    double_begin_capture(stream);
    assert_null(try_send(device, &parcel));
    assert_failure(FERRY_ERROR_CAPTURING, "captured");
    assert_null(try_send(device, &large));
    assert_failure(FERRY_ERROR_CAPTURING, "captured");
    assert_int_equal(ferry_pull(mirror), FERRY_ERROR_CAPTURING);
    assert_int_equal(ferry_push_values(mirror), FERRY_ERROR_CAPTURING);
    assert_int_equal(ferry_push(mirror), FERRY_ERROR_CAPTURING);
    assert_int_equal(ferry_close(device), FERRY_ERROR_CAPTURING);
    assert_true(double_end_capture(stream));

    parcel.value = 5;
    assert_ok(ferry_push(mirror));
    assert_int_equal(value_on_device(mirror), 5);
    assert_ok(ferry_release(mirror));
    assert_ok(ferry_close(device));
    free(large.items);
}

static void calls_are_refused_without_harm_to_a_capture(void **state)
{
    (void)state;
    fy_cu_stream apart = make_stream(FY_CU_STREAM_NON_BLOCKING);
    fy_cu_stream blocking = make_stream(0);
    assert_refused_during_capture(attach_device(apart), apart);
    assert_refused_during_capture(attach_device(FY_CU_STREAM_PER_THREAD), FY_CU_STREAM_PER_THREAD);
    assert_refused_during_capture(attach_device(NULL), blocking);
    assert_refused_during_capture(open_device("cuda"), blocking);

    double_begin_capture(apart);
    assert_null(ferry_cuda_attach(apart));
    assert_failure(FERRY_ERROR_CAPTURING, "captured");
    assert_true(double_end_capture(apart));
    assert_ok(cuStreamDestroy_v2(apart));
    assert_ok(cuStreamDestroy_v2(blocking));
}

static void only_an_attached_device_refuses_a_release_during_a_capture(void **state)
{
    (void)state;
    fy_cu_stream stream = make_stream(0);
    struct parcel parcel = {0};
    ferry_device *opened = open_device("cuda");
    ferry_device *attached = attach_device(stream);
    ferry_mirror *on_opened = send_parcel(opened, &parcel);
    ferry_mirror *on_attached = send_parcel(attached, &parcel);
    double_begin_capture(stream);
    assert_ok(ferry_release(on_opened));
    assert_int_equal(ferry_release(on_attached), FERRY_ERROR_CAPTURING);
    assert_true(double_end_capture(stream));
    assert_ok(ferry_release(on_attached));
    assert_ok(ferry_close(attached));
    assert_ok(ferry_close(opened));
    assert_ok(cuStreamDestroy_v2(stream));
}

static void an_attached_device_works_beside_another_streams_capture(void **state)
{
    (void)state;
    fy_cu_stream own = make_stream(FY_CU_STREAM_NON_BLOCKING);
    fy_cu_stream captured = make_stream(FY_CU_STREAM_NON_BLOCKING);
    double_begin_capture(captured);
    ferry_device *device = attach_device(own);
    assert_ordered_behind(device, own, MANY_ITEMS);
    assert_true(double_end_capture(captured));

    fy_cu_enum mode = FY_CU_STREAM_CAPTURE_MODE_GLOBAL;
    assert_ok(cuThreadExchangeStreamCaptureMode(&mode));
    assert_int_equal(mode, FY_CU_STREAM_CAPTURE_MODE_GLOBAL);
    assert_ok(ferry_close(device));
    assert_ok(cuStreamDestroy_v2(own));
    assert_ok(cuStreamDestroy_v2(captured));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(an_opened_device_waits_for_every_stream),
        PROGRAM_TEST(an_attached_device_waits_for_its_stream),
        PROGRAM_TEST(an_attached_device_waits_for_nothing_else),
        PROGRAM_TEST(another_thread_waits_for_the_attached_per_thread_stream),
        PROGRAM_TEST(calls_are_refused_without_harm_to_a_capture),
        PROGRAM_TEST(only_an_attached_device_refuses_a_release_during_a_capture),
        PROGRAM_TEST(an_attached_device_works_beside_another_streams_capture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
