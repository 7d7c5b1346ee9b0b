/* ferry on OpenCL 1.2 to 3.0. Needs no OpenCL header. */
#ifndef FERRY_OPENCL_H
#define FERRY_OPENCL_H

#include "ferry.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What cl_context, cl_device_id, cl_command_queue and cl_kernel point to. */
struct _cl_context;
struct _cl_device_id;
struct _cl_command_queue;
struct _cl_kernel;

/* A device that orders everything on `queue`, which must be in order. It retains the queue. */
FERRY_API ferry_device *ferry_opencl_attach(struct _cl_command_queue *queue);

/* These last until close, and are NULL, with an error, for a device of another kind. Kernels that
 * use the device's memory must go on its queue. */
FERRY_API struct _cl_context *ferry_opencl_context(ferry_device *device);
FERRY_API struct _cl_device_id *ferry_opencl_device(ferry_device *device);
FERRY_API struct _cl_command_queue *ferry_opencl_queue(ferry_device *device);

/* For clBuildProgram. They tell the code from `ferry gen --opencl` what a link holds: an address
 * (-D FERRY_ADDRESS_LINKS), or an offset from the mirror's base (-D FERRY_OFFSET_LINKS). */
FERRY_API const char *ferry_opencl_build_options(ferry_device *device);

/* Sets arguments `index` and `index + 1`, which the kernel declares with FERRY_MIRROR(name): the
 * mirror's base, a `__global char *`, and a link to its root, a `ulong`. Set them again after any
 * push. In address mode it replaces the kernel's CL_KERNEL_EXEC_INFO_SVM_PTRS. */
FERRY_API ferry_status ferry_opencl_set_mirror(struct _cl_kernel *kernel, unsigned index,
                                               const ferry_mirror *mirror);

/* Sets a `__global` pointer argument to an address in one of the device's blocks, or to NULL. It
 * holds until the block is freed. In offset mode the address must be a multiple of the device's
 * base alignment into its block. Pinned memory is refused unless it is fine-grained SVM. */
FERRY_API ferry_status ferry_opencl_set_pointer(struct _cl_kernel *kernel, unsigned index,
                                                const volatile void *pointer);

#ifdef __cplusplus
}
#endif

#endif
