/* The driver's calls. The versions with 32-bit addresses are left out. */
#include "calls.h"

typedef void cuCtxSynchronize_params;

#define FILLS(unit, stream) fills(c, ON_DEVICE(p->dstDevice), (unit)*p->N, 1, stream)
#define FILLS_ROWS(unit, stream) \
    fills(c, ROWS(SIDE_DEVICE, p->dstDevice, p->dstPitch), (unit)*p->Width, p->Height, stream)
#define COPIES_EACH                                                                            \
    copies_each(                                                                               \
        c, (batch){p->dsts, p->srcs, p->sizes, p->count, p->attrs, p->attrsIdxs, p->numAttrs}, \
        p->hStream)

/* clang-format off */
#define MEMORY(CALL, BOTH) \
    CALL(cuMemAlloc, _v2, allocates(c, DEVICE, p->dptr, p->bytesize)) \
    CALL(cuMemAllocPitch, _v2, allocates_rows(c, p->dptr, p->pPitch, p->WidthInBytes, p->Height)) \
    CALL(cuMemAllocManaged, , allocates(c, MANAGED, p->dptr, p->bytesize)) \
    CALL(cuMemAllocHost, _v2, allocates(c, PINNED, p->pp, p->bytesize)) \
    CALL(cuMemHostAlloc, , allocates(c, PINNED, p->pp, p->bytesize)) \
    CALL(cuMemHostRegister, , registers(c, p->p, p->bytesize)) \
    CALL(cuMemHostRegister, _v2, registers(c, p->p, p->bytesize)) \
    BOTH(cuMemAllocAsync, , _ptsz, allocates_on(c, p->dptr, p->bytesize, p->hStream)) \
    BOTH(cuMemAllocFromPoolAsync, , _ptsz, \
         allocates_from_pool(c, p->dptr, p->bytesize, p->hStream)) \
    CALL(cuMemPoolDestroy, , destroys_pool(c)) \
    CALL(cuMemPoolImportPointer, , imports(c, POOL_IMPORT, p->ptr_out)) \
    CALL(cuIpcOpenMemHandle, , imports(c, IPC_IMPORT, p->pdptr)) \
    CALL(cuIpcOpenMemHandle, _v2, imports(c, IPC_IMPORT, p->pdptr)) \
    CALL(cuModuleGetGlobal, _v2, finds_in_module(c, p->dptr, p->hmod, p->name)) \
    CALL(cuLibraryGetGlobal, , finds_in_library(c, p->dptr, p->library, p->name)) \
    CALL(cuLibraryGetManaged, , finds_managed(c, p->dptr, p->bytes)) \
    CALL(cuMemFree, _v2, frees(c, DEVICE, p->dptr)) \
    CALL(cuMemFreeHost, , frees(c, PINNED, (uintptr_t)p->p)) \
    CALL(cuMemHostUnregister, , frees(c, REGISTERED, (uintptr_t)p->p)) \
    BOTH(cuMemFreeAsync, , _ptsz, frees_on(c, p->dptr, p->hStream)) \
    CALL(cuIpcCloseMemHandle, , frees(c, IPC_IMPORT, p->dptr))

#define VIRTUAL_MEMORY(CALL, BOTH) \
    CALL(cuMemAddressReserve, , asks_about(c, 0, p->size)) \
    CALL(cuMemAddressFree, , needs(c, p->ptr, p->size)) \
    CALL(cuMemCreate, , creates_handle(c, p->handle, p->size)) \
    CALL(cuMulticastCreate, , obtains_handle(c, p->mcHandle)) \
    CALL(cuMemImportFromShareableHandle, , obtains_handle(c, p->handle)) \
    CALL(cuMemRetainAllocationHandle, , \
         asks_about(c, (uintptr_t)p->addr, 0), obtains_handle(c, p->handle)) \
    CALL(cuMemRelease, , releases_handle(c, p->handle)) \
    CALL(cuMemMap, , maps(c, p->ptr, p->size)) \
    CALL(cuMemUnmap, , unmaps(c, p->ptr, p->size))

