/* ferry on a CUDA stream of your own. Needs no CUDA header. */
#ifndef FERRY_CUDA_H
#define FERRY_CUDA_H

#include "ferry.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Both cudaStream_t and CUstream point to this. */
struct CUstream_st;

/* A device that orders everything on `stream` and waits for nothing else, like cudaFreeAsync. It
 * refuses calls while the stream is captured. The stream stays the caller's, and must outlive the
 * device. NULL is the legacy default stream. */
FERRY_API ferry_device *ferry_cuda_attach(struct CUstream_st *stream);

#ifdef __cplusplus
}
#endif

#endif
