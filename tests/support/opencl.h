/* OpenCL as a program has it, and real kernels for the targets that use it. */
#ifndef TESTS_OPENCL_H
#define TESTS_OPENCL_H

#include "backend/opencl/api.h"

#include <ferry_opencl.h>
#include <stdbool.h>

/* Usable after opencl_start. */
extern fy_opencl_api cl;

/* For a function that ferry itself does not use. */
bool opencl_load_function(const char *symbol, void *pointer);

/* Opens the device for good, so that the kernels' context is that of every later ferry_open. */
bool opencl_start(void);

/* Before exit, by when a driver may be gone. */
void opencl_stop(void);

/* For a fact of 4 or 8 bytes. */
uint64_t opencl_number(ferry_device *device, fy_cl_enum question);

/* Builds the source behind a few lines that define FERRY_MIRROR(name), and FOLLOW(name, link) to
 * make a `global char *` of a link. Prints the log and returns NULL if that fails. */
fy_cl_kernel opencl_build(ferry_device *device, const char *source, const char *name);

/* One work item, on the device's queue. Does not wait. */
bool opencl_launch(ferry_device *device, fy_cl_kernel kernel);

/* As target.h has them, but 0 on success. */
int opencl_read(void *to, const void *device_address, size_t size);
int opencl_write(void *device_address, const void *from, size_t size);
bool opencl_follow(const ferry_mirror *mirror, const void *device_slot, void *to, size_t size);

#endif
