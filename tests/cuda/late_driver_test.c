/* A program that loads and starts the driver itself, and opens no device. */
#include "program.h"

static void the_programs_driver_is_asked_but_never_loaded_or_started(void **state)
{
    (void)state;
    int on_host = 0;
    assert_int_equal(ferry_where(&on_host).kind, FERRY_MEMORY_HOST);
    assert_false(host_is_loaded(HOST_CUDA_DRIVER));

    fy_cuda_api cu;
#define FIND(name, version, ...) \
    assert_true(host_load_function(HOST_CUDA_DRIVER, "cu" #name #version, (void *)&cu.name));
    FY_CUDA_FUNCTIONS(FIND)
    assert_int_equal(ferry_where(&on_host).kind, FERRY_MEMORY_HOST);
    int count = 0;
    assert_int_equal(cu.DeviceGetCount(&count), FY_CUDA_ERROR_NOT_INITIALIZED);

    fy_cu_context context = NULL;
    fy_cu_address address = 0;
    assert_ok(cu.Init(0));
    assert_ok(cu.DevicePrimaryCtxRetain(&context, 0));
    assert_ok(cu.CtxPushCurrent(context));
    assert_ok(cu.MemAlloc(&address, 100));
    const ferry_place place = ferry_where((void *)(uintptr_t)address);
    assert_int_equal(place.kind, FERRY_MEMORY_DEVICE);
    assert_int_equal(place.size, 100);
    assert_null(place.device);
    assert_ok(cu.MemFree(address));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_programs_driver_is_asked_but_never_loaded_or_started),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
