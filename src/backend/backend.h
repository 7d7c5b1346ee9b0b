/* The table of calls that each kind of device fills in. A call that fails has set this thread's
 * error. Any thread may make any call, unless the driver has `one_thread`. */
#ifndef FY_BACKEND_H
#define FY_BACKEND_H

#include <ferry.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct fy_backend fy_backend;

/* One open device. Each back end's own state begins with this. */
typedef struct fy_driver {
    const fy_backend *backend;
    char name[16]; /* "cuda:0" */
    char model[128];
    int index;
    bool attached;     /* on the caller's stream, and must wait for nothing else */
    bool one_queue;    /* all kernels and copies run in one order, so freed memory can be reused at
                          once */
    bool one_thread;   /* only one thread at a time may enter it, so helpers must not */
    bool revocable;    /* its addresses are the driver's, which takes them back in a reset */
    bool offset_links; /* a link counts from the start of its mirror's block */
    bool host_addressable;  /* the host may read and write a device segment through its `address` */
    size_t block_align;     /* of blocks on the device, if 256 will not do; a power of two */
    size_t largest_segment; /* 0 if only the amount of memory limits it */
    atomic_bool revoked;    /* it is lost, so its addresses may be another's by now */
    const void *context;    /* where devices on one card may be strangers to each other's memory */
} fy_driver;

/* How many open drivers are revoked. */
extern _Atomic size_t fy_revoked_drivers;

/* Whether a driver's calls may be given the other's pinned memory. */
static inline bool fy_share_context(const fy_driver *a, const fy_driver *b)
{
    return a->backend == b->backend && a->context == b->context;
}

/* The same for device memory. */
static inline bool fy_share_memory(const fy_driver *a, const fy_driver *b)
{
    return fy_share_context(a, b) && a->index == b->index && a->offset_links == b->offset_links;
}

typedef enum fy_segment_kind { FY_SEGMENT_DEVICE, FY_SEGMENT_PINNED } fy_segment_kind;

/* One allocation from the driver. */
typedef struct fy_segment {
    fy_segment_kind kind;
    bool for_staging; /* so no kernel will use it */
    size_t size;
    char *address;   /* unique on the host, which may touch it only if it is pinned */
    uint64_t native; /* its address in kernels, or 0 if it has none */
    void *handle;    /* the back end's own */
} fy_segment;

/* Memory that the program had from a driver. */
typedef struct fy_foreign {
    ferry_memory_kind kind;
    int index;  /* of its device, or -1 */
    char *base; /* NULL if the driver does not say */
    size_t size;
} fy_foreign;

/* A place in a device segment. */
typedef struct fy_location {
    const fy_segment *segment;
    size_t offset; /* a multiple of 256 */
} fy_location;

/* One aligned 8-byte word in which an image differs from its twin, an earlier copy of it. */
typedef struct fy_change {
    uint64_t offset; /* from the image's start */
    uint64_t was;    /* in the twin */
    uint64_t now;    /* in the image */
} fy_change;

/* A list of changes is a uint64_t count, and from this offset on the records. */
#define FY_CHANGES_HEADER 256

/* The records of each aligned group of so many bytes of the image are adjacent, and ascend. The
 * groups come in any order, so each takes one atomic add. */
#define FY_CHANGES_GROUP 4096

/* A point in the device's queue that can be waited for. */
typedef struct fy_fence fy_fence;

struct fy_backend {
    const char *kind;       /* "cuda" */
    size_t worth_staging;   /* smaller copies of pageable memory are left to the driver */
    size_t worth_streaming; /* larger uploads bypass the cache, since a link reads memory faster */

    ferry_status (*open)(int index, fy_driver **driver);
    void (*close)(fy_driver *driver);

    /* Returns how many devices there are, 0 with no driver, and fills in up to `capacity`. */
    size_t (*list)(ferry_device_entry *entries, size_t capacity);

    /* False if the driver does not know the address, or the program has not loaded it. Needs no
     * open device. NULL where there is no driver to ask. */
    bool (*locate)(const void *address, fy_foreign *found);

