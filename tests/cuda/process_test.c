/* What happens once in a process, in order: the driver starts, and the program exits. */
#include "program.h"

#include <stdlib.h>

static void a_driver_that_does_not_start_is_reported(void **state)
{
    (void)state;
    double_set_init_result(FY_CUDA_ERROR_NO_DEVICE);
    assert_null(ferry_open("cuda"));
    assert_failure(FERRY_ERROR_NO_DEVICE, "CUDA_ERROR_NO_DEVICE");
    double_set_init_result(FY_CUDA_ERROR_SYSTEM_DRIVER_MISMATCH);
    assert_null(ferry_open("cuda"));
    assert_failure(FERRY_ERROR_NO_DRIVER, "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH");
    double_set_init_result(FY_CUDA_SUCCESS);
}

static void the_double_can_start_without_unified_addressing(void **state)
{
    (void)state;
    int unified = -1;
    assert_ok(cuInit(0));
    assert_ok(cuDeviceGetAttribute(&unified, FY_CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, 0));
    assert_int_equal(unified, getenv("DOUBLE_NO_UVA") == NULL);
}

/* Kept where a leak checker can see it. */
static ferry_device *volatile left_open;

/* The double aborts the process if it is called from here on. */
static void nothing_calls_the_driver_at_exit(void **state)
{
    (void)state;
    static int items[MANY_ITEMS];
    static struct parcel parcel = {.count = MANY_ITEMS, .items = items};
    left_open = open_device("cuda");
    assert_ok(ferry_pull(send_parcel(left_open, &parcel)));
    double_forbid_calls();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_driver_that_does_not_start_is_reported),
        cmocka_unit_test(the_double_can_start_without_unified_addressing),
        cmocka_unit_test(nothing_calls_the_driver_at_exit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
