/* All that an adapter tells the rule engine, which knows no driver.
 *
 * Any thread may call these. Those named check_ come before the driver's call runs, and report what
 * is wrong with it. Those named note_ come after it has succeeded. `call` is its name, a literal.
 */
#ifndef CHECK_EVENTS_H
#define CHECK_EVENTS_H

#include "exported.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* ---- Calls ----------------------------------------------------------------------------------- */

/* An adapter is in place, or says why it could not be. */
void note_attached(const char *api);
void note_not_attached(const char *api, const char *why);

/* The program made a call to a GPU's interface, of any kind. */
void note_gpu_call(void);

/* Brackets each of the program's calls, so that the driver's own work is not taken for the
 * program's. False if this call is within another: then tell the engine nothing, but still leave.
 */
bool enter_driver(void);
void leave_driver(void);

/* A call that has failed, in the adapter's words. */
typedef struct refusal {
    const char *call;
    int code;
    const char *kind; /* NULL for "call-failed" */
    const char *cause, *cure;
    bool may_be_expected; /* a correct program may try the call, and go on without it */
    uintptr_t address;    /* what it was given, or 0 */
    size_t size;
} refusal;

/* Does nothing if an error has been found in this call already. */
void note_refusal(const refusal *failed);

/* Where the checker cannot know, it is silent, and counts these for the summary. */
typedef enum blind_spot {
    UNCHECKED_BOUNDS,
    UNCHECKED_FREED_POINTER,
    UNCHECKED_GRAPH,
    UNCHECKED_MAPPING,
    UNCHECKED_OBJECT,
    UNCHECKED_ORDER,
    BLIND_SPOTS
} blind_spot;

void note_unchecked(blind_spot what);

/* ---- Memory ---------------------------------------------------------------------------------- */

/* An address, if `object` is 0. Otherwise an offset into a memory object, which has no address. */
typedef struct place {
    uintptr_t object, at;
} place;

typedef enum memory_kind {
    MEMORY_DEVICE, /* the host may not touch it */
    MEMORY_PINNED, /* pinned, or registered */
    MEMORY_SHARED  /* managed, or SVM: both may */
} memory_kind;

/* Which calls free a block. Compared by address, so an adapter has one of each. */
typedef struct family {
    const char *freed_by; /* "cudaFreeHost" */
} family;

/* A stream or queue, an event, or a context: any number that is unique among its kind. */
typedef uint64_t queue_id, marker_id, context_id;

typedef struct allocation {
    const char *call;
    const char *noun; /* "an event"; NULL for plain memory */
    place start;
    size_t size;
    memory_kind kind;
    const family *family;
    context_id context;
    bool is_users_memory; /* registered, not allocated: it is the host's again once freed */
    bool never_leaks;     /* a module's variable, an imported range, and the like */
    place parent;         /* of a sub-buffer, which keeps its parent alive */
    uintptr_t host_store; /* host memory or SVM that an object lives in, or 0 */
    bool is_virtual; /* mapped into reserved addresses, where a copy may run on into the next */
    bool is_global;  /* kernels reach it through no argument */
    size_t row_size, pitch; /* of a pitched block */
} allocation;

void note_allocation(const allocation *made);

/* Objects are counted: each retain needs one more free. */
void check_retain(const char *call, uintptr_t object);

/* A call that needs the block or object to be alive, and no more. */
void check_use(const char *call, place start);

typedef enum free_order {
    FREE_AFTER_ALL, /* the driver waits for the device, or defers the free itself */
    FREE_ON_QUEUE,  /* ordered on `queue` alone */
    FREE_AT_ONCE    /* nothing is waited for */
} free_order;

/* Also records the free, if it is a right one, since another thread may be given the address as
 * soon as the driver has it. Returns whether it recorded one. */
bool check_free(const char *call, place start, const family *by, free_order order, queue_id queue);

/* The driver has refused a free that was recorded, so the block at this address still lives. */
void note_free_refused(uintptr_t start);

/* This family's block at this address may be gone or may not, so nothing more is said of it. */
void note_forgotten(uintptr_t start, const family *of);

/* What a pool has taken back may now be given out by anybody. */
void note_pool_destroyed(void);

