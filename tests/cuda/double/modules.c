/* The double's modules. Each has ferry's own two kernels, which it emulates. */
#include "state.h"

enum { MOST_MODULES = 64, WARP = 32 };

typedef struct CUfunc_st {
    const context *owner; /* NULL once it is unloaded */
    bool finds;
} function;

typedef struct CUmod_st {
    function find, accept;
    const char *text;
} module;

static module modules[MOST_MODULES];

static fy_cu_result check_function(const function *checked)
{
    return checked && checked->owner == current_context() ? FY_CUDA_SUCCESS
                                                          : misuse(FY_CUDA_ERROR_INVALID_HANDLE);
}

fy_cu_result HOST_DRIVER_ABI cuModuleLoadData(fy_cu_module *loaded, const void *text)
{
    CONTEXT_CALL;
    TRY(check_unsafe_call());
    for (module *slot = modules; slot < modules + MOST_MODULES; slot++) {
        if (!slot->text) {
            *slot = (module){{current_context(), true}, {current_context(), false}, text};
            counts.modules++;
            *loaded = slot;
            return FY_CUDA_SUCCESS;
        }
    }
    return FY_CUDA_ERROR_OUT_OF_MEMORY;
}

fy_cu_result HOST_DRIVER_ABI cuModuleGetFunction(fy_cu_function *found, fy_cu_module searched,
                                                 const char *name)
{
    CONTEXT_CALL;
    TRY(check_function(&searched->find));
    *found = strcmp(name, "ferry_find_changes") == 0 ? &searched->find : &searched->accept;
    return strstr(searched->text, name) ? FY_CUDA_SUCCESS : misuse(FY_CUDA_ERROR_NOT_FOUND);
}

static void forget_module(module *gone)
{
    counts.modules--;
    *gone = (module){0};
}

fy_cu_result HOST_DRIVER_ABI cuModuleUnload(fy_cu_module gone)
{
    CONTEXT_CALL;
    TRY(check_function(&gone->find));
    TRY(check_unsafe_call());
    forget_module(gone);
    return FY_CUDA_SUCCESS;
}

void destroy_modules(const context *owner)
{
    for (module *each = modules; each < modules + MOST_MODULES; each++)
        if (each->find.owner == owner)
            forget_module(each);
}

static size_t parameter(void **parameters, size_t index)
{
    return (size_t) * (const uint64_t *)parameters[index];
}

/* NULL unless the range is allocated. An empty one need not be. */
static void *records_at(size_t address, size_t count)
{
    static fy_change none;
    return count > 0 ? device_side(address, count * sizeof(fy_change)) : (void *)&none;
}

static bool read_find(void **parameters, size_t threads, changes_launch *launch)
{
    launch->size = parameter(parameters, 2);
    launch->capacity = parameter(parameters, 5);
    launch->image = device_side(parameter(parameters, 0), launch->size);
    launch->twin = device_side(parameter(parameters, 1), launch->size);
    launch->count = (void *)device_side(parameter(parameters, 3), sizeof *launch->count);
    launch->records = records_at(parameter(parameters, 4), launch->capacity);
    return launch->image && launch->twin && launch->count && launch->records &&
           threads / WARP * FY_CHANGES_GROUP >= launch->size;
}

static bool read_accept(void **parameters, size_t threads, changes_launch *launch)
{
    const uintptr_t twin = parameter(parameters, 0);
    launch->capacity = parameter(parameters, 2);
    launch->records = records_at(parameter(parameters, 1), launch->capacity);
    if (!(launch->twin = device_side(twin, 1)))
        return false;
    const block *holder = find_on_device(twin);
    launch->size = holder->size - (twin - holder->device);
    return launch->records && threads >= launch->capacity;
}

fy_cu_result HOST_DRIVER_ABI cuLaunchKernel(fy_cu_function kernel, unsigned grid_x, unsigned grid_y,
                                            unsigned grid_z, unsigned block_x, unsigned block_y,
                                            unsigned block_z, unsigned shared_bytes,
                                            fy_cu_stream stream, void **parameters, void **extra)
{
    CONTEXT_CALL;
    TRY(check_function(kernel));
    const size_t threads = (size_t)grid_x * block_x;
    task work = {0};
    if (threads == 0 || grid_y * grid_z * block_y * block_z != 1 || shared_bytes > 0 || extra ||
        !(kernel->finds ? read_find : read_accept)(parameters, threads, &work.changes))
        return misuse(FY_CUDA_ERROR_INVALID_VALUE);
    return enqueue(stream, work);
}