#define RANGES(CALL, BOTH) \
    CALL(cuMemAdvise, , needs_range(c, p->devPtr, p->count)) \
    CALL(cuMemAdvise, _v2, needs_range(c, p->devPtr, p->count)) \
    BOTH(cuMemPrefetchAsync, , _ptsz, needs_range(c, p->devPtr, p->count)) \
    BOTH(cuMemPrefetchAsync, _v2, _v2_ptsz, needs_range(c, p->devPtr, p->count)) \
    BOTH(cuStreamAttachMemAsync, , _ptsz, needs_range(c, p->dptr, p->length)) \
    CALL(cuMemHostGetDevicePointer, _v2, asks_about(c, (uintptr_t)p->p, 0)) \
    CALL(cuIpcGetMemHandle, , asks_about(c, p->dptr, 0))

/* These only lend their names: CUPTI says which context goes. */
#define CONTEXTS(CALL, BOTH) \
    CALL(cuCtxDestroy, , (void)c) \
    CALL(cuCtxDestroy, _v2, (void)c) \
    CALL(cuDevicePrimaryCtxReset, , (void)c) \
    CALL(cuDevicePrimaryCtxReset, _v2, (void)c)

#define COPIES(CALL, BOTH) \
    BOTH(cuMemcpy, , _ptds, \
         copies(c, ANYWHERE(p->dst), ANYWHERE(p->src), p->ByteCount, 1, SYNCHRONOUS)) \
    BOTH(cuMemcpyAsync, , _ptsz, \
         copies(c, ANYWHERE(p->dst), ANYWHERE(p->src), p->ByteCount, 1, p->hStream)) \
    BOTH(cuMemcpyHtoD, _v2, _v2_ptds, \
         copies(c, ON_DEVICE(p->dstDevice), ON_HOST(p->srcHost), p->ByteCount, 1, SYNCHRONOUS)) \
    BOTH(cuMemcpyHtoDAsync, _v2, _v2_ptsz, \
         copies(c, ON_DEVICE(p->dstDevice), ON_HOST(p->srcHost), p->ByteCount, 1, p->hStream)) \
    BOTH(cuMemcpyDtoH, _v2, _v2_ptds, \
         copies(c, ON_HOST(p->dstHost), ON_DEVICE(p->srcDevice), p->ByteCount, 1, SYNCHRONOUS)) \
    BOTH(cuMemcpyDtoHAsync, _v2, _v2_ptsz, \
         copies(c, ON_HOST(p->dstHost), ON_DEVICE(p->srcDevice), p->ByteCount, 1, p->hStream)) \
    BOTH(cuMemcpyDtoD, _v2, _v2_ptds, \
         copies(c, ON_DEVICE(p->dstDevice), ON_DEVICE(p->srcDevice), p->ByteCount, 1, \
                SYNCHRONOUS)) \
    BOTH(cuMemcpyDtoDAsync, _v2, _v2_ptsz, \
         copies(c, ON_DEVICE(p->dstDevice), ON_DEVICE(p->srcDevice), p->ByteCount, 1, p->hStream)) \
    BOTH(cuMemcpyPeer, , _ptds, \
         copies(c, ON_DEVICE(p->dstDevice), ON_DEVICE(p->srcDevice), p->ByteCount, 1, \
                SYNCHRONOUS)) \
    BOTH(cuMemcpyPeerAsync, , _ptsz, \
         copies(c, ON_DEVICE(p->dstDevice), ON_DEVICE(p->srcDevice), p->ByteCount, 1, p->hStream)) \
    BOTH(cuMemcpyHtoA, _v2, _v2_ptds, \
         copies(c, ARRAY, ON_HOST(p->srcHost), p->ByteCount, 1, SYNCHRONOUS)) \
    BOTH(cuMemcpyHtoAAsync, _v2, _v2_ptsz, \
         copies(c, ARRAY, ON_HOST(p->srcHost), p->ByteCount, 1, p->hStream)) \
    BOTH(cuMemcpyAtoH, _v2, _v2_ptds, \
         copies(c, ON_HOST(p->dstHost), ARRAY, p->ByteCount, 1, SYNCHRONOUS)) \
    BOTH(cuMemcpyAtoHAsync, _v2, _v2_ptsz, \
         copies(c, ON_HOST(p->dstHost), ARRAY, p->ByteCount, 1, p->hStream)) \
    BOTH(cuMemcpyDtoA, _v2, _v2_ptds, \
         copies(c, ARRAY, ON_DEVICE(p->srcDevice), p->ByteCount, 1, SYNCHRONOUS)) \
    BOTH(cuMemcpyAtoD, _v2, _v2_ptds, \
         copies(c, ON_DEVICE(p->dstDevice), ARRAY, p->ByteCount, 1, SYNCHRONOUS)) \
    BOTH(cuMemcpy2D, _v2, _v2_ptds, copies_2d(c, p->pCopy, SYNCHRONOUS)) \
    BOTH(cuMemcpy2DAsync, _v2, _v2_ptsz, copies_2d(c, p->pCopy, p->hStream)) \
    BOTH(cuMemcpy2DUnaligned, _v2, _v2_ptds, copies_2d(c, p->pCopy, SYNCHRONOUS)) \
    BOTH(cuMemcpy3D, _v2, _v2_ptds, copies_3d(c, p->pCopy, SYNCHRONOUS)) \
    BOTH(cuMemcpy3DAsync, _v2, _v2_ptsz, copies_3d(c, p->pCopy, p->hStream)) \
    BOTH(cuMemcpy3DPeer, , _ptds, copies_3d_peer(c, p->pCopy, SYNCHRONOUS)) \
    BOTH(cuMemcpy3DPeerAsync, , _ptsz, copies_3d_peer(c, p->pCopy, p->hStream))

