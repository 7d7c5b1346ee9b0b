/* The rows of the table, in groups that share what their size means. */
#ifndef CALLS_H
#define CALLS_H

#include "bench.h"
#include "kernel.h"

#include <ferry_cuda.h>
#include <ferry_opencl.h>

/* A row has `each` or `timed`. Both end the process if a result is wrong. */
typedef struct call {
    const char *name;
    void (*each)(void);    /* is timed whole, and many times over if it is quick */
    double (*timed)(void); /* returns the seconds that count */
    const char *only_on;   /* "cuda", "opencl", "kernel" (OpenCL, with a kernel built) or NULL */
} call;

typedef struct call_group {
    size_t usual; /* 0 if its calls have no size */
    void (*set_up)(ferry_device *device, size_t size);
    void (*tear_down)(void);
    const call *calls; /* up to one with no name */
} call_group;

extern const call_group device_calls, block_calls, byte_calls, mirror_calls;

/* A case whose data is a call_group. */
void measure_calls(const void *data);

/* Sets `seconds` to the time that a statement takes. */
#define TIME(seconds, statement) \
    double seconds = now();      \
    statement;                   \
    seconds = now() - seconds

/* In no order that a cache could learn, and quick enough to be inside the timed loop. */
static inline size_t random_place(size_t count)
{
    static uint64_t bits;
    bits += 0x9e3779b97f4a7c15U;
    return (size_t)((bits >> 32) * count >> 32);
}

/* On an OpenCL device, a kernel that takes a mirror and then a pointer. It is NULL on others, and
 * in a build without OpenCL's headers. */
extern struct _cl_kernel *argument_taker;
void build_argument_taker(ferry_device *device);
void release_argument_taker(void);

#endif
