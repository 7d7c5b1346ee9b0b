/* The CUDA calls that ferry's are timed against. Only for a GPU. A failure ends the process. */
#ifndef RUNTIME_H
#define RUNTIME_H

#include <ferry_cuda.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ferry on a new non-blocking stream, which the calls below use too. */
ferry_device *runtime_attach(void);

typedef enum runtime_call {
    RUNTIME_MALLOC_ASYNC, /* these three allocate and free, with a neighbour live */
    RUNTIME_MALLOC,
    RUNTIME_HOST_ALLOC,
    RUNTIME_IS_CAPTURING,
    RUNTIME_CONTEXT_ID
} runtime_call;

/* A trial whose context is a runtime_call. Returns the seconds of one call or pair. */
double runtime_try(void *call);

enum { PAIR_BYTES = 64 };

/* How many of the addresses cudaPointerGetAttributes says are on a device. */
size_t runtime_count_on_device(char *const *addresses, size_t count);

/* Waits for the stream that cudaMemcpy uses. */
void runtime_wait(void);

#ifdef __cplusplus
}
#endif

#endif