    /* Fails as `enter` would. Each allocation and free asks, so it must cost nanoseconds; it need
     * not notice a kernel's fault, nor any capture on a device that is not attached. */
    ferry_status (*check)(fy_driver *driver);

    /* Each thread brackets the calls below with these. `enter` fails if the device is lost or its
     * stream is captured; `leave` follows only a success, and restores the caller's state.
     * Brackets nest. A lost device's pinned memory is gone, so touch it only inside one. */
    ferry_status (*enter)(fy_driver *driver);
    void (*leave)(fy_driver *driver);

    /* The caller sets the segment's kind and size. It starts on at least 128 bytes; pools align it
     * further. */
    ferry_status (*allocate)(fy_driver *driver, fy_segment *segment);

    /* How much the driver says is free, or 0. NULL if it never says. */
    uint64_t (*free_bytes)(fy_driver *driver);

    /* Alone among these, `free` and `fence_destroy` need no bracket, and are safe on a lost
     * device, where they free only host records. `free` may wait for all of the device's work. */
    void (*free)(fy_driver *driver, const fy_segment *segment);

    /* These two need no bracket either, and are NULL where kernels take plain addresses. `share`
     * lets kernels reach a segment through stored pointers, and is false if they cannot. `forget`
     * frees what was made to give a block to a kernel. */
    bool (*share)(const fy_segment *segment);
    void (*forget)(const fy_segment *segment, size_t offset, size_t size);

    /* Orders what is queued next behind the program's earlier work: an opened device waits for all
     * of it, and an attached one for its stream. Call it on the program's thread, not a helper. */
    ferry_status (*order)(fy_driver *driver);

    /* These four are queued, and run in order. `host` need not be pinned, and must stay as it is
     * until they have run. `copy` is between drivers that share memory, and the two ranges do not
     * overlap. */
    ferry_status (*upload)(fy_driver *driver, const fy_segment *to, size_t offset, const void *host,
                           size_t size);
    ferry_status (*download)(fy_driver *driver, const fy_segment *from, size_t offset, void *host,
                             size_t size);
    ferry_status (*copy)(fy_driver *driver, const fy_segment *to, size_t to_offset,
                         const fy_segment *from, size_t from_offset, size_t size);
    ferry_status (*fill)(fy_driver *driver, const fy_segment *to, size_t offset,
                         unsigned char value, size_t size);

    /* These two are queued as well. The first compares `size` bytes, a multiple of 256, and changes
     * neither copy. The count that it leaves at `list` is of all words that differ; if that exceeds
     * `capacity`, the records are unspecified. The second stores each record's `now` in the twin.
     */
    ferry_status (*find_changes)(fy_driver *driver, fy_location image, fy_location twin,
                                 size_t size, fy_location list, size_t capacity);
    ferry_status (*accept_changes)(fy_driver *driver, fy_location twin, fy_location list,
                                   size_t count);

    /* Waits for all that is queued. Even after a failure, nothing is left to run. */
    ferry_status (*finish)(fy_driver *driver);

    /* `fence_record` makes the fence if it is NULL, and moves it to the end of the queue. */
    ferry_status (*fence_record)(fy_driver *driver, fy_fence **fence);
    ferry_status (*fence_wait)(fy_driver *driver, fy_fence *fence);

    /* NULL unless the program can hold the queue up until after our call has returned. Where it
     * can, an allocation uses this in place of a wait: it gives up after some milliseconds. `free`
     * gives up too, and leaves the rest of its work to a later call, at the latest `finish`. */
    ferry_status (*fence_poll)(fy_driver *driver, fy_fence *fence, bool *passed);

    void (*fence_destroy)(fy_driver *driver, fy_fence *fence);
};

/* Waits for the program's earlier work and for all that is queued. Needs no bracket. */
ferry_status fy_driver_wait(fy_driver *driver);

/* The failure of a back end that has no room for `segment`. */
ferry_status fy_fail_segment(const fy_driver *driver, const fy_segment *segment);

#endif
