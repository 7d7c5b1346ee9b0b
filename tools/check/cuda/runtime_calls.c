/* The runtime's calls. Most need not be here: the driver calls that they make are heard instead,
 * and watched.c hears their failures. */
#include "calls.h"

/* CUPTI describes no arguments for these. */
typedef void cudaDeviceSynchronize_v3020_params, cudaDeviceReset_v3020_params,
    __cudaLaunchKernel_v13000_params;

#define TO(pitch) ROWS(destination_of(p->kind), p->dst, pitch)
#define FROM(pitch) ROWS(source_of(p->kind), p->src, pitch)

/* clang-format off */
#define MEMORY(CALL, BOTH) \
    CALL(cudaMalloc, _v3020, allocates(c, DEVICE, p->devPtr, p->size)) \
    CALL(cudaMallocPitch, _v3020, allocates_rows(c, p->devPtr, p->pitch, p->width, p->height)) \
    CALL(cudaMalloc3D, _v3020, allocates_pitched(c, p->pitchedDevPtr, p->extent)) \
    CALL(cudaMallocManaged, _v6000, allocates(c, MANAGED, p->devPtr, p->size)) \
    CALL(cudaMallocHost, _v3020, allocates(c, PINNED, p->ptr, p->size)) \
    CALL(cudaHostAlloc, _v3020, allocates(c, PINNED, p->pHost, p->size)) \
    CALL(cudaHostRegister, _v4000, registers(c, p->ptr, p->size)) \
    BOTH(cudaMallocAsync, _v11020, _ptsz_v11020, allocates_on(c, p->devPtr, p->size, p->hStream)) \
    BOTH(cudaMallocFromPoolAsync, _v11020, _ptsz_v11020, \
         allocates_from_pool(c, p->ptr, p->size, p->stream)) \
    CALL(cudaMemPoolImportPointer, _v11020, imports(c, POOL_IMPORT, p->ptr)) \
    CALL(cudaIpcOpenMemHandle, _v4010, imports(c, IPC_IMPORT, p->devPtr)) \
    CALL(cudaFree, _v3020, frees(c, DEVICE, (uintptr_t)p->devPtr)) \
    CALL(cudaFreeHost, _v3020, frees(c, PINNED, (uintptr_t)p->ptr)) \
    CALL(cudaHostUnregister, _v4000, frees(c, REGISTERED, (uintptr_t)p->ptr)) \
    BOTH(cudaFreeAsync, _v11020, _ptsz_v11020, frees_on(c, (uintptr_t)p->devPtr, p->hStream)) \
    CALL(cudaIpcCloseMemHandle, _v4010, frees(c, IPC_IMPORT, (uintptr_t)p->devPtr)) \
    CALL(cudaDeviceReset, _v3020, (void)c)