/* All of the context's memory is gone, as in cudaDeviceReset. What was live has not leaked. */
void note_context_destroyed(const char *call, context_id context);

/* A mapping of an object or of SVM, at `host`. */
void note_mapped(const char *call, place start, size_t size, uintptr_t host, bool for_writing,
                 queue_id queue);
void check_unmap(const char *call, place start, uintptr_t host, queue_id queue);

/* The driver's word on an address that the engine has no record of. An adapter whose driver can
 * have such memory sets this. It is asked only on the way to a finding, and with no lock held. */
void set_driver_knows(bool (*knows)(uintptr_t address, memory_kind *kind));

/* ---- Work ------------------------------------------------------------------------------------ */

typedef enum side { SIDE_ANY, SIDE_HOST, SIDE_DEVICE } side;

/* `depth` slices of `height` rows. A plain range has 0 for both. */
typedef struct region {
    place start;
    side claimed; /* by the call's name or direction */
    size_t width, height, depth;
    size_t row_pitch, slice_pitch;
} region;

/* For a call that needs the region to be alive and large enough, but puts no work on a queue.
 * `role` is what it is to the call: "the source". False if there was a finding. */
bool check_region(const char *call, const char *role, const region *wanted);

/* A new block starts as a copy of these bytes, which check_region has passed. */
void note_contents(const char *call, place start, uintptr_t source, size_t size);

/* A copy or a fill. A side is NULL if it is opaque, as an image is, and a fill has no `from`. */
typedef struct transfer {
    const char *call;
    const region *to, *from;
    queue_id queue;
    bool blocks;           /* it is complete on return */
    bool unless_on_device; /* but not if it touches only device memory, as in CUDA */
    bool stages_pageable;  /* pageable memory is done with on return, as in CUDA */
    bool stages_source;    /* the source is, whatever memory it is in */
} transfer;

void check_transfer(const transfer *wanted);

typedef enum argument_kind {
    ARGUMENT_BYTES,   /* by value; any aligned word of it may be a pointer */
    ARGUMENT_OBJECT,  /* `bytes` holds a memory object */
    ARGUMENT_POINTERS /* `bytes` holds pointers, and nothing else */
} argument_kind;

typedef struct argument {
    argument_kind kind;
    const void *bytes;
    size_t size;
} argument;

typedef struct launch {
    const char *call, *kernel;
    queue_id queue;
    const argument *arguments;
    size_t argument_count;
    bool reaches_pageable; /* this device can follow a host pointer */
    bool faults_are_seen;  /* note_fault will come if the kernel follows one that it cannot */
    bool is_captured;      /* it runs whenever its graph does */

    /* False if the kernel's code shows that it follows no pointer stored in this argument, or in
     * its memory. It may be NULL. It is asked only on the way to a finding, with no lock held. */
    bool (*may_follow)(const struct launch *wanted, size_t index);
    void *details; /* for may_follow */
} launch;

void check_launch(const launch *wanted);

/* A kernel has faulted, so a doubtful pointer in its reach was probably followed. */
void note_fault(const char *call, const char *error);

/* For what only an adapter can see, such as an argument of the wrong size. */
__attribute__((format(printf, 3, 4))) void report_error(const char *kind, const char *cure,
                                                        const char *format, ...);

/* ---- Order ----------------------------------------------------------------------------------- */

/* The marker stands behind all that is on the queue so far. */
void note_marker(marker_id marker, queue_id queue);
void note_marker_destroyed(marker_id marker);

/* What goes on the queue from now on runs behind the marker, or behind all that is on `other`. */
void note_queue_awaits_marker(queue_id queue, marker_id marker);
void note_queue_awaits_queue(queue_id queue, queue_id other);

/* A gate is a marker that the program itself completes, such as a user event. Work behind a closed
 * gate starts only after things that the program has yet to do. */
void note_gate(marker_id marker);
void note_gate_opened(marker_id marker);

/* From now on there may be commands that no adapter sees, which can wait for any work. So each wait
 * of the host's counts for all. If they can block, the host may even have waited unseen. */
void note_unseen_commands(bool can_block);

/* The host has waited, or has been told that the work is done. */
void note_marker_done(marker_id marker);
void note_queue_done(queue_id queue);
void note_all_done(void);

#endif
