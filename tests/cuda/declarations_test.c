/* Holds our declarations of the driver against cuda.h. Types and constants are checked as this
 * compiles, and the versions of symbols as it runs. */
#include "program.h"

#include <cuda.h>

#define SAME_VALUE(name, value) _Static_assert((name) == (value), #name " differs from cuda.h's");
FY_CUDA_CONSTANTS(SAME_VALUE)
DOUBLE_CONSTANTS(SAME_VALUE)

#define SAME_TYPE(name, version, ...)                                                      \
    _Static_assert(                                                                        \
        _Generic(&cu##name, fy_cu_result(FY_DRIVER_CALL *)(__VA_ARGS__) : 1, default : 0), \
        "the type of cu" #name " differs from cuda.h's");
FY_CUDA_FUNCTIONS(SAME_TYPE)
FY_CUDA_NEWER_FUNCTIONS(SAME_TYPE)
DOUBLE_FUNCTIONS(SAME_TYPE)

#define TEXT(tokens) #tokens
#define EXPANDED_TEXT(tokens) TEXT(tokens)

static void symbols_have_the_versions_that_cuda_h_chooses(void **state)
{
    (void)state;
#define SAME_SYMBOL(name, version, ...) \
    assert_string_equal(EXPANDED_TEXT(cu##name), "cu" #name #version);
    FY_CUDA_FUNCTIONS(SAME_SYMBOL)
    FY_CUDA_NEWER_FUNCTIONS(SAME_SYMBOL)
    DOUBLE_FUNCTIONS(SAME_SYMBOL)
}

static void default_streams_have_the_same_handles(void **state)
{
    (void)state;
    assert_ptr_equal(FY_CU_STREAM_LEGACY, CU_STREAM_LEGACY);
    assert_ptr_equal(FY_CU_STREAM_PER_THREAD, CU_STREAM_PER_THREAD);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_have_the_versions_that_cuda_h_chooses),
        cmocka_unit_test(default_streams_have_the_same_handles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