#define MEMSETS(CALL, BOTH) \
    BOTH(cuMemsetD8, _v2, _v2_ptds, FILLS(1, SYNCHRONOUS)) \
    BOTH(cuMemsetD8Async, , _ptsz, FILLS(1, p->hStream)) \
    BOTH(cuMemsetD16, _v2, _v2_ptds, FILLS(2, SYNCHRONOUS)) \
    BOTH(cuMemsetD16Async, , _ptsz, FILLS(2, p->hStream)) \
    BOTH(cuMemsetD32, _v2, _v2_ptds, FILLS(4, SYNCHRONOUS)) \
    BOTH(cuMemsetD32Async, , _ptsz, FILLS(4, p->hStream)) \
    BOTH(cuMemsetD2D8, _v2, _v2_ptds, FILLS_ROWS(1, SYNCHRONOUS)) \
    BOTH(cuMemsetD2D8Async, , _ptsz, FILLS_ROWS(1, p->hStream)) \
    BOTH(cuMemsetD2D16, _v2, _v2_ptds, FILLS_ROWS(2, SYNCHRONOUS)) \
    BOTH(cuMemsetD2D16Async, , _ptsz, FILLS_ROWS(2, p->hStream)) \
    BOTH(cuMemsetD2D32, _v2, _v2_ptds, FILLS_ROWS(4, SYNCHRONOUS)) \
    BOTH(cuMemsetD2D32Async, , _ptsz, FILLS_ROWS(4, p->hStream))

#define LAUNCHES(CALL, BOTH) \
    BOTH(cuLaunchKernel, , _ptsz, launches(c, p->f, p->kernelParams, p->extra, p->hStream)) \
    BOTH(cuLaunchKernelEx, , _ptsz, \
         if (p->config) launches_with(c, p->config, p->f, p->kernelParams, p->extra)) \
    BOTH(cuLaunchCooperativeKernel, , _ptsz, launches(c, p->f, p->kernelParams, NULL, p->hStream)) \
    CALL(cuModuleUnload, , forget_code()) \
    CALL(cuLibraryUnload, , forget_code())

