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

/* The stream that the device was attached to, or else the non-blocking one that carries its copies.
 * NULL, with an error, for a device of another kind. The legacy stream is CU_STREAM_LEGACY. */
FERRY_API struct CUstream_st *ferry_cuda_stream(ferry_device *device);

/* What a kernel must be given for an address in a CUDA block or mirror, as a CUdeviceptr. With
 * unified addressing it is the same number. 0, with an error, for any other address. */
FERRY_API uint64_t ferry_cuda_address(const volatile void *pointer);

#ifdef __cplusplus
}
#endif

#endif
