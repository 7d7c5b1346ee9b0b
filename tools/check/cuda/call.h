/* One CUDA call in progress, and what the tables of calls may say that it does.
 *
 * A call's action runs twice, before the call and after it. Each verb here picks its own moment.
 */
#ifndef CHECK_CUDA_CALL_H
#define CHECK_CUDA_CALL_H

#include "check/events.h"

#include <cupti.h>

typedef enum phase { CALL_STARTING, CALL_SUCCEEDED, CALL_FAILED } phase;

typedef struct call {
    const char *name; /* as the program wrote it, so that of the outermost call */
    const CUpti_CallbackData *data;
    struct call *outer;
    phase phase;
    int result;
    bool per_thread; /* stream 0 is the thread's own, not the legacy stream */
    bool is_heard;
    bool left_to_driver;
    bool reached_copy;
    bool waits_for_device;
    bool has_freed;  /* as far as the engine knows */
    uintptr_t owner; /* of what it frees */

    /* For the finding, if it fails. */
    bool must_succeed; /* no correct program has its values refused */
    uintptr_t address;
    size_t size;
} call;

/* ---- dispatch.c ------------------------------------------------------------------------------ */

void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const void *data);
bool wants_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id);

/* Writes each callback to stderr, to show what a CUDA release does within its calls. */
void trace_callbacks(void);

/* For a runtime call whose arguments only cudart can read: the driver calls that it makes are
 * heard instead, under its name. */
void leave_to_driver(call *c);

/* ---- failures.c ------------------------------------------------------------------------------ */

/* The call acts on this memory or size. One of them may be 0. */
void needs(call *c, uintptr_t address, size_t size);

/* The same, for a range that the driver rounds to pages: only if it refuses does the engine look.
 */
void needs_range(call *c, uintptr_t address, size_t size);

/* The call asks about this memory, so a failure may be just the answer. */
void asks_about(call *c, uintptr_t address, size_t size);

/* For a call that has failed, and is within no other. */
void judge_failure(const call *c);

/* ---- memory.c -------------------------------------------------------------------------------- */

typedef enum allocator {
    DEVICE,
    MANAGED,
    PINNED,
    REGISTERED,
    POOL,
    POOL_IMPORT,
    IPC_IMPORT,
    GRAPH,
    VARIABLE
} allocator;

/* `out` is where the call stores the address. */
void allocates(call *c, allocator from, const void *out, size_t size);
void allocates_rows(call *c, const void *out, const size_t *pitch, size_t width, size_t rows);
void allocates_pitched(call *c, const struct cudaPitchedPtr *out, struct cudaExtent extent);
void allocates_on(call *c, const void *out, size_t size, CUstream stream);
void allocates_from_pool(call *c, const void *out, size_t size, CUstream stream);
void destroys_pool(call *c);
void imports(call *c, allocator from, const void *out);
void finds_in_module(call *c, const CUdeviceptr *out, CUmodule module, const char *name);
void finds_in_library(call *c, const CUdeviceptr *out, CUlibrary library, const char *name);
void finds_managed(call *c, const CUdeviceptr *out, const size_t *size);
void forget_variables(void);
void registers(call *c, const void *start, size_t size);
void frees(call *c, allocator from, uintptr_t start);
void frees_on(call *c, uintptr_t start, CUstream stream);

/* A graph's block is known while a graph, or an executable one, holds it. */
void graph_allocates(call *c, uintptr_t start, size_t size, bool is_on_device);
void hold_graph_block(uintptr_t start);
void drop_graph_block(uintptr_t start);
bool has_graph_blocks(void);

/* ---- virtual.c ------------------------------------------------------------------------------- */

void maps(call *c, uintptr_t start, size_t size);
void unmaps(call *c, uintptr_t start, size_t size);
void creates_handle(call *c, const CUmemGenericAllocationHandle *out, size_t size);
void obtains_handle(call *c, const CUmemGenericAllocationHandle *out);
void releases_handle(call *c, CUmemGenericAllocationHandle handle);

