/* ferry: moves pointer-linked C structures between a host and a device.
 *
 * Calls that make something return it, or NULL. The others return a ferry_status. Any thread may
 * call; one mirror is used by one thread at a time. Every transfer is complete on return. */
#ifndef FERRY_H
#define FERRY_H

#include "ferry_internal.h"

#define FERRY_VERSION "0.2.0"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors ---------------------------------------------------------------------------------- */

#define FERRY_STATUS_LIST(X)                                                                       \
    X(FERRY_OK)                                                                                    \
    X(FERRY_ERROR_ARGUMENT)          /* a call was given something that it cannot use */           \
    X(FERRY_ERROR_DESCRIPTION)       /* a FERRY_TYPE does not fit the data */                      \
    X(FERRY_ERROR_AUDIT)             /* FERRY_AUDIT=1 found a bad pointer or a broken promise */   \
    X(FERRY_ERROR_LINKS_CHANGED)     /* the host was relinked since the last send, push or pull */ \
    X(FERRY_ERROR_STRAY_LINK)        /* a link leads out of the mirror or to scratch */            \
    X(FERRY_ERROR_NEEDS_PUSH)        /* the last push failed */                                    \
    X(FERRY_ERROR_HOST_MEMORY)       /* host or pinned memory ran out */                           \
    X(FERRY_ERROR_DEVICE_MEMORY)     /* device memory ran out */                                   \
    X(FERRY_ERROR_NO_DRIVER)         /* the driver is missing or too old */                        \
    X(FERRY_ERROR_NO_DEVICE)         /* the driver has no such device */                           \
    X(FERRY_ERROR_CAPTURING)         /* a stream is being captured into a graph */                 \
    X(FERRY_ERROR_DEVICE_LOST)       /* the device was reset, or a kernel faulted */               \
    X(FERRY_ERROR_DRIVER)            /* the driver failed in another way */                        \
    X(FERRY_ERROR_LEAK)              /* a device was closed with memory still live */              \
    X(FERRY_ERROR_HOST_CHANGED)      /* a pull would overwrite what the host has changed */        \
    X(FERRY_ERROR_CONTAINER_CHANGED) /* a kernel resized or moved a C++ container */

#define FERRY_ENUMERATOR_(name) name,
typedef enum ferry_status { FERRY_STATUS_LIST(FERRY_ENUMERATOR_) } ferry_status;

/* This thread's last failure, as a code and a sentence. A success does not clear them. The
 * sentence is ferry's, and lasts until this thread's next failure. */
FERRY_API ferry_status ferry_last_status(void);
FERRY_API const char *ferry_last_error(void);

/* The enumerator's name, such as "FERRY_ERROR_ARGUMENT". */
FERRY_API const char *ferry_status_name(ferry_status status);

/* ---- Devices --------------------------------------------------------------------------------- */

typedef struct ferry_device ferry_device;

/* Opens "cuda", "cuda:1", "opencl", "opencl:1" or "cpu", and never falls back to another kind.
 * Transfers wait for earlier work on any CUDA stream, or on an OpenCL device's one queue.
 * ferry_cuda.h and ferry_opencl.h have devices on a stream or queue of your own. */
FERRY_API ferry_device *ferry_open(const char *name);

/* Frees the device and all that it holds. If anything was still live, it is freed too, and
 * FERRY_ERROR_LEAK lists it. NULL is ignored. */
FERRY_API ferry_status ferry_close(ferry_device *device);

/* The name that opens this device ("cuda:0"), and what its maker calls it. Both last until close.
 */
FERRY_API const char *ferry_device_name(const ferry_device *device);
FERRY_API const char *ferry_device_model(const ferry_device *device);

/* Waits for the device's earlier work: all of it, or an attached device's stream. */
FERRY_API ferry_status ferry_wait(ferry_device *device);

typedef struct ferry_device_entry {
    char name[16]; /* for ferry_open */
    char model[128];
    uint64_t memory_bytes;
} ferry_device_entry;

/* Returns how many devices could be opened, and fills in up to `capacity`. "cpu" comes last. */
FERRY_API size_t ferry_list_devices(ferry_device_entry *entries, size_t capacity);

/* ---- Memory ---------------------------------------------------------------------------------- */