#define GRAPHS(CALL, BOTH) \
    CALL(cuGraphAddMemAllocNode, , \
         if (p->nodeParams) \
             adds_block(c, p->nodeParams->dptr, p->nodeParams->bytesize, \
                        &p->nodeParams->poolProps)) \
    CALL(cuGraphAddNode, , adds_node(c, p->nodeParams)) \
    CALL(cuGraphAddNode, _v2, adds_node(c, p->nodeParams)) \
    CALL(cuGraphInstantiate, , instantiates(c, p->phGraphExec, p->hGraph)) \
    CALL(cuGraphInstantiate, _v2, instantiates(c, p->phGraphExec, p->hGraph)) \
    CALL(cuGraphInstantiateWithFlags, , instantiates(c, p->phGraphExec, p->hGraph)) \
    BOTH(cuGraphInstantiateWithParams, , _ptsz, instantiates(c, p->phGraphExec, p->hGraph)) \
    CALL(cuGraphExecUpdate, , updates_from(c, p->hGraphExec, p->hGraph)) \
    CALL(cuGraphExecUpdate, _v2, updates_from(c, p->hGraphExec, p->hGraph)) \
    CALL(cuGraphExecChildGraphNodeSetParams, , updates_from(c, p->hGraphExec, p->childGraph)) \
    CALL(cuGraphExecEventRecordNodeSetEvent, , updates_event(c, p->hGraphExec, p->event, true)) \
    CALL(cuGraphExecEventWaitNodeSetEvent, , updates_event(c, p->hGraphExec, p->event, false)) \
    CALL(cuGraphExecNodeSetParams, , updates_node(c, p->hGraphExec, p->nodeParams)) \
    BOTH(cuGraphLaunch, , _ptsz, launches_graph(c, p->hGraph, p->hStream)) \
    CALL(cuGraphDestroy, , destroys_graph(c, p->hGraph)) \
    CALL(cuGraphExecDestroy, , destroys_executable(c, p->hGraphExec))

/* A host function may tell the program, unseen, that its stream has got that far. */
#define ORDER(CALL, BOTH) \
    CALL(cuStreamCreate, , creates_stream(c, p->phStream, p->Flags)) \
    CALL(cuStreamCreateWithPriority, , creates_stream(c, p->phStream, p->flags)) \
    CALL(cuStreamDestroy, _v2, destroys_stream(c, p->hStream)) \
    BOTH(cuStreamBeginCapture, , _ptsz, begins_capture()) \
    BOTH(cuStreamBeginCapture, _v2, _v2_ptsz, begins_capture()) \
    BOTH(cuStreamBeginCaptureToGraph, , _ptsz, begins_capture()) \
    BOTH(cuEventRecord, , _ptsz, records_event(c, p->hEvent, p->hStream)) \
    BOTH(cuEventRecordWithFlags, , _ptsz, records_event(c, p->hEvent, p->hStream)) \
    BOTH(cuStreamWaitEvent, , _ptsz, awaits_event(c, p->hStream, p->hEvent)) \
    CALL(cuEventDestroy, _v2, destroys_event(c, p->hEvent)) \
    CALL(cuEventSynchronize, , finishes_event(c, p->hEvent)) \
    CALL(cuEventQuery, , finishes_event(c, p->hEvent)) \
    CALL(cuEventElapsedTime, , finishes_event(c, p->hStart), finishes_event(c, p->hEnd)) \
    BOTH(cuStreamSynchronize, , _ptsz, finishes_stream(c, p->hStream)) \
    BOTH(cuStreamQuery, , _ptsz, finishes_stream(c, p->hStream)) \
    BOTH(cuLaunchHostFunc, , _ptsz, lets_off_stream(c, p->hStream)) \
    BOTH(cuStreamAddCallback, , _ptsz, lets_off_stream(c, p->hStream)) \
    CALL(cuCtxSynchronize, , finishes_all(c))