/* ---- graphs.c -------------------------------------------------------------------------------- */

void instantiates(call *c, const CUgraphExec *out, CUgraph graph);
void updates_from(call *c, CUgraphExec executable, CUgraph graph);
void updates_event(call *c, CUgraphExec executable, CUevent event, bool records);
void updates_node(call *c, CUgraphExec executable, const CUgraphNodeParams *node);
void adds_block(call *c, CUdeviceptr start, size_t size, const CUmemPoolProps *where);
void adds_node(call *c, const CUgraphNodeParams *node);
void launches_graph(call *c, CUgraphExec executable, CUstream stream);
void destroys_graph(call *c, CUgraph graph);
void destroys_executable(call *c, CUgraphExec executable);

/* ---- copies.c -------------------------------------------------------------------------------- */

/* In place of a stream, for the calls that take none. */
#define SYNCHRONOUS ((CUstream)UINTPTR_MAX)

/* One end of a copy. An opaque one is a CUDA array. */
typedef struct end {
    uintptr_t address;
    side claimed;
    size_t row_pitch, slice_pitch;
    bool is_opaque;
    enum { STAGED_IF_PAGEABLE, STAGED_ALWAYS, STAGED_NEVER } staging; /* of a source */
} end;

side destination_of(enum cudaMemcpyKind kind);
side source_of(enum cudaMemcpyKind kind);

void copies(call *c, end to, end from, size_t width, size_t height, CUstream stream);
void copies_2d(call *c, const CUDA_MEMCPY2D *copy, CUstream stream);
void copies_3d(call *c, const CUDA_MEMCPY3D *copy, CUstream stream);
void copies_3d_peer(call *c, const CUDA_MEMCPY3D_PEER *copy, CUstream stream);
void copies_pitched(call *c, const struct cudaMemcpy3DParms *copy, CUstream stream);
#if CUDA_VERSION >= 13000
typedef struct batch {
    const CUdeviceptr *to, *from;
    const size_t *sizes;
    size_t count;
    const CUmemcpyAttributes *attributes;
    const size_t *firsts; /* the first copy that each of those applies to */
    size_t attribute_count;
} batch;

void copies_each(call *c, batch all, CUstream stream);
void copies_each_box(call *c, const CUDA_MEMCPY3D_BATCH_OP *boxes, size_t count, CUstream stream);
#endif
void copies_symbol(call *c, size_t size, size_t offset);
void fills(call *c, end to, size_t width, size_t height, CUstream stream);
void fills_pitched(call *c, struct cudaPitchedPtr to, struct cudaExtent size, CUstream stream);

/* ---- launches.c ------------------------------------------------------------------------------ */

void launches(call *c, CUfunction function, void **parameters, void **extra, CUstream stream);

void launches_with(call *c, const CUlaunchConfig *how, CUfunction function, void **parameters,
                   void **extra);

/* Code is being unloaded. Its handles may come back as other kernels', and its variables' addresses
 * as other memory. */
void forget_code(void);

/* ---- streams.c ------------------------------------------------------------------------------- */

/* What is put here never runs. */
enum { CAPTURED_QUEUE = 2 };

/* The queue for work that this call puts on the stream, after telling the engine what that work
 * implicitly waits for. */
queue_id queue_for(const call *c, CUstream stream);

/* The same, once the call has succeeded and unless it was only captured. Otherwise 0. */
queue_id queue_used(const call *c, CUstream stream);

void creates_stream(call *c, const CUstream *out, unsigned flags);
void destroys_stream(call *c, CUstream stream);
void begins_capture(void);
void records_event(call *c, CUevent event, CUstream stream);
void awaits_event(call *c, CUstream stream, CUevent event);
void destroys_event(call *c, CUevent event);
void finishes_event(call *c, CUevent event);
void finishes_stream(call *c, CUstream stream);
void finishes_all(call *c);

/* The program may learn, by a means that cannot be followed, that this work is done. */
void lets_off_stream(call *c, CUstream stream);
void lets_off_all(call *c);

#endif
