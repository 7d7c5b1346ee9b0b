/* The CUDA calls that ferry's are timed against. Only for a GPU. A failure ends the process. */
#ifndef RUNTIME_H
#define RUNTIME_H

#include <ferry_cuda.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ferry on a new non-blocking stream, which the calls below use too. */
ferry_device *runtime_attach(void);

typedef enum runtime_call { RUNTIME_MALLOC_ASYNC, RUNTIME_MALLOC, RUNTIME_HOST_ALLOC } runtime_call;

/* A trial whose context is a runtime_call. Returns the seconds of an allocation and its free,
 * with a neighbour live. */
double runtime_try(void *call);

enum { PAIR_BYTES = 64 };

/* How many of the addresses cudaPointerGetAttributes says are on a device. */
size_t runtime_count_on_device(char *const *addresses, size_t count);

#ifdef __cplusplus
}
#endif

#endif
