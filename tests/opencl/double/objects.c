/* The double's objects and their lifetimes, and its controls. */
#include "state.h"

#include <stdlib.h>

enum { MOST_OBJECTS = 256 };

static object objects[MOST_OBJECTS];
static int (*interceptor)(const char *call);
static size_t misuses, skew, room_limit = SIZE_MAX, room_taken;

fy_cl_result intercept(const char *call)
{
    return interceptor ? interceptor(call) : FY_CL_SUCCESS;
}

fy_cl_result misuse(fy_cl_result result)
{
    misuses++;
    return result;
}

fy_cl_result begin(const char *call, const void *handle, object_kind kind)
{
    const object *given = handle;
    return given && given->kind == kind ? intercept(call) : misuse(FY_CL_INVALID_VALUE);
}

fy_cl_result begin_work(const char *call, const void *handle, object_kind kind)
{
    TRY(begin(call, handle, kind));
    return ((const object *)handle)->context->fault;
}

object *make_object(object_kind kind, object *context)
{
    for (object *slot = objects; slot < objects + MOST_OBJECTS; slot++) {
        if (slot->kind != FREE)
            continue;
        *slot = (object){.kind = kind, .references = 1, .context = context ? context : slot};
        if (context)
            context->references++;
        return slot;
    }
    abort();
}

static void destroy(object *gone)
{
    if (gone->pages)
        system_unmap(gone->pages, (size_t)(gone->bytes - gone->pages) + gone->size);
    room_taken -= gone->has_room ? gone->size : 0;
    gone->kind = FREE;
}

void release_object(object *released)
{
    if (released->references == 1 && is_in_use(released))
        run_commands();
    if (--released->references > 0)
        return;
    destroy(released);
    if (released->context != released && --released->context->references == 0)
        destroy(released->context);
}

static fy_cl_result retain(const char *call, void *handle, object_kind kind)
{
    LOCKED;
    TRY(begin(call, handle, kind));
    ((object *)handle)->references++;
    return FY_CL_SUCCESS;
}

static fy_cl_result release(const char *call, void *handle, object_kind kind)
{
    LOCKED;
    TRY(begin(call, handle, kind));
    release_object(handle);
    return FY_CL_SUCCESS;
}

#define COUNTING(name, action, type, kind)     \
    fy_cl_result name(type handle)             \
    {                                          \
        return action(__func__, handle, kind); \
    }

COUNTING(clRetainContext, retain, fy_cl_context, CONTEXT)
COUNTING(clRetainCommandQueue, retain, fy_cl_queue, QUEUE)
COUNTING(clReleaseContext, release, fy_cl_context, CONTEXT)
COUNTING(clReleaseCommandQueue, release, fy_cl_queue, QUEUE)
COUNTING(clReleaseMemObject, release, fy_cl_buffer, BUFFER)
COUNTING(clReleaseEvent, release, fy_cl_event, EVENT)
COUNTING(clReleaseProgram, release, fy_cl_program, PROGRAM)
COUNTING(clReleaseKernel, release, fy_cl_kernel, KERNEL)

/* ---- Making ---------------------------------------------------------------------------------- */

fy_cl_context clCreateContext(const intptr_t *properties, uint32_t count,
                              const fy_cl_device *devices,
                              void (*notify)(const char *, const void *, size_t, void *),
                              void *user, fy_cl_result *result)
{
    LOCKED;
    (void)count, (void)devices, (void)notify, (void)user;
    *result = properties && !properties[1] ? misuse(FY_CL_INVALID_PLATFORM) : intercept(__func__);
    return *result ? NULL : (fy_cl_context)make_object(CONTEXT, NULL);
}

fy_cl_queue clCreateCommandQueue(fy_cl_context context, fy_cl_device device, fy_cl_flags properties,
                                 fy_cl_result *result)
{
    LOCKED;
    (void)device, (void)properties;
    *result = begin_work(__func__, context, CONTEXT);
    return *result ? NULL : (fy_cl_queue)make_object(QUEUE, (object *)context);
}

