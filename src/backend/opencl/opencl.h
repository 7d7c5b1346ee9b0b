/* What the OpenCL back end offers to the layers above. */
#ifndef FY_OPENCL_H
#define FY_OPENCL_H

#include "backend/backend.h"
#include "backend/opencl/api.h"

extern const fy_backend fy_opencl_backend;

typedef struct fy_opencl_handles {
    fy_cl_context context;
    fy_cl_device device;
    fy_cl_queue queue;
} fy_opencl_handles;

ferry_status fy_opencl_attach(fy_cl_queue queue, fy_driver **driver);
const fy_opencl_handles *fy_opencl_handles_of(fy_driver *driver);

typedef struct fy_opencl_argument {
    fy_cl_kernel kernel;
    unsigned index;
} fy_opencl_argument;

/* A pointer `within` bytes into the block of `size` bytes at `offset`. What that takes lasts until
 * `forget`, or until the segment is freed. */
ferry_status fy_opencl_set_memory(fy_driver *driver, fy_opencl_argument argument,
                                  const fy_segment *segment, size_t offset, size_t size,
                                  size_t within);

/* Fails unless the kernel is there, and this argument can take a link. */
ferry_status fy_opencl_require_link(fy_opencl_argument argument);

/* A link into `segment`. The kernel is also told of all that links may lead to. */
ferry_status fy_opencl_set_link(fy_driver *driver, fy_opencl_argument argument,
                                const fy_segment *segment, uint64_t link);

ferry_status fy_opencl_set_null(fy_opencl_argument argument);

#endif
