/* host.h and the stacks of report.h. This program's malloc is the library's, and it plays the
 * engine itself. */
#include "check/events.h"
#include "check/host.h"
#include "check/preload/stacks.h"

#include <malloc.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>

#include <cmocka.h>

char *new_array(size_t size);
void delete_array(const char *array);

static uintptr_t freed_start;
static size_t freed_size;
static char foreign[64];

void engine_host_free(const char *call, uintptr_t start, size_t size)
{
    (void)call;
    freed_start = start;
    freed_size = size;
}

bool engine_foreign_free(const char *call, uintptr_t address)
{
    (void)call;
    return address == (uintptr_t)foreign;
}

static uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33);
}

static bool is_in(uintptr_t address, const void *start, size_t size)
{
    const host_block found = host_block_at(address);
    return found.kind == HOST_HEAP && found.start == (uintptr_t)start && found.size == size;
}

static bool is_exact(const void *block, size_t size, size_t inside)
{
    const uintptr_t start = (uintptr_t)block;
    uintptr_t low = 0, high = 0;
    host_bounds(&low, &high);
    return is_in(start, block, size) && is_in(start + inside, block, size) &&
           is_in(start + size - 1, block, size) && !is_in(start + size, block, size) &&
           !is_in(start - 1, block, size) && low <= start && start + size <= high;
}

static void *replace(void *old, size_t size, uint32_t how)
{
    if (how == 0)
        return realloc(old, size);
    free(old);
    void *block = NULL;
    if (how == 1)
        return posix_memalign(&block, 256, size) == 0 ? block : NULL;
    if (how == 2)
        return size < 1 << 16 ? calloc(size, 1) : valloc(size);
    return malloc(size);
}

/* Takes a seed, and returns how many lookups were wrong. */
static void *churn(void *seed)
{
    enum { BLOCKS = 64 };
    uint64_t state = (uintptr_t)seed;
    void *blocks[BLOCKS] = {0};
    size_t sizes[BLOCKS] = {0};
    uintptr_t wrong = 0;
    for (int step = 0; step < 10000; step++) {
        size_t i = next_random(&state) % BLOCKS;
        const uint32_t bits = next_random(&state) % 21;
        sizes[i] = 1 + next_random(&state) % (1U << bits);
        blocks[i] = replace(blocks[i], sizes[i], next_random(&state) % 5);
        i = next_random(&state) % BLOCKS;
        wrong += blocks[i] && !is_exact(blocks[i], sizes[i], next_random(&state) % sizes[i]);
    }
    for (size_t i = 0; i < BLOCKS; i++)
        free(blocks[i]);
    return (void *)wrong;
}

static void blocks_are_exact_in_every_thread(void **unused)
{
    (void)unused;
    pthread_t threads[3];
    for (uintptr_t i = 0; i < 3; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, churn, (void *)(i + 1)), 0);
    assert_null(churn(NULL));
    for (size_t i = 0; i < 3; i++) {
        void *wrong = NULL;
        pthread_join(threads[i], &wrong);
        assert_null(wrong);
    }
}

static void huge_blocks_are_exact(void **unused)
{
    (void)unused;
    for (size_t size = (1 << 18) - 1; size < 1 << 29; size = size * 2 + 1) {
        void *block = malloc(size);
        for (size_t part = 0; part < 50; part++)
            assert_true(is_exact(block, size, size / 50 * part));
        free(block);
    }
}

static void a_freed_block_is_known_until_it_is_reused(void **unused)
{
    (void)unused;
    void *block = malloc(100);
    const volatile uintptr_t start = (uintptr_t)block;
    free(block);
    const host_block found = host_block_at(start + 50);
    assert_int_equal(found.kind, HOST_FREED);
    assert_in_range(found.freed_at - found.made_at, 1, 100);

    enum { SIZE = 64 << 20 };
    block = malloc(SIZE);
    const volatile uintptr_t page = ((uintptr_t)block + SIZE / 2) & ~(uintptr_t)0xFFFF;
    free(block);
    assert_int_equal(host_block_at(page).kind, HOST_FREED);
    void *mapped = mmap((void *)page, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    assert_int_equal(host_block_at(page).kind, HOST_UNKNOWN);
    munmap(mapped, 1);
}

static void other_memory_is_told_apart(void **unused)
{
    assert_int_equal(host_block_at((uintptr_t)&unused).kind, HOST_STACK);
    assert_int_equal(host_block_at((uintptr_t)foreign).kind, HOST_STATIC);
    assert_int_equal(host_block_at(42).kind, HOST_UNKNOWN);
    assert_int_equal(host_block_at(UINTPTR_MAX).kind, HOST_UNKNOWN);
    assert_true(enter_driver());
    void *drivers = malloc(100);
    leave_driver();
    assert_int_equal(host_block_at((uintptr_t)drivers).kind, HOST_UNKNOWN);
    free(drivers);
}

static void the_engine_hears_only_of_watched_blocks(void **unused)
{
    (void)unused;
    void *watched = malloc(70), *other = malloc(70);
    const volatile uintptr_t start = (uintptr_t)watched;
    host_watch(start);
    free(other);
    assert_int_equal(freed_start, 0);
    free(watched);
    assert_int_equal(freed_start, start);
    assert_int_equal(freed_size, 70);
    void *volatile refused = foreign;
    free(refused); /* NOLINT(clang-analyzer-unix.Malloc): the C library would abort */
}

static void a_failed_call_changes_nothing(void **unused)
{
    (void)unused;
    const volatile size_t too_many = SIZE_MAX / 2 + 2;
    void *volatile block = malloc(5);
    assert_null(reallocarray(block, too_many, 2));
    assert_true(is_exact(block, 5, 2));
    assert_int_equal(malloc_usable_size(block), 5);
    free(block);
}

static void new_is_traced_to_its_caller(void **unused)
{
    (void)unused;
#ifndef __x86_64__
    skip();
#endif
    for (int i = 0; i < 2; i++) {
        const char *array = new_array(300);
        assert_true(is_exact(array, 300, 7));
        assert_in_range(host_block_at((uintptr_t)array).made_at - (uintptr_t)new_array, 1, 64);
        delete_array(array);
    }
}

__attribute__((noinline)) static stack_id stack_within(void)
{
    return stack_here();
}

/* These two have the same stack pointer and the same innermost frame. */
static void stacks_differ_by_their_callers(void **unused)
{
    (void)unused;
    stack_id first[3], second[3];
    for (volatile size_t i = 0; i < 3; i++) {
        first[i] = stack_within();
        second[i] = stack_within();
    }
    assert_int_not_equal(first[0], second[0]);
    assert_int_equal(first[0], first[2]);
    assert_int_equal(second[0], second[2]);
    const uintptr_t *addresses = NULL;
    assert_in_range(stack_frames(first[0], &addresses), 3, MOST_FRAMES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_freed_block_is_known_until_it_is_reused),
        cmocka_unit_test(blocks_are_exact_in_every_thread),
        cmocka_unit_test(huge_blocks_are_exact),
        cmocka_unit_test(other_memory_is_told_apart),
        cmocka_unit_test(the_engine_hears_only_of_watched_blocks),
        cmocka_unit_test(a_failed_call_changes_nothing),
        cmocka_unit_test(new_is_traced_to_its_caller),
        cmocka_unit_test(stacks_differ_by_their_callers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
