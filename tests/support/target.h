/* The back end under test, and a stand-in for its kernels. No other file knows how device memory
 * is reached, or how a link is stored there. */
#ifndef TESTS_TARGET_H
#define TESTS_TARGET_H

#include <ferry.h>
#include <stdbool.h>

typedef enum target_state { TARGET_READY, TARGET_ABSENT, TARGET_BROKEN } target_state;

/* Says why if it is not ready. OCL_ICD_VENDORS chooses the driver of an OpenCL target, and the two
 * that are named for Oclgrind run under it. */
target_state target_choose(const char *name);

void target_finish(void);

const char *target_name(void);
ferry_device *target_open(void);

bool target_is_opencl(void);
bool target_links_are_offsets(void);

/* A GPU driver does not. */
bool target_survives_fork(void);

/* What a kernel would do. These two never fail a test, so any thread or child may call them. */
bool target_read(void *to, const void *device_address, size_t size);
bool target_write(void *device_address, const void *from, size_t size);

/* Reads what the link in a slot leads to. On OpenCL a real kernel does, from the mirror's root. */
enum { TARGET_MOST_FOLLOWED = 256 };
bool target_follow(const ferry_mirror *mirror, const void *device_slot, void *to, size_t size);

/* Between the bits of a slot on the device and the addresses that ferry_on_device gives. */
char *target_decode_link(const ferry_mirror *mirror, uintptr_t bits);
uintptr_t target_encode_link(const ferry_mirror *mirror, const void *device_address);

#endif
