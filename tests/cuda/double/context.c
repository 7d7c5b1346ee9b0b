/* The double's devices and their primary contexts. */
#include "state.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEVICES = 2, STACK_LIMIT = 16 };

double_counts counts;

static context primaries[DEVICES];
static unsigned long long last_id;
static fy_cu_result init_result;
static bool started, forbidden;
static bool unified = true;
static int (*interceptor)(const char *call);

static _Thread_local context *stack[STACK_LIMIT];
static _Thread_local size_t depth;

void lock_state(void)
{
    system_lock();
    if (forbidden) {
        fputs("the driver was called after double_forbid_calls\n", stderr);
        abort();
    }
}

fy_cu_result misuse(fy_cu_result result)
{
    counts.misuses++;
    return result;
}

bool is_started(void)
{
    return started;
}

static fy_cu_result intercept(const char *call)
{
    return interceptor ? (fy_cu_result)interceptor(call) : FY_CUDA_SUCCESS;
}

fy_cu_result check_driver(const char *call)
{
    return started ? intercept(call) : misuse(FY_CUDA_ERROR_NOT_INITIALIZED);
}

fy_cu_result check_context(const context *checked)
{
    if (!checked)
        return misuse(FY_CUDA_ERROR_INVALID_CONTEXT);
    return checked->id ? checked->sticky : FY_CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

static fy_cu_result check_device(fy_cu_device device)
{
    return device >= 0 && device < DEVICES ? FY_CUDA_SUCCESS : misuse(FY_CUDA_ERROR_INVALID_DEVICE);
}

context *current_context(void)
{
    return depth > 0 ? stack[depth - 1] : NULL;
}

fy_cu_device device_of(const context *owner)
{
    return (fy_cu_device)(owner - primaries);
}

bool is_unified(void)
{
    return unified;
}

__attribute__((constructor)) static void read_environment(void)
{
    const char *setting = getenv("DOUBLE_NO_UVA");
    unified = !setting || strcmp(setting, "1") != 0;
}

fy_cu_result HOST_DRIVER_ABI cuInit(unsigned flags)
{
    LOCKED;
    TRY(intercept(__func__));
    TRY(flags == 0 ? init_result : misuse(FY_CUDA_ERROR_INVALID_VALUE));
    started = true;
    return FY_CUDA_SUCCESS;
}

fy_cu_result HOST_DRIVER_ABI cuGetErrorName(fy_cu_result result, const char **name)
{
#define NAME(constant, value) {#constant, value},
    static const struct {
        const char *name;
        fy_cu_result value;
    } names[] = {FY_CUDA_CONSTANTS(NAME) DOUBLE_CONSTANTS(NAME)};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        *name = names[i].name;
        if (names[i].value == result && strncmp(*name, "CUDA_", strlen("CUDA_")) == 0)
            return FY_CUDA_SUCCESS;
    }
    *name = NULL;
    return FY_CUDA_ERROR_INVALID_VALUE;
}

fy_cu_result HOST_DRIVER_ABI cuGetErrorString(fy_cu_result result, const char **meaning)
{
    TRY(cuGetErrorName(result, meaning));
    *meaning = "the test double refused";
    return FY_CUDA_SUCCESS;
}

fy_cu_result HOST_DRIVER_ABI cuDeviceGetCount(int *count)
{
    DRIVER_CALL;
    *count = DEVICES;
    return FY_CUDA_SUCCESS;
}

fy_cu_result HOST_DRIVER_ABI cuDeviceGet(fy_cu_device *device, int ordinal)
{
    DRIVER_CALL;
    *device = ordinal;
    return check_device(ordinal);
}

fy_cu_result HOST_DRIVER_ABI cuDeviceGetName(char *name, int size, fy_cu_device device)
{
    DRIVER_CALL;
    snprintf(name, (size_t)size, "Test double %d", device);
    return check_device(device);
}

fy_cu_result HOST_DRIVER_ABI cuDeviceGetAttribute(int *value, fy_cu_enum attribute,
                                                  fy_cu_device device)
{
    DRIVER_CALL;
    switch (attribute) {
    case FY_CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
        *value = unified;
        break;
    case FY_CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT: /* the second card drives a display */
        *value = device == 1;
        break;
    case FY_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        *value = 8;
        break;
    case FY_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        *value = 6;
        break;
    default:
        return misuse(FY_CUDA_ERROR_INVALID_VALUE);
    }
    return check_device(device);
}