#define COPIES(CALL, BOTH) \
    BOTH(cudaMemcpy, _v3020, _ptds_v7000, copies(c, TO(0), FROM(0), p->count, 1, SYNCHRONOUS)) \
    BOTH(cudaMemcpyAsync, _v3020, _ptsz_v7000, copies(c, TO(0), FROM(0), p->count, 1, p->stream)) \
    BOTH(cudaMemcpy2D, _v3020, _ptds_v7000, \
         copies(c, TO(p->dpitch), FROM(p->spitch), p->width, p->height, SYNCHRONOUS)) \
    BOTH(cudaMemcpy2DAsync, _v3020, _ptsz_v7000, \
         copies(c, TO(p->dpitch), FROM(p->spitch), p->width, p->height, p->stream)) \
    BOTH(cudaMemcpy2DToArray, _v3020, _ptds_v7000, \
         copies(c, ARRAY, FROM(p->spitch), p->width, p->height, SYNCHRONOUS)) \
    BOTH(cudaMemcpy2DToArrayAsync, _v3020, _ptsz_v7000, \
         copies(c, ARRAY, FROM(p->spitch), p->width, p->height, p->stream)) \
    BOTH(cudaMemcpy2DFromArray, _v3020, _ptds_v7000, \
         copies(c, TO(p->dpitch), ARRAY, p->width, p->height, SYNCHRONOUS)) \
    BOTH(cudaMemcpy2DFromArrayAsync, _v3020, _ptsz_v7000, \
         copies(c, TO(p->dpitch), ARRAY, p->width, p->height, p->stream)) \
    BOTH(cudaMemcpyToArray, _v3020, _ptds_v7000, \
         copies(c, ARRAY, FROM(0), p->count, 1, SYNCHRONOUS)) \
    BOTH(cudaMemcpyToArrayAsync, _v3020, _ptsz_v7000, \
         copies(c, ARRAY, FROM(0), p->count, 1, p->stream)) \
    BOTH(cudaMemcpyFromArray, _v3020, _ptds_v7000, \
         copies(c, TO(0), ARRAY, p->count, 1, SYNCHRONOUS)) \
    BOTH(cudaMemcpyFromArrayAsync, _v3020, _ptsz_v7000, \
         copies(c, TO(0), ARRAY, p->count, 1, p->stream)) \
    BOTH(cudaMemcpy3D, _v3020, _ptds_v7000, copies_pitched(c, p->p, SYNCHRONOUS)) \
    BOTH(cudaMemcpy3DAsync, _v3020, _ptsz_v7000, copies_pitched(c, p->p, p->stream)) \
    BOTH(cudaMemcpyToSymbol, _v3020, _ptds_v7000, copies_symbol(c, p->count, p->offset)) \
    BOTH(cudaMemcpyToSymbolAsync, _v3020, _ptsz_v7000, copies_symbol(c, p->count, p->offset)) \
    BOTH(cudaMemcpyFromSymbol, _v3020, _ptds_v7000, copies_symbol(c, p->count, p->offset)) \
    BOTH(cudaMemcpyFromSymbolAsync, _v3020, _ptsz_v7000, copies_symbol(c, p->count, p->offset)) \
    CALL(cudaMemcpyPeer, _v4000, \
         copies(c, ON_DEVICE(p->dst), ON_DEVICE(p->src), p->count, 1, SYNCHRONOUS)) \
    BOTH(cudaMemset, _v3020, _ptds_v7000, \
         fills(c, ON_DEVICE(p->devPtr), p->count, 1, SYNCHRONOUS)) \
    BOTH(cudaMemsetAsync, _v3020, _ptsz_v7000, \
         fills(c, ON_DEVICE(p->devPtr), p->count, 1, p->stream)) \
    BOTH(cudaMemset2D, _v3020, _ptds_v7000, \
         fills(c, ROWS(SIDE_DEVICE, p->devPtr, p->pitch), p->width, p->height, SYNCHRONOUS)) \
    BOTH(cudaMemset2DAsync, _v3020, _ptsz_v7000, \
         fills(c, ROWS(SIDE_DEVICE, p->devPtr, p->pitch), p->width, p->height, p->stream)) \
    BOTH(cudaMemset3D, _v3020, _ptds_v7000, \
         fills_pitched(c, p->pitchedDevPtr, p->extent, SYNCHRONOUS)) \
    BOTH(cudaMemset3DAsync, _v3020, _ptsz_v7000, \
         fills_pitched(c, p->pitchedDevPtr, p->extent, p->stream))

/* Only cudart can tell which kernel a host function stands for. */
#define LAUNCHES(CALL, BOTH) \
    BOTH(cudaLaunchKernel, _v7000, _ptsz_v7000, leave_to_driver(c)) \
    BOTH(cudaLaunchKernelExC, _v11060, _ptsz_v11060, leave_to_driver(c)) \
    BOTH(cudaLaunchCooperativeKernel, _v9000, _ptsz_v9000, leave_to_driver(c))

/* These are where a kernel's fault shows. */
#define WAITS(CALL, BOTH) \
    CALL(cudaDeviceSynchronize, _v3020, finishes_all(c)) \
    BOTH(cudaStreamSynchronize, _v3020, _ptsz_v7000, finishes_stream(c, p->stream)) \
    BOTH(cudaStreamQuery, _v3020, _ptsz_v7000, finishes_stream(c, p->stream)) \
    CALL(cudaEventSynchronize, _v3020, finishes_event(c, p->event)) \
    CALL(cudaEventQuery, _v3020, finishes_event(c, p->event))

#if CUDA_VERSION >= 13000
#define SINCE_13(CALL, BOTH) \
    BOTH(__cudaLaunchKernel, _v13000, _ptsz_v13000, leave_to_driver(c))
#else
#define SINCE_13(CALL, BOTH)
#endif

#define CALLS(CALL, BOTH) \
    MEMORY(CALL, BOTH) \
    COPIES(CALL, BOTH) \
    LAUNCHES(CALL, BOTH) \
    WAITS(CALL, BOTH) \
    SINCE_13(CALL, BOTH)
/* clang-format on */

CALLS(DEFINE_ACTION, DEFINE_SHARED_ACTION)

#define CALLBACK_ID(name) CUPTI_RUNTIME_TRACE_CBID##name
const known_call runtime_calls[CUPTI_RUNTIME_TRACE_CBID_SIZE] = {CALLS(ENTRY, BOTH_ENTRIES)};
