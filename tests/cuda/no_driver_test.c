/* Runs with a driver that is of no use. The argument is what the error must say. */
#include "program.h"

static void cuda_is_refused_and_cpu_still_opens(void **state)
{
    const char *words = *state;
    assert_null(ferry_open("cuda"));
    assert_failure(FERRY_ERROR_NO_DRIVER, words);
    assert_null(ferry_cuda_attach(NULL));
    assert_failure(FERRY_ERROR_NO_DRIVER, HOST_CUDA_DRIVER);

    assert_int_equal(ferry_list_devices(NULL, 0), 1);

    struct parcel root = {0};
    ferry_device *device = ferry_open("cpu");
    ferry_mirror *mirror = ferry_send(device, &root, parcel);
    assert_non_null(mirror);
    assert_ok(ferry_release(mirror));
    assert_ok(ferry_close(device));
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(cuda_is_refused_and_cpu_still_opens, argv[1]),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
