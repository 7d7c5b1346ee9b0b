/* The double's programs, and its kernels' arguments and launches. */
#include "state.h"

enum { ITEM_BYTES = 64 };

fy_cl_program clCreateProgramWithSource(fy_cl_context context, UNUSED uint32_t count,
                                        UNUSED const char **texts, UNUSED const size_t *lengths,
                                        fy_cl_result *result)
{
    LOCKED;
    *result = begin_work(__func__, context, CONTEXT);
    return *result ? NULL : (fy_cl_program)make_object(PROGRAM, (object *)context);
}

fy_cl_result clBuildProgram(fy_cl_program program, UNUSED uint32_t count,
                            UNUSED const fy_cl_device *devices, UNUSED const char *options,
                            UNUSED void (*notify)(fy_cl_program, void *), UNUSED void *user)
{
    LOCKED;
    TRY(begin_work(__func__, program, PROGRAM));
    ((object *)program)->is_built = true;
    return FY_CL_SUCCESS;
}

fy_cl_kernel clCreateKernel(fy_cl_program program, const char *name, fy_cl_result *result)
{
    LOCKED;
    const kernel_role role = strcmp(name, "ferry_find_changes") == 0     ? FINDS_CHANGES
                             : strcmp(name, "ferry_accept_changes") == 0 ? ACCEPTS_CHANGES
                                                                         : NEVER_RUNS;
    *result = begin_work(__func__, program, PROGRAM);
    if (!*result && (role == NEVER_RUNS || !((object *)program)->is_built))
        *result = misuse(FY_CL_INVALID_KERNEL_NAME);
    if (*result)
        return NULL;
    object *kernel = make_object(KERNEL, ((object *)program)->context);
    kernel->role = role;
    return (fy_cl_kernel)kernel;
}

/* ---- Arguments ------------------------------------------------------------------------------- */

static fy_cl_result keep_argument(fy_cl_kernel kernel, uint32_t index, size_t size,
                                  const void *value, bool is_svm)
{
    if (index >= MOST_ARGUMENTS || size > sizeof(argument))
        return misuse(FY_CL_INVALID_ARG_INDEX);
    memcpy(&((object *)kernel)->arguments[index], value, size);
    ((object *)kernel)->is_svm[index] = is_svm;
    return FY_CL_SUCCESS;
}

fy_cl_result clSetKernelArg(fy_cl_kernel kernel, uint32_t index, size_t size, const void *value)
{
    LOCKED;
    TRY(begin(__func__, kernel, KERNEL));
    return keep_argument(kernel, index, size, value, false);
}

fy_cl_result clSetKernelArgSVMPointer(fy_cl_kernel kernel, uint32_t index, const void *pointer)
{
    LOCKED;
    TRY(begin(__func__, kernel, KERNEL));
    return find_svm(pointer)
               ? keep_argument(kernel, index, sizeof pointer, (const void *)&pointer, true)
               : misuse(FY_CL_INVALID_ARG_VALUE);
}

fy_cl_result clSetKernelExecInfo(fy_cl_kernel kernel, UNUSED fy_cl_enum setting, size_t size,
                                 const void *value)
{
    LOCKED;
    TRY(begin(__func__, kernel, KERNEL));
    for (size_t i = 0; i < size / sizeof(void *); i++)
        if (!find_svm(((void *const *)value)[i]))
            return misuse(FY_CL_INVALID_VALUE);
    return FY_CL_SUCCESS;
}

/* ---- Launches -------------------------------------------------------------------------------- */

/* What a pair of arguments, memory and an offset, leads to. All zero if that is not allocated. */
typedef struct span {
    object *memory;
    char *bytes;
    size_t size; /* to the memory's end */
} span;

static span span_at(const object *kernel, size_t index)
{
    const argument *given = &kernel->arguments[index];
    object *memory = kernel->is_svm[index] ? find_svm(given->pointer) : given->buffer;
    if (!memory || (memory->kind != BUFFER && memory->kind != SVM))
        return (span){0};
    const uint64_t offset =
        (kernel->is_svm[index] ? (size_t)(given->pointer - memory->bytes) : 0) + given[1].number;
    return offset < memory->size
               ? (span){memory, memory->bytes + offset, memory->size - (size_t)offset}
               : (span){0};
}

static bool read_list(span list, changes_launch *launch)
{
    if (list.size < FY_CHANGES_HEADER + launch->capacity * sizeof(fy_change))
        return false;
    launch->count = (void *)list.bytes;
    launch->records = (void *)(list.bytes + FY_CHANGES_HEADER);
    return true;
}

static fy_cl_result launch_find(fy_cl_queue queue, const object *kernel, size_t items,
                                fy_cl_event *event)
{
    const span image = span_at(kernel, 0);
    const span twin = span_at(kernel, 2);
    const span list = span_at(kernel, 4);
    changes_launch launch = {.image = image.bytes,
                             .twin = twin.bytes,
                             .size = (size_t)kernel->arguments[6].number,
                             .capacity = (size_t)kernel->arguments[7].number};
    if (!read_list(list, &launch) || launch.size > image.size || launch.size > twin.size ||
        launch.size > items * ITEM_BYTES)
        return misuse(FY_CL_INVALID_KERNEL_ARGS);
    return enqueue_kernel(queue, launch, (object *[]){image.memory, twin.memory, list.memory},
                          event);
}

static fy_cl_result launch_accept(fy_cl_queue queue, const object *kernel, size_t items,
                                  fy_cl_event *event)
{
    const span twin = span_at(kernel, 0);
    const span list = span_at(kernel, 2);
    changes_launch launch = {
        .twin = twin.bytes, .size = twin.size, .capacity = (size_t)kernel->arguments[4].number};
    if (!read_list(list, &launch) || !twin.bytes || launch.capacity > items)
        return misuse(FY_CL_INVALID_KERNEL_ARGS);
    return enqueue_kernel(queue, launch, (object *[]){twin.memory, list.memory, NULL}, event);
}

fy_cl_result clEnqueueNDRangeKernel(fy_cl_queue queue, fy_cl_kernel kernel, uint32_t dimensions,
                                    UNUSED const size_t *offsets, const size_t *global,
                                    const size_t *local, UNUSED uint32_t waits,
                                    UNUSED const fy_cl_event *wait_list, fy_cl_event *event)
{
    LOCKED;
    const object *launched = (object *)kernel;
    if (launched->kind != KERNEL || launched->role == NEVER_RUNS || dimensions != 1 ||
        *global == 0 || *global % *local != 0)
        return misuse(FY_CL_INVALID_VALUE);
    return (launched->role == FINDS_CHANGES ? launch_find : launch_accept)(queue, launched, *global,
                                                                           event);
}