/* Order that goes by values in memory, or by semaphores, cannot be followed. So the work that may
 * be at its other end is let off. */
#define SIGNALS(CALL, BOTH) \
    BOTH(cuStreamWriteValue32, , _ptsz, lets_off_stream(c, p->stream)) \
    BOTH(cuStreamWriteValue32, _v2, _v2_ptsz, lets_off_stream(c, p->stream)) \
    BOTH(cuStreamWriteValue64, , _ptsz, lets_off_stream(c, p->stream)) \
    BOTH(cuStreamWriteValue64, _v2, _v2_ptsz, lets_off_stream(c, p->stream)) \
    BOTH(cuSignalExternalSemaphoresAsync, , _ptsz, lets_off_stream(c, p->stream)) \
    BOTH(cuWaitExternalSemaphoresAsync, , _ptsz, lets_off_all(c)) \
    BOTH(cuStreamWaitValue32, , _ptsz, lets_off_all(c)) \
    BOTH(cuStreamWaitValue32, _v2, _v2_ptsz, lets_off_all(c)) \
    BOTH(cuStreamWaitValue64, , _ptsz, lets_off_all(c)) \
    BOTH(cuStreamWaitValue64, _v2, _v2_ptsz, lets_off_all(c)) \
    BOTH(cuStreamBatchMemOp, , _ptsz, lets_off_all(c)) \
    BOTH(cuStreamBatchMemOp, _v2, _v2_ptsz, lets_off_all(c))

/* So is the work at the other end of an event that orders a whole context. */
#if CUDA_VERSION >= 13000
#define SINCE_13(CALL, BOTH) \
    CALL(cuCtxSynchronize, _v2, finishes_all(c)) \
    CALL(cuEventElapsedTime, _v2, finishes_event(c, p->hStart), finishes_event(c, p->hEnd)) \
    CALL(cuCtxRecordEvent, , lets_off_all(c)) \
    CALL(cuCtxWaitEvent, , finishes_event(c, p->hEvent)) \
    CALL(cuGreenCtxRecordEvent, , lets_off_all(c)) \
    CALL(cuGreenCtxWaitEvent, , finishes_event(c, p->hEvent)) \
    CALL(cuGreenCtxStreamCreate, , creates_stream(c, p->phStream, p->flags)) \
    BOTH(cuMemcpyBatchAsync, , _ptsz, COPIES_EACH) \
    BOTH(cuMemcpyBatchAsync, _v2, _v2_ptsz, COPIES_EACH) \
    BOTH(cuMemcpy3DBatchAsync, , _ptsz, copies_each_box(c, p->opList, p->numOps, p->hStream)) \
    BOTH(cuMemcpy3DBatchAsync, _v2, _v2_ptsz, copies_each_box(c, p->opList, p->numOps, p->hStream))
#else
#define SINCE_13(CALL, BOTH)
#endif

#define CALLS(CALL, BOTH) \
    MEMORY(CALL, BOTH) \
    VIRTUAL_MEMORY(CALL, BOTH) \
    RANGES(CALL, BOTH) \
    CONTEXTS(CALL, BOTH) \
    COPIES(CALL, BOTH) \
    MEMSETS(CALL, BOTH) \
    LAUNCHES(CALL, BOTH) \
    GRAPHS(CALL, BOTH) \
    ORDER(CALL, BOTH) \
    SIGNALS(CALL, BOTH) \
    SINCE_13(CALL, BOTH)
/* clang-format on */

CALLS(DEFINE_ACTION, DEFINE_SHARED_ACTION)

#define CALLBACK_ID(name) CUPTI_DRIVER_TRACE_CBID##name
const known_call driver_calls[CUPTI_DRIVER_TRACE_CBID_SIZE] = {CALLS(ENTRY, BOTH_ENTRIES)};
