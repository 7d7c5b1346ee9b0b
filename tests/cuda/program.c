#include "program.h"

#include <stdlib.h>

static double_counts at_start;

int start_program(void **state)
{
    fy_cu_context context = NULL;
    assert_ok(cuInit(0));
    assert_ok(cuDevicePrimaryCtxRetain(&context, 0));
    assert_ok(cuCtxPushCurrent_v2(context));
    double_set_unified(true);
    double_number_from(NULL);
    double_limit_memory(SIZE_MAX, SIZE_MAX);
    at_start = double_count();
    *state = context;
    return 0;
}

int start_split_program(void **state)
{
    start_program(state);
    double_set_unified(false);
    return 0;
}

int end_program(void **state)
{
    const double_counts now = double_count();
    fy_cu_context context = NULL;
    assert_ok(cuCtxPopCurrent_v2(&context));
    double_reset(0);
    assert_ok(cuDevicePrimaryCtxRelease_v2(0));

    assert_ptr_equal(context, *state);
    assert_int_equal(now.misuses, at_start.misuses);
    assert_int_equal(now.device_blocks, 0);
    assert_int_equal(now.pinned_blocks, 0);
    assert_int_equal(now.streams, 0);
    assert_int_equal(now.events, 0);
    return 0;
}

static void *expect_made(void *made)
{
    if (!made)
        fail_msg("%s", ferry_last_error());
    return made;
}

ferry_device *open_device(const char *name)
{
    return expect_made(ferry_open(name));
}

ferry_device *attach_device(fy_cu_stream stream)
{
    return expect_made(ferry_cuda_attach(stream));
}

char *alloc_block(ferry_device *device, ferry_memory_kind kind, size_t size)
{
    return expect_made(kind == FERRY_MEMORY_PINNED ? ferry_alloc_pinned(device, char, size)
                                                   : ferry_alloc(device, char, size));
}

void *in_kernels(const void *address)
{
    return expect_made((void *)(uintptr_t)ferry_cuda_address(address));
}

char *driver_alloc(size_t size)
{
    fy_cu_address address = 0;
    assert_ok(cuMemAlloc_v2(&address, size));
    return (char *)(uintptr_t)address;
}

char *driver_alloc_managed(size_t size)
{
    fy_cu_address address = 0;
    assert_ok(cuMemAllocManaged(&address, size, FY_CU_MEM_ATTACH_GLOBAL));
    return (char *)(uintptr_t)address;
}

void driver_free(void *address)
{
    assert_ok(cuMemFree_v2((uintptr_t)address));
}

static int run_poke(void *argument)
{
    poke *kernel = argument;
    kernel->ran = true;
    return double_write(kernel->target, &kernel->value, 1);
}

void launch_poke(fy_cu_stream stream, poke *kernel, void *target, char value)
{
    *kernel = (poke){.target = target, .value = value};
    assert_ok(double_launch(stream, run_poke, kernel));
}

fy_cu_stream make_stream(unsigned flags)
{
    fy_cu_stream stream = NULL;
    assert_ok(cuStreamCreate(&stream, flags));
    return stream;
}

struct parcel make_parcel(size_t count)
{
    const struct parcel parcel = {.count = count, .items = malloc(count * sizeof(int))};
    assert_non_null(parcel.items);
    for (size_t i = 0; i < count; i++)
        parcel.items[i] = (int)i;
    return parcel;
}

void assert_as_made(const struct parcel *parcel, size_t count)
{
    assert_int_equal(parcel->value, 0);
    assert_int_equal(parcel->count, count);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(parcel->items[i], i);
}

ferry_mirror *try_send(ferry_device *device, struct parcel *root)
{
    const ferry_send_options options = {.threads = 4};
    return ferry_send_with(device, root, parcel, 1, &options);
}

ferry_mirror *send_parcel(ferry_device *device, struct parcel *parcel)
{
    return expect_made(try_send(device, parcel));
}

static int run_store(void *argument)
{
    store *kernel = argument;
    struct parcel seen;
    kernel->ran = true;
    if (double_read(&seen, kernel->root, sizeof seen))
        return 1;
    int *items = malloc(seen.count * sizeof *items + 1);
    if (!items)
        return 1;
    for (size_t i = 0; i < seen.count; i++)
        items[i] = kernel->value;
    seen.value = kernel->value;
    const int faulted = double_write(kernel->root, &seen, sizeof seen) ||
                        (seen.count && double_write(seen.items, items, seen.count * sizeof *items));
    free(items);
    return faulted;
}

void launch_store(fy_cu_stream stream, store *kernel, const ferry_mirror *mirror, int value)
{
    *kernel = (store){.root = mirror ? in_kernels(ferry_root(mirror)) : NULL, .value = value};
    assert_ok(double_launch(stream, run_store, kernel));
}

void assert_stored(const struct parcel *parcel, int value)
{
    assert_int_equal(parcel->value, value);
    for (size_t i = 0; i < parcel->count; i++)
        assert_int_equal(parcel->items[i], value);
}

int value_on_device(const ferry_mirror *mirror)
{
    struct parcel seen;
    assert_ok(double_read(&seen, in_kernels(ferry_root(mirror)), sizeof seen));
    return seen.value;
}
