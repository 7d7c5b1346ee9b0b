#include "support/target.h"

#include "support/host.h"
#include "support/opencl.h"

#include <stdio.h>

typedef struct target {
    const char *name, *device;
    bool optional, survives_fork;
    const char *links, *build_options; /* OpenCL's, and Oclgrind's */
    bool (*load)(void);
    /* 0 on success. */
    int (*read)(void *to, const void *device_address, size_t size);
    int (*write)(void *device_address, const void *from, size_t size);
} target;

static target chosen;

#define LOAD(pointer, symbol) host_load_function(HOST_CUDA_DRIVER, symbol, (void *)&(pointer))

static int copy_plainly(void *to, const void *from, size_t size)
{
    memcpy(to, from, size);
    return 0;
}

static bool load_cpu(void)
{
    chosen.read = chosen.write = copy_plainly;
    return true;
}

static bool load_double(void)
{
    return LOAD(chosen.read, "double_read") && LOAD(chosen.write, "double_write");
}

static struct {
    void *context;
    int(HOST_DRIVER_ABI *retain)(void **context, int ordinal);
    int(HOST_DRIVER_ABI *push)(void *context);
    int(HOST_DRIVER_ABI *pop)(void **context);
    int(HOST_DRIVER_ABI *synchronize)(void);
    int(HOST_DRIVER_ABI *download)(void *to, uintptr_t from, size_t size);
    int(HOST_DRIVER_ABI *upload)(uintptr_t to, const void *from, size_t size);
} cuda;

/* Leaves no context current, so that ferry cannot lean on ours. */
static int leave_cuda(int result)
{
    void *context = NULL;
    const int waited = cuda.synchronize();
    return cuda.pop(&context) || waited || result;
}

static int read_cuda(void *to, const void *from, size_t size)
{
    return cuda.push(cuda.context) || leave_cuda(cuda.download(to, (uintptr_t)from, size));
}

static int write_cuda(void *to, const void *from, size_t size)
{
    return cuda.push(cuda.context) || leave_cuda(cuda.upload((uintptr_t)to, from, size));
}

static bool load_cuda(void)
{
    chosen.read = read_cuda;
    chosen.write = write_cuda;
    return LOAD(cuda.retain, "cuDevicePrimaryCtxRetain") &&
           LOAD(cuda.push, "cuCtxPushCurrent_v2") && LOAD(cuda.pop, "cuCtxPopCurrent_v2") &&
           LOAD(cuda.synchronize, "cuCtxSynchronize") && LOAD(cuda.download, "cuMemcpyDtoH_v2") &&
           LOAD(cuda.upload, "cuMemcpyHtoD_v2") && cuda.retain(&cuda.context, 0) == 0;
}

static bool load_opencl(void)
{
    chosen.read = opencl_read;
    chosen.write = opencl_write;
    return opencl_start();
}

/* Its double runs none of our kernels. */
static int copy_through_ferry(void *to, const void *from, size_t size)
{
    return (int)ferry_copy(to, from, size);
}

static bool load_opencl_double(void)
{
    chosen.read = chosen.write = copy_through_ferry;
    return true;
}

#define OPENCL .device = "opencl", .load = load_opencl

static const target targets[] = {
    {.name = "cpu", .device = "cpu", .survives_fork = true, .load = load_cpu},
    {.name = "double", .device = "cuda", .load = load_double},
    {.name = "cuda", .device = "cuda", .optional = true, .load = load_cuda},
    {.name = "opencl_address", OPENCL, .optional = true, .links = "address"},
    {.name = "opencl_offset", OPENCL, .optional = true, .links = "offset"},
    {.name = "opencl_double_address",
     .device = "opencl",
     .links = "address",
     .load = load_opencl_double},
    {.name = "opencl_double_offset",
     .device = "opencl",
     .links = "offset",
     .load = load_opencl_double},
    {.name = "oclgrind", OPENCL, .links = "offset"},
    {.name = "oclgrind_32",
     OPENCL,
     .links = "offset",
     .build_options = "-triple spir-unknown-unknown"},
};

static target_state prepare(void)
{
    host_set_variable("FERRY_OPENCL_LINKS", chosen.links);
    host_set_variable("OCLGRIND_BUILD_OPTIONS", chosen.build_options);
    ferry_device *device = target_open();
    if (!device) {
        const ferry_status why = ferry_last_status();
        const bool absent = why == FERRY_ERROR_NO_DRIVER || why == FERRY_ERROR_NO_DEVICE;
        (void)fprintf(stderr, "%s: %s\n", chosen.name, ferry_last_error());
        return absent && chosen.optional ? TARGET_ABSENT : TARGET_BROKEN;
    }
    const bool loaded = chosen.load();
    if (!loaded)
        (void)fprintf(stderr, "%s: the driver gives no way to device memory\n", chosen.name);
    return ferry_close(device) == FERRY_OK && loaded ? TARGET_READY : TARGET_BROKEN;
}

target_state target_choose(const char *name)
{
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) {
        if (strcmp(name, targets[i].name) == 0) {
            chosen = targets[i];
            return prepare();
        }
    }
    (void)fprintf(stderr, "no target is called \"%s\"\n", name);
    return TARGET_BROKEN;
}

void target_finish(void)
{
    opencl_stop();
}

const char *target_name(void)
{
    return chosen.name;
}

ferry_device *target_open(void)
{
    return ferry_open(chosen.device);
}

bool target_is_opencl(void)
{
    return chosen.links != NULL;
}

bool target_links_are_offsets(void)
{
    return chosen.links && strcmp(chosen.links, "offset") == 0;
}

bool target_survives_fork(void)
{
    if (!HOST_FORKS)
        (void)fputs("this test needs fork, which this system lacks\n", stderr);
    return HOST_FORKS && chosen.survives_fork;
}

bool target_read(void *to, const void *device_address, size_t size)
{
    return device_address && chosen.read(to, device_address, size) == 0;
}

bool target_write(void *device_address, const void *from, size_t size)
{
    return device_address && chosen.write(device_address, from, size) == 0;
}

bool target_follow(const ferry_mirror *mirror, const void *device_slot, void *to, size_t size)
{
    if (target_is_opencl())
        return opencl_follow(mirror, device_slot, to, size);
    uintptr_t bits = 0;
    return target_read(&bits, device_slot, sizeof bits) &&
           target_read(to, target_decode_link(mirror, bits), size);
}

/* What a link counts from. */
static uintptr_t link_origin(const ferry_mirror *mirror)
{
    return target_links_are_offsets() ? (uintptr_t)ferry_where(ferry_root(mirror)).base : 0;
}

char *target_decode_link(const ferry_mirror *mirror, uintptr_t bits)
{
    return bits ? (char *)(link_origin(mirror) + bits) : NULL;
}

uintptr_t target_encode_link(const ferry_mirror *mirror, const void *device_address)
{
    return device_address ? (uintptr_t)device_address - link_origin(mirror) : 0;
}
