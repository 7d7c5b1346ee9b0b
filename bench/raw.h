/* Device memory as a program without ferry gets it: from the CUDA runtime, or on cpu from malloc.
 * `device` only says which, and NULL is the host. On OpenCL it is ferry's blocks and ferry_copy,
 * which from pinned memory is one call to the driver. A failure ends the process. */
#ifndef RAW_H
#define RAW_H

#include <ferry.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* As choose_device, and also takes an OpenCL device's name. */
ferry_device *raw_open(const char *name);
bool raw_is_cpu(const ferry_device *device);
bool raw_is_opencl(const ferry_device *device);

void *raw_alloc(const ferry_device *device, size_t size);
void raw_free(const ferry_device *device, void *memory);

void *raw_alloc_pinned(const ferry_device *device, size_t size);
void raw_free_pinned(const ferry_device *device, void *memory);

void raw_upload(const ferry_device *device, void *to, const void *from, size_t size);
void raw_download(const ferry_device *device, void *to, const void *from, size_t size);

/* cudaMemcpy may return before an upload of pageable memory has arrived. */
void raw_wait(const ferry_device *device);

#ifdef __cplusplus
}
#endif

#endif