static fy_cl_result make_memory(const char *call, object_kind kind, fy_cl_context context,
                                size_t size, object **made)
{
    LOCKED;
    TRY(begin_work(call, context, CONTEXT));
    if (size == 0 || size > CL_DOUBLE_LARGEST)
        return misuse(FY_CL_INVALID_BUFFER_SIZE);
    char *pages = system_map(skew + size);
    if (!pages)
        return FY_CL_OUT_OF_HOST_MEMORY;
    *made = make_object(kind, (object *)context);
    (*made)->pages = pages;
    (*made)->bytes = pages + skew;
    (*made)->size = size;
    return FY_CL_SUCCESS;
}

fy_cl_buffer clCreateBuffer(fy_cl_context context, fy_cl_flags flags, size_t size, void *host,
                            fy_cl_result *result)
{
    (void)flags, (void)host;
    object *made = NULL;
    *result = make_memory(__func__, BUFFER, context, size, &made);
    return (fy_cl_buffer)made;
}

/* Nothing here reads or writes one. */
fy_cl_buffer clCreateSubBuffer(fy_cl_buffer buffer, fy_cl_flags flags, fy_cl_enum type,
                               const void *details, fy_cl_result *result)
{
    LOCKED;
    (void)flags, (void)type;
    const fy_cl_region *region = details;
    object *whole = (object *)buffer;
    *result = begin(__func__, buffer, BUFFER);
    if (!*result && (region->size == 0 || region->origin + region->size > whole->size))
        *result = misuse(FY_CL_INVALID_VALUE);
    return *result ? NULL : (fy_cl_buffer)make_object(BUFFER, whole->context);
}

void *clSVMAlloc(fy_cl_context context, fy_cl_flags flags, size_t size, uint32_t alignment)
{
    LOCKED;
    (void)flags, (void)alignment;
    object *made = NULL;
    return make_memory(__func__, SVM, context, size, &made) || !made ? NULL : made->bytes;
}

/* Unlike a release, it waits for nothing. */
void clSVMFree(fy_cl_context context, void *pointer)
{
    LOCKED;
    object *memory = find_svm(pointer);
    if (!memory || memory->bytes != pointer || memory->context != (object *)context ||
        (is_in_use(memory) && !memory->context->fault))
        misuse(FY_CL_INVALID_VALUE);
    if (memory)
        release_object(memory);
}

object *find_svm(const void *address)
{
    for (object *each = objects; each < objects + MOST_OBJECTS; each++) {
        if (each->kind == SVM && (uintptr_t)address - (uintptr_t)each->bytes < each->size)
            return each;
    }
    return NULL;
}

bool give_room(object *memory)
{
    if (!memory->has_room && room_taken + memory->size <= room_limit) {
        room_taken += memory->size;
        memory->has_room = true;
    }
    return memory->has_room;
}

/* ---- Controls -------------------------------------------------------------------------------- */

fy_cl_kernel cl_double_kernel(fy_cl_context context)
{
    LOCKED;
    return (fy_cl_kernel)make_object(KERNEL, (object *)context);
}

void cl_double_break(fy_cl_result result)
{
    LOCKED;
    for (object *each = objects; each < objects + MOST_OBJECTS; each++) {
        if (each->kind == CONTEXT)
            each->fault = result;
    }
    run_commands();
}

void cl_double_intercept(int (*refuse)(const char *call))
{
    LOCKED;
    interceptor = refuse;
}

void cl_double_limit_memory(size_t bytes)
{
    LOCKED;
    room_limit = bytes;
}

void cl_double_skew(size_t bytes)
{
    LOCKED;
    skew = bytes;
}

/* An object's hold on its context is not the program's. */
cl_double_counts cl_double_count(void)
{
    LOCKED;
    cl_double_counts counts = {.pending_copies = count_pending_copies(), .misuses = misuses};
    for (object *each = objects; each < objects + MOST_OBJECTS; each++) {
        if (each->kind != FREE)
            counts.objects += each->references - (each->kind != CONTEXT);
    }
    return counts;
}