/* `count` uninitialised elements from the device's pool, as a `T *` on 256 bytes. A count of 0
 * gives a block with no bytes. */
#define ferry_alloc(device, T, count) FERRY_ALLOC_(device, FERRY_MEMORY_DEVICE, T, count)

/* The same in host memory that is pinned, and that the device's kernels can read and write. In
 * OpenCL they can only if the device has fine-grained SVM. */
#define ferry_alloc_pinned(device, T, count) FERRY_ALLOC_(device, FERRY_MEMORY_PINNED, T, count)

/* Gives a block back without waiting. Its next owner cannot disturb a kernel that still uses it. A
 * double, interior or foreign free is refused. NULL is ignored. */
FERRY_API ferry_status ferry_free(const volatile void *block);

/* Copies between any two kinds of memory, on any devices, behind their earlier work. It is refused
 * if it runs past the end of a block, touches a freed one, or overlaps itself on a device. */
FERRY_API ferry_status ferry_copy(void *to, const void *from, size_t size);

/* Like memset, with the same ordering and checks. */
FERRY_API ferry_status ferry_fill(void *to, int byte, size_t size);

typedef enum ferry_memory_kind {
    FERRY_MEMORY_UNKNOWN, /* freed, not mapped, or the driver cannot say */
    FERRY_MEMORY_HOST,
    FERRY_MEMORY_PINNED,
    FERRY_MEMORY_DEVICE,
    FERRY_MEMORY_MANAGED
} ferry_memory_kind;

typedef struct ferry_place {
    ferry_memory_kind kind;
    ferry_device *device; /* its owner; for a driver's memory, one open on that card; or NULL */
    void *base;           /* of the block, with the size that was asked for; or NULL and 0 */
    size_t size;
} ferry_place;

/* What any address points into. For ferry's own blocks it takes no lock and calls no driver. */
FERRY_API ferry_place ferry_where(const volatile void *pointer);

typedef struct ferry_usage {
    size_t blocks;     /* live, mirrors included */
    size_t live_bytes; /* as asked for */
    size_t peak_bytes; /* the most that were live at once */
    size_t held_bytes; /* from the driver; what is not live is cached, or rounding */
} ferry_usage;

/* `kind` is FERRY_MEMORY_DEVICE or FERRY_MEMORY_PINNED. */
FERRY_API ferry_usage ferry_device_usage(ferry_device *device, ferry_memory_kind kind);

/* Gives cached memory back to the driver, which may wait for all of the card's work. */
FERRY_API ferry_status ferry_trim(ferry_device *device);

typedef struct ferry_allocation {
    ferry_place place;
    int is_mirror;
    int line; /* of the call that made it */
    const char *file;
} ferry_allocation;

/* Returns how many blocks and mirrors are live on the device, and fills in up to `capacity`. */
FERRY_API size_t ferry_list_live(ferry_device *device, ferry_allocation *allocations,
                                 size_t capacity);

/* What the two allocating macros call. */
FERRY_API void *ferry_alloc_(ferry_device *device, ferry_memory_kind kind, size_t element_size,
                             int64_t count, const char *file, int line);

/* ---- Describing a type ----------------------------------------------------------------------- */

/* Begins a function body that names the pointers of one object. `self` is a `c_type *`. A body may
 * run on any thread and more than once, so it only reads.
 *
 *     FERRY_TYPE(node, struct node, n) { FERRY_ONE(n->next, node); }
 */
