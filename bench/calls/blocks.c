/* Calls on a device that has many small blocks live. */
#include "calls.h"

enum { BLOCK_BYTES = 200, TRIMMED_BYTES = 64 << 20, MOST_REPLACED = 1000 };

static ferry_device *device;
static char **blocks;
static ferry_allocation *listed;
static size_t count;

static char *new_block(ferry_device *on)
{
    return require_made(ferry_alloc(on, char, BLOCK_BYTES));
}

static void set_up(ferry_device *on, size_t size)
{
    device = on;
    count = size;
    blocks = require_memory(calloc(count, sizeof *blocks));
    listed = require_memory(calloc(count, sizeof *listed));
    for (size_t i = 0; i < count; i++)
        blocks[i] = new_block(device);
}

static void tear_down(void)
{
    for (size_t i = 0; i < count; i++)
        require_ok(ferry_free(blocks[i]));
    free(blocks);
    free(listed);
}

/* Frees blocks from all over the pool, and allocates as many. Gives the time of one of each. */
static void replace_some(double *freeing, double *allocating)
{
    const size_t some = count < MOST_REPLACED ? count : MOST_REPLACED, stride = count / some;
    char **first = blocks + random_place(stride);
    const double start = now();
    for (size_t i = 0; i < some; i++)
        require_ok(ferry_free(first[i * stride]));
    const double between = now();
    for (size_t i = 0; i < some; i++)
        first[i * stride] = new_block(device);
    *allocating = (now() - between) / (double)some;
    *freeing = (between - start) / (double)some;
}

static double time_alloc(void)
{
    double freeing, allocating;
    replace_some(&freeing, &allocating);
    return allocating;
}

static double time_free(void)
{
    double freeing, allocating;
    replace_some(&freeing, &allocating);
    return freeing;
}

static void pair(void)
{
    require_ok(ferry_free(new_block(device)));
}

static void pinned_pair(void)
{
    require_ok(ferry_free(require_made(ferry_alloc_pinned(device, char, BLOCK_BYTES))));
}

static void where_block(void)
{
    char *block = blocks[random_place(count)];
    require(ferry_where(block + 1).base == block, "ferry_where found another block");
}

static void where_host(void)
{
    require(ferry_where(blocks).kind == FERRY_MEMORY_HOST, "ferry_where did not find the host");
}

static void device_usage(void)
{
    require(ferry_device_usage(device, FERRY_MEMORY_DEVICE).blocks == count, "the usage is wrong");
}

static void list_live(void)
{
    require(ferry_list_live(device, listed, count) == count, "the list of blocks is wrong");
}

static double time_trim(void)
{
    require_ok(ferry_free(require_made(ferry_alloc(device, char, TRIMMED_BYTES))));
    const size_t held = ferry_device_usage(device, FERRY_MEMORY_DEVICE).held_bytes;
    TIME(seconds, require_ok(ferry_trim(device)));
    require(ferry_device_usage(device, FERRY_MEMORY_DEVICE).held_bytes < held,
            "ferry_trim gave nothing back");
    return seconds;
}

static double time_leaky_close(void)
{
    ferry_device *another = require_made(ferry_open(ferry_device_name(device)));
    for (size_t i = 0; i < count; i++)
        new_block(another);
    TIME(seconds, require(ferry_close(another) == FERRY_ERROR_LEAK, "ferry_close saw no leak"));
    return seconds;
}

static void cuda_address(void)
{
    require(ferry_cuda_address(blocks[random_place(count)]) != 0, "a block has no address");
}

static void set_pointer(void)
{
    require_ok(ferry_opencl_set_pointer(argument_taker, 2, blocks[random_place(count)]));
}

static const call calls[] = {
    {"alloc", .timed = time_alloc},
    {"free", .timed = time_free},
    {"alloc + free, the same block", .each = pair},
    {"alloc_pinned + free", .each = pinned_pair},
    {"where, in a block", .each = where_block},
    {"where, on the host", .each = where_host},
    {"device_usage", .each = device_usage},
    {"list_live", .each = list_live},
    {"trim, 64 MiB cached", .timed = time_trim},
    {"close, all leaked", .timed = time_leaky_close},
    {"cuda_address", .each = cuda_address, .only_on = "cuda"},
    {"opencl_set_pointer", .each = set_pointer, .only_on = "kernel"},
    {0},
};

const call_group block_calls = {100000, set_up, tear_down, calls};
