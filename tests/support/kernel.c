#include "support/kernel.h"

#include <stdlib.h>

char *on_device(const ferry_mirror *mirror, const void *host)
{
    char *device_address = ferry_on_device(mirror, host);
    assert_non_null(device_address);
    return device_address;
}

void kernel_read(const ferry_mirror *mirror, const void *host, void *to, size_t size)
{
    assert_true(target_read(to, on_device(mirror, host), size));
}

void kernel_write(const ferry_mirror *mirror, const void *host, const void *from, size_t size)
{
    assert_true(target_write(on_device(mirror, host), from, size));
}

int kernel_int(const ferry_mirror *mirror, const int *host)
{
    int value = 0;
    kernel_read(mirror, host, &value, sizeof value);
    return value;
}

void kernel_set_int(const ferry_mirror *mirror, const int *host, int value)
{
    kernel_write(mirror, host, &value, sizeof value);
}

uintptr_t kernel_word(const ferry_mirror *mirror, const void *slot)
{
    uintptr_t bits = 0;
    kernel_read(mirror, slot, &bits, sizeof bits);
    return bits;
}

void kernel_set_word(const ferry_mirror *mirror, const void *slot, uintptr_t bits)
{
    kernel_write(mirror, slot, &bits, sizeof bits);
}

char *kernel_link(const ferry_mirror *mirror, const void *slot)
{
    return target_decode_link(mirror, kernel_word(mirror, slot));
}

void kernel_set_link(const ferry_mirror *mirror, const void *slot, const void *device_address)
{
    kernel_set_word(mirror, slot, target_encode_link(mirror, device_address));
}

void kernel_relink(const ferry_mirror *mirror, const void *slot, const void *host)
{
    kernel_set_link(mirror, slot, host ? on_device(mirror, host) : NULL);
}

void kernel_swap(const ferry_mirror *mirror, const void *a, const void *b, size_t size)
{
    char bytes[2][TARGET_MOST_FOLLOWED];
    assert_true(size <= sizeof *bytes);
    kernel_read(mirror, a, bytes[0], size);
    kernel_read(mirror, b, bytes[1], size);
    kernel_write(mirror, a, bytes[1], size);
    kernel_write(mirror, b, bytes[0], size);
}

bool device_bytes_equal(const void *device_address, const void *expected, size_t size)
{
    void *seen = malloc(size);
    const bool equal =
        seen && target_read(seen, device_address, size) && memcmp(seen, expected, size) == 0;
    free(seen);
    return equal;
}

bool kernel_finds(const ferry_mirror *mirror, const void *slot, const void *expected, size_t size)
{
    char seen[TARGET_MOST_FOLLOWED];
    size = size < sizeof seen ? size : sizeof seen;
    return target_follow(mirror, on_device(mirror, slot), seen, size) &&
           memcmp(seen, expected, size) == 0;
}
