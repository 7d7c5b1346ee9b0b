#include "steps.h"

static char heap[64];

static void a_refusal_names_its_cause_and_what_the_call_was_given(void **state)
{
    (void)state;
    note_refusal(&(refusal){.call = "gpuAdvise",
                            .code = 1,
                            .cause = "it is not managed",
                            .address = fake_host(HOST_HEAP, heap, sizeof heap),
                            .size = 8});
    expect_finding("error call-failed", "which is host heap memory: it is not managed");
}

static void a_refusal_adds_nothing_to_an_error_of_the_same_call(void **state)
{
    (void)state;
    allocate(at(DEVICE_A), 8);
    fill((region){.start = at(DEVICE_A), .width = 64});
    note_refusal(&(refusal){.call = "gpuFill", .cause = "a bad value"});
    expect_finding("error copy-out-of-bounds", "only 8");
}

static void what_a_program_or_framework_may_expect_is_only_a_doubt(void **state)
{
    (void)state;
    refusal failed = {.call = "gpuAlloc", .cause = "no memory", .may_be_expected = true};
    for (failed.size = SIZE_MAX; failed.size > UINT32_MAX; failed.size >>= 1) {
        note_refusal(&failed);
        expect_finding("doubt call-failed", "no memory");
    }
    failed.may_be_expected = false;
    fake.pool_line = fake.line;
    note_refusal(&failed);
    expect_finding("doubt call-failed", "no memory");
}

static void a_negative_size_is_an_overflow(void **state)
{
    (void)state;
    const size_t size = (size_t)-2000000000 * sizeof(float);
    note_refusal(&(refusal){.call = "gpuAlloc", .may_be_expected = true, .size = size});
    expect_finding("error size-overflow", "-8000000000 as a signed number");
    allocate(at(DEVICE_A), 8);
    fill((region){.start = at(DEVICE_A), .width = size});
    expect_finding("error size-overflow", "gpuFill");
}

int refusals_tests(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(a_refusal_names_its_cause_and_what_the_call_was_given),
        ENGINE_TEST(a_refusal_adds_nothing_to_an_error_of_the_same_call),
        ENGINE_TEST(what_a_program_or_framework_may_expect_is_only_a_doubt),
        ENGINE_TEST(a_negative_size_is_an_overflow),
    };
    return cmocka_run_group_tests_name("refusals", tests, NULL, NULL);
}