fy_cu_result HOST_DRIVER_ABI cuDeviceTotalMem_v2(size_t *bytes, fy_cu_device device)
{
    DRIVER_CALL;
    *bytes = DOUBLE_CARD_BYTES;
    return check_device(device);
}

fy_cu_result HOST_DRIVER_ABI cuDevicePrimaryCtxGetState(fy_cu_device device, unsigned *flags,
                                                        int *active)
{
    DRIVER_CALL;
    TRY(check_device(device));
    *flags = 0;
    *active = primaries[device].id != 0;
    return FY_CUDA_SUCCESS;
}

fy_cu_result HOST_DRIVER_ABI cuDevicePrimaryCtxRetain(fy_cu_context *retained, fy_cu_device device)
{
    DRIVER_CALL;
    TRY(check_device(device));
    context *primary = &primaries[device];
    TRY(primary->sticky);
    if (!primary->id)
        primary->id = ++last_id;
    primary->retains++;
    counts.retains++;
    *retained = primary;
    return FY_CUDA_SUCCESS;
}

fy_cu_result HOST_DRIVER_ABI cuDevicePrimaryCtxRelease_v2(fy_cu_device device)
{
    DRIVER_CALL;
    TRY(check_device(device));
    if (primaries[device].retains == 0)
        return misuse(FY_CUDA_ERROR_INVALID_CONTEXT);
    counts.retains--;
    if (--primaries[device].retains == 0)
        double_reset(device);
    return FY_CUDA_SUCCESS;
}

fy_cu_result HOST_DRIVER_ABI cuCtxGetCurrent(fy_cu_context *current)
{
    DRIVER_CALL;
    *current = current_context();
    return FY_CUDA_SUCCESS;
}

fy_cu_result HOST_DRIVER_ABI cuCtxGetDevice(fy_cu_device *device)
{
    CONTEXT_CALL;
    *device = device_of(current_context());
    return FY_CUDA_SUCCESS;
}

fy_cu_result HOST_DRIVER_ABI cuCtxGetId(fy_cu_context asked, unsigned long long *id)
{
    DRIVER_CALL;
    asked = asked ? asked : current_context();
    if (!asked || !asked->id)
        return check_context(asked);
    *id = asked->id;
    return FY_CUDA_SUCCESS;
}

fy_cu_result HOST_DRIVER_ABI cuCtxPushCurrent_v2(fy_cu_context pushed)
{
    DRIVER_CALL;
    if (!pushed || depth == STACK_LIMIT)
        return misuse(FY_CUDA_ERROR_INVALID_VALUE);
    if (pushed->only_thread && pushed->only_thread != system_thread())
        return misuse(FY_CUDA_ERROR_INVALID_CONTEXT);
    stack[depth++] = pushed;
    return FY_CUDA_SUCCESS;
}

fy_cu_result HOST_DRIVER_ABI cuCtxPopCurrent_v2(fy_cu_context *popped)
{
    DRIVER_CALL;
    if (depth == 0)
        return misuse(FY_CUDA_ERROR_INVALID_CONTEXT);
    depth--;
    if (popped)
        *popped = stack[depth];
    return FY_CUDA_SUCCESS;
}

void double_reset(fy_cu_device device)
{
    LOCKED;
    context *primary = &primaries[device];
    destroy_streams(primary);
    destroy_modules(primary);
    destroy_memory(primary);
    *primary = (context){.retains = primary->retains};
}

void double_make_green(fy_cu_device device)
{
    LOCKED;
    primaries[device].only_thread = system_thread();
}

void double_break(fy_cu_device device, fy_cu_result sticky)
{
    LOCKED;
    primaries[device].sticky = sticky;
}

void double_intercept(int (*refuse)(const char *call))
{
    LOCKED;
    interceptor = refuse;
}

void double_set_unified(bool wanted)
{
    LOCKED;
    unified = wanted;
}

void double_set_init_result(fy_cu_result result)
{
    LOCKED;
    init_result = result;
}

void double_forbid_calls(void)
{
    LOCKED;
    forbidden = true;
}

double_counts double_count(void)
{
    LOCKED;
    return counts;
}