#define FERRY_TYPE(name, c_type, self)                                             \
    FERRY_TYPE_(ferry_ctype_##name, ferry_describe_##name, ferry_root_site_##name, \
                ferry_body_##name, #name, c_type, self)

/* Comes first where types refer to each other. */
#define FERRY_DECLARE(name, c_type) \
    FERRY_DECLARE_(ferry_ctype_##name, ferry_describe_##name, ferry_root_site_##name, c_type)

/* In a body: the `void *` given as ferry_send_options.context. */
#define FERRY_CONTEXT ((void *)ferry_walk_->context)

/* Links that are followed. NULL stays NULL, and its count is not evaluated. With a count of 0 the
 * target is never read, the device gets no host address, and the host keeps its pointer. */

/* `field` points to one described object, or to `count` of them. */
#define FERRY_ONE(field, type) \
    FERRY_OBJECTS_(FERRY_SITE_ONE, field, #field, ferry_ctype_##type, ferry_describe_##type, 1)
#define FERRY_MANY(field, type, count) \
    FERRY_OBJECTS_(FERRY_SITE_MANY, field, #field, ferry_ctype_##type, ferry_describe_##type, count)

/* `field` points to `count` plain elements, or to pointers that the next lines describe. */
#define FERRY_ARRAY(field, count) FERRY_ARRAY_(field, #field, count)

/* `field` points to `size` bytes. */
#define FERRY_BYTES(field, size) FERRY_BYTES_(field, #field, size)

/* `field` points to a NUL-terminated string of any char type. */
#define FERRY_STRING(field) FERRY_STRING_(field, #field)

/* `field` points into, or just past, something that is sent anyway. */
#define FERRY_INSIDE(field) FERRY_INSIDE_(field, #field)

/* Sends this too, changing no field: embedded structs, derived types, container_of, flexible array
 * members. */
#define FERRY_INCLUDE(address, type, count)                                      \
    FERRY_INCLUDE_(FERRY_SITE_INCLUDE, address, #address, ferry_describe_##type, \
                   sizeof(ferry_ctype_##type), FERRY_ALIGNOF_(ferry_ctype_##type), count)
#define FERRY_INCLUDE_BYTES(address, size) \
    FERRY_INCLUDE_(FERRY_SITE_INCLUDE_BYTES, address, #address, NULL, 1, 1, size)

/* `field` is unset on the host. The device sees NULL, and a pull brings back that or the link that
 * a kernel stored. */
#define FERRY_OUT(field) FERRY_OUT_(field, #field)

/* The device sees `value`, and the host keeps its own. Both belong to the place, so an object that
 * kernels move takes FERRY_KEEP. */
#define FERRY_SET(field, value) FERRY_SET_(field, #field, value)

/* Plain bits both ways: a host handle, a device pointer, an integer in a pointer field. */
#define FERRY_KEEP(field) FERRY_KEEP_(field, #field)

/* The device sees `count` elements that the mirror owns, zeroed at send and push. The host keeps
 * its own. */
#define FERRY_SCRATCH(field, count) FERRY_OWNED_(FERRY_SITE_SCRATCH, field, #field, count)

/* The same, but a push keeps the elements while `count` is the same. */
#define FERRY_RESIDENT(field, count) FERRY_OWNED_(FERRY_SITE_RESIDENT, field, #field, count)

/* Each of these heads a block of lines, and covers their links and all that those reach. Outside a
 * block, data moves both ways.
 *
 *     FERRY_INPUT { FERRY_VALUE(r->step); FERRY_ARRAY(r->queries, r->count); }
 */

/* Goes up once. A push leaves it alone while its link and count are the same. */
#define FERRY_CONSTANT \
    FERRY_BLOCK_(FERRY_SITE_CONSTANT, ferry_constant_, !FERRY_IS_IN_(ferry_result_))

/* Goes up at each push, and never comes back. */
#define FERRY_INPUT                              \
    FERRY_BLOCK_(FERRY_SITE_INPUT, ferry_input_, \
                 !FERRY_IS_IN_(ferry_constant_) && !FERRY_IS_IN_(ferry_result_))

/* Plain data that starts as zeros on the device, and overwrites the host's at each pull. A push
 * keeps it while its link and count are the same. */
#define FERRY_RESULT                               \
    FERRY_BLOCK_(FERRY_SITE_RESULT, ferry_result_, \
                 !FERRY_IS_IN_(ferry_constant_) && !FERRY_IS_IN_(ferry_input_))

/* Puts a plain member, or an inline array, under the block that it stands in. */
#define FERRY_VALUE(member) FERRY_VALUE_(member, #member)

/* ---- Mirrors --------------------------------------------------------------------------------- */

typedef struct ferry_mirror ferry_mirror;

/* Zero means default. */
typedef struct ferry_send_options {
    void *context;     /* FERRY_CONTEXT in bodies; must stay valid until release */
    int threads;       /* at most this many; by default FERRY_THREADS, or our share of the cores */
    int track_changes; /* keep a second copy on the device, for ferry_pull_changes */
} ferry_send_options;

/* Copies all that `root` reaches into one device allocation, and returns its mirror. The host's
 * objects are only read, and stay the caller's. */
#define ferry_send(device, root, type)                                                       \
    ferry_send_one_(device, FERRY_ROOT_(root, ferry_ctype_##type), ferry_root_site_##type(), \
                    __FILE__, __LINE__)

/* The same for an array of `count` roots. The last argument is a ferry_send_options *, or NULL. */
#define ferry_send_with(device, roots, type, count, ...)                                       \
    ferry_send_many_(device, FERRY_ROOT_(roots, ferry_ctype_##type), ferry_root_site_##type(), \
                     FERRY_COUNT_(count), (__VA_ARGS__), sizeof(ferry_send_options), __FILE__, \
                     __LINE__)

/* Addresses, or NULL for one that is neither in a sent object nor just past one. They hold until a
 * push changes the shape. */
FERRY_API void *ferry_root(const ferry_mirror *mirror);
FERRY_API void *ferry_on_device(const ferry_mirror *mirror, const void *host_address);
FERRY_API void *ferry_on_host(const ferry_mirror *mirror, const void *device_address);

/* Where a link, scratch or resident field leads on the device, or NULL. */
FERRY_API void *ferry_target(const ferry_mirror *mirror, const void *host_field);

/* Walks again from the same root and context, and sends any host change but one inside a constant.
 * Device addresses stay if the shape did. After a failure the mirror can only be pushed or
 * released. */
FERRY_API ferry_status ferry_push(ferry_mirror *mirror);

/* Brings values and links back into the original objects, writing only what differs. It refuses if
 * the host has changed a link (FERRY_ERROR_LINKS_CHANGED), or another byte that it would write
 * (FERRY_ERROR_HOST_CHANGED). A link that leads outside the mirror keeps the host's value
 * (FERRY_ERROR_STRAY_LINK). An object that a kernel unlinked comes back this once, and may then be
 * freed. */
FERRY_API ferry_status ferry_pull(ferry_mirror *mirror);

/* The same, but it discards the values that the host has changed. It still checks the links. */
FERRY_API ferry_status ferry_pull_overwriting(ferry_mirror *mirror);

/* Brings back only the 4-byte units and links that kernels changed, and touches no other host byte.
 * If the host changed one of them to something else, it writes nothing (FERRY_ERROR_HOST_CHANGED).
 * The mirror must have been sent with track_changes. */
FERRY_API ferry_status ferry_pull_changes(ferry_mirror *mirror);

/* A push with no walk: the caller promises the same objects, lengths and links. */
FERRY_API ferry_status ferry_push_values(ferry_mirror *mirror);

/* Overwrites only these bytes, links translated, whatever their direction. They must all be in the
 * mirror, and split no pointer. */
FERRY_API ferry_status ferry_push_range(ferry_mirror *mirror, const void *host_address,
                                        size_t size);
FERRY_API ferry_status ferry_pull_range(ferry_mirror *mirror, const void *host_address,
                                        size_t size);

/* Frees the mirror and its device memory without waiting for kernels. NULL is ignored. */
FERRY_API ferry_status ferry_release(ferry_mirror *mirror);

typedef struct ferry_footprint {
    size_t device_bytes; /* the image, with scratch and any second copy */
    size_t table_bytes;  /* host memory that the mirror keeps */
    size_t walk_bytes;   /* further host memory that its last walk used and gave back */
    size_t moved_bytes;  /* what its last transfer put on the bus */
} ferry_footprint;

FERRY_API ferry_footprint ferry_mirror_footprint(const ferry_mirror *mirror);

/* What the two send macros call. */
FERRY_API ferry_mirror *ferry_send_one_(ferry_device *device, const void *root,
                                        const ferry_site *site, const char *file, int line);
FERRY_API ferry_mirror *ferry_send_many_(ferry_device *device, const void *roots,
                                         const ferry_site *site, int64_t count,
                                         const ferry_send_options *options, size_t options_size,
                                         const char *file, int line);

/* What ferry::send calls. Descriptions get `adapter`, and the context stays the program's. */
FERRY_API ferry_mirror *ferry_send_adapted_(ferry_device *device, const void *root,
                                            const ferry_site *site,
                                            const ferry_send_options *options, size_t options_size,
                                            const void *adapter, const char *file, int line);

#ifdef __cplusplus
}
#endif

#endif
