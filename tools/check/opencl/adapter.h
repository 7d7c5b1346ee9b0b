/* The OpenCL adapter defines OpenCL's own functions. Each tells the engine, and calls the loader.
 *
 * It stands before the loader and not behind it, as a layer or a patched dispatch table would,
 * because the loader reads its table out of the handle, and so crashes on a released one.
 */
#ifndef CHECK_OPENCL_ADAPTER_H
#define CHECK_OPENCL_ADAPTER_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_API_ENTRY __attribute__((visibility("default")))
#include <CL/cl.h>

#include "check/events.h"

/* ---- Calls (attach.c) ------------------------------------------------------------------------ */

typedef void (*any_function)(void);

any_function loader_function(_Atomic(any_function) *cache, const char *name);

/* The loader's function of this name. */
#define REAL(name)                                         \
    (__extension__({                                       \
        static _Atomic(any_function) cache;                \
        (__typeof__(&name))loader_function(&cache, #name); \
    }))

/* Opens every wrapper, and lasts until it returns. `call` is the function's name, or NULL if the
 * driver itself is calling: whatever is given a NULL call does nothing. */
#define BEGIN_CALL \
    __attribute__((cleanup(end_call), unused)) const char *const call = begin_call(__func__)
const char *begin_call(const char *name);
void end_call(const char *const *call);

/* A driver may run a callback within one of its calls, but what that does is the program's. */
#define BEGIN_CALLBACK \
    __attribute__((cleanup(end_callback), unused)) const bool within = begin_callback()
bool begin_callback(void);
void end_callback(const bool *within);

/* ---- Failures (failures.c, queries.c) -------------------------------------------------------- */

/* Reports the call if it has failed, and returns the status. `size` is what it asked for, or 0. */
cl_int judged(const char *call, cl_int status, size_t size);

void check_answer_fits(const char *call, size_t size, size_t needed);

/* Passes on a clGet...Info, whose last parameters are `size`, `value` and `needed`. */
#define ASK(name, ...)                                                     \
    (__extension__({                                                       \
        const cl_int asked = REAL(name)(__VA_ARGS__, size, value, needed); \
        size_t whole = 0;                                                  \
        if (call && asked == CL_INVALID_VALUE && value &&                  \
            REAL(name)(__VA_ARGS__, 0, NULL, &whole) == CL_SUCCESS)        \
            check_answer_fits(call, size, whole);                          \
        asked;                                                             \
    }))

/* For a call with a `status` parameter, which may be NULL. */
#define BEGIN_CALL_WITH_STATUS \
    BEGIN_CALL;                \
    NEED_STATUS
#define NEED_STATUS                 \
    cl_int own_status = CL_SUCCESS; \
    status = status ? status : &own_status

/* ---- Handles (handles.c) --------------------------------------------------------------------- */

typedef enum handle_type {
    HANDLE_UNKNOWN,
    HANDLE_MEMORY,
    HANDLE_EVENT,
    HANDLE_KERNEL,
    HANDLE_COARSE_SVM,
    HANDLE_FINE_SVM
} handle_type;

/* An object, or a range of SVM. It outlives its last release, until the address is used again. */
typedef struct handle {
    uintptr_t start;
    size_t size;
    handle_type type;
    unsigned references;
    bool has_callback;
    struct kernel *kernel;
} handle;

void handle_put(handle made);
handle handle_at(const void *address);

/* These return the handle as it was before. */
handle handle_retain(const void *address);
handle handle_release(const void *address);
void handle_set_has_callback(const void *address);

/* The program has a way to make objects that the adapter does not see, such as an extension. */
void expect_unseen_objects(void);
bool may_have_unseen_objects(void);

/* Whether the engine's word on this memory object or event can be trusted. */
bool is_accounted_for(const void *object);

/* For memory objects and events, which the engine counts. */
void object_made(const allocation *made, handle_type type);
void object_retain(const char *call, const void *object);
void object_release(const char *call, const void *object, const family *by);
void object_use(const char *call, const void *object);

/* ---- Commands (commands.c, events.c) --------------------------------------------------------- */

/* Something that is being enqueued. */
typedef struct command {
    const char *call;
    cl_command_queue queue;
    bool out_of_order, blocks;
    queue_id lane; /* what the engine takes for its queue */
    cl_event *event;
} command;

/* Opens a wrapper in place of BEGIN_CALL, given OpenCL's usual parameters under these names. */
#define BEGIN_COMMAND(blocks) \
    BEGIN_CALL;               \
    const command work = begin_command(call, queue, blocks, wait_count, waits, event)
#define WAITS_AND_EVENT cl_uint wait_count, const cl_event *waits, cl_event *event
#define PASS_EVENTS wait_count, waits, event

command begin_command(const char *call, cl_command_queue queue, cl_bool blocks, WAITS_AND_EVENT);

/* Reports a failure, and returns the status. */
cl_int end_command(const command *work, cl_int status);

void event_made(const char *call, cl_event event);
void event_use(const char *call, cl_event event);

/* ---- Memory (copies.c) ----------------------------------------------------------------------- */

static inline place in_object(cl_mem object, size_t offset)
{
    return (place){(uintptr_t)object, offset};
}

static inline place at_address(const void *address)
{
    return (place){0, (uintptr_t)address};
}

static inline region buffer_range(cl_mem buffer, size_t offset, size_t size)
{
    return (region){.start = in_object(buffer, offset), .claimed = SIDE_DEVICE, .width = size};
}

/* Host memory or SVM: OpenCL takes either wherever it takes an address. */
static inline region address_range(const void *address, size_t size)
{
    return (region){.start = at_address(address), .claimed = SIDE_ANY, .width = size};
}

/* A pitch of 0 means that there is no gap. Without an origin or an extent, the box is empty. */
region box(region in, const size_t *origin, const size_t *extent, size_t row_pitch,
           size_t slice_pitch);

/* NULL stands for an image, or for a fill's pattern. */
void check_copy(const command *work, const region *to, const region *from);

/* Returns `host`, which is NULL if the map failed. */
void *end_map(const command *work, region part, cl_map_flags flags, void *host, cl_int status);

/* In bytes, or no more than that for a format of some extension's. (images.c) */
size_t pixel_size(const cl_image_format *format);

static inline bool maps_for_writing(cl_map_flags flags)
{
    return flags != CL_MAP_READ;
}

/* ---- What a kernel's code says (parameters.c) ------------------------------------------------ */

typedef struct parameter {
    enum { PARAMETER_UNKNOWN, PARAMETER_VALUE, PARAMETER_MEMORY } takes;
    bool holds_only_numbers; /* it is, or points to, one of OpenCL C's own numeric types */
    char type[64];
} parameter;

/* If the driver has not kept this, finding out takes a build. That is done only on the way to a
 * finding: if `at_any_cost`, or if the parameter looks like a pointer in the source. */
parameter parameter_of(cl_kernel kernel, const char *name, cl_uint index, bool at_any_cost);

/* False if no code in the kernel's program can follow a pointer that it reads from memory. */
bool program_may_follow_pointers(cl_kernel kernel);

#endif
