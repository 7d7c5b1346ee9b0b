/* What the topics on memory share. */
#ifndef TESTS_BLOCKS_H
#define TESTS_BLOCKS_H

#include "conformance/types.h"

/* The kinds that ferry allocates. */
#define FIRST_KIND FERRY_MEMORY_PINNED
#define LAST_KIND FERRY_MEMORY_DEVICE

/* One of each way that a pool might serve a block. */
static const size_t block_sizes[] = {1, 255, 256, 257, 5000, 64 * KIB + 1, MIB, 5 * MIB + 3};

/* Never fails a test, so any thread may call it. */
static inline char *try_block(ferry_device *device, ferry_memory_kind kind, size_t size)
{
    return kind == FERRY_MEMORY_PINNED ? ferry_alloc_pinned(device, char, size)
                                       : ferry_alloc(device, char, size);
}

static inline char *new_block(ferry_memory_kind kind, size_t size)
{
    return MADE(try_block(test_device(), kind, size));
}

static inline ferry_usage usage_of(ferry_memory_kind kind)
{
    return ferry_device_usage(test_device(), kind);
}

/* Whether a test may touch a few such blocks without troubling the machine. */
static inline bool has_room_past_4_gib(void)
{
    if (sizeof(size_t) < 8 || test_is_short() || strcmp(target_name(), "cpu") == 0)
        return false;
    ferry_device_entry entries[16];
    const size_t count = ferry_list_devices(entries, COUNT_OF(entries));
    for (size_t i = 0; i < count && i < COUNT_OF(entries); i++)
        if (strcmp(entries[i].name, ferry_device_name(test_device())) == 0)
            return entries[i].memory_bytes >= UINT64_C(32) << 30;
    return false;
}

static inline bool same_place(ferry_place a, ferry_place b)
{
    return a.kind == b.kind && a.device == b.device && a.base == b.base && a.size == b.size;
}

#define assert_place(pointer, ...) \
    assert_true(same_place(ferry_where(pointer), (ferry_place){__VA_ARGS__}))

/* Reach a block as its kernels or its host would, and not through ferry. */
static inline bool block_write(ferry_memory_kind kind, char *to, const void *from, size_t size)
{
    if (kind == FERRY_MEMORY_DEVICE)
        return target_write(to, from, size);
    memcpy(to, from, size);
    return true;
}

static inline bool block_holds(ferry_memory_kind kind, const char *at, const void *expected,
                               size_t size)
{
    return kind == FERRY_MEMORY_DEVICE ? device_bytes_equal(at, expected, size)
                                       : memcmp(at, expected, size) == 0;
}

#endif
