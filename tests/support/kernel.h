/* One-line kernels. Each names what it touches by the host's address, and fails the test if that
 * is not in the mirror. */
#ifndef TESTS_KERNEL_H
#define TESTS_KERNEL_H

#include "support/test.h"

char *on_device(const ferry_mirror *mirror, const void *host);

void kernel_read(const ferry_mirror *mirror, const void *host, void *to, size_t size);
void kernel_write(const ferry_mirror *mirror, const void *host, const void *from, size_t size);

int kernel_int(const ferry_mirror *mirror, const int *host);
void kernel_set_int(const ferry_mirror *mirror, const int *host, int value);

/* A slot's bits as they are. */
uintptr_t kernel_word(const ferry_mirror *mirror, const void *slot);
void kernel_set_word(const ferry_mirror *mirror, const void *slot, uintptr_t bits);

/* A slot as a device address. */
char *kernel_link(const ferry_mirror *mirror, const void *slot);
void kernel_set_link(const ferry_mirror *mirror, const void *slot, const void *device_address);

/* Points the slot at the device's copy of `host`. */
void kernel_relink(const ferry_mirror *mirror, const void *slot, const void *host);

void kernel_swap(const ferry_mirror *mirror, const void *a, const void *b, size_t size);

bool device_bytes_equal(const void *device_address, const void *expected, size_t size);

/* Whether a kernel that follows the link in `slot` finds the start of these bytes. */
bool kernel_finds(const ferry_mirror *mirror, const void *slot, const void *expected, size_t size);

/* On the device, `field` leads to the copy of what it leads to on the host. */
#define assert_linked(mirror, field) \
    assert_ptr_equal(kernel_link(mirror, (const void *)&(field)), on_device(mirror, field))

/* The same, and a kernel that follows it finds the host's first `size` bytes. */
#define assert_reaches(mirror, field, size)                                     \
    do {                                                                        \
        assert_linked(mirror, field);                                           \
        assert_true(kernel_finds(mirror, (const void *)&(field), field, size)); \
        assert_true(device_bytes_equal(on_device(mirror, field), field, size)); \
    } while (0)

/* The address just past an object may translate too, so `host` must not be one. */
#define assert_not_sent(mirror, host) assert_null(ferry_on_device(mirror, host))
#define assert_aligned(address, alignment) assert_int_equal((uintptr_t)(address) % (alignment), 0)

#endif
