#include "raw.h"

#include "kernel.h"

#ifdef __CUDACC__
/* Ends the calling function with `result`, after `call`, if the device is a GPU. */
#define ON_GPU(device, call, result) \
    if (is_gpu(device)) {            \
        require_cuda(call);          \
        return result;               \
    }
#else
#define ON_GPU(device, call, result) (void)(device)
#endif

static bool names_opencl(const char *name)
{
    return name && strncmp(name, "opencl", 6) == 0;
}

static ferry_device *open_opencl(const char *name)
{
    ferry_device *device = ferry_open(name);
    if (!device && (ferry_last_status() == FERRY_ERROR_NO_DRIVER ||
                    ferry_last_status() == FERRY_ERROR_NO_DEVICE)) {
        fprintf(stderr, "skipped: %s\n", ferry_last_error());
        exit(EXIT_NO_GPU);
    }
    return (ferry_device *)require_made(device);
}

ferry_device *raw_open(const char *name)
{
    ferry_device *device = names_opencl(name) ? open_opencl(name) : choose_device(name);
    ON_GPU(device, cudaFree(NULL), device); /* starts the runtime, off the clock */
    return device;
}

bool raw_is_cpu(const ferry_device *device)
{
    return !is_gpu(device) && !raw_is_opencl(device);
}

bool raw_is_opencl(const ferry_device *device)
{
    return device && names_opencl(ferry_device_name(device));
}

void *raw_alloc(const ferry_device *device, size_t size)
{
    if (raw_is_opencl(device))
        return require_made(ferry_alloc((ferry_device *)device, char, size));
    void *memory;
    ON_GPU(device, cudaMalloc(&memory, size), memory);
    memory = malloc(size);
    return require_memory(memory);
}

void raw_free(const ferry_device *device, void *memory)
{
    ON_GPU(device, cudaFree(memory), );
    if (raw_is_opencl(device))
        require_ok(ferry_free(memory));
    else
        free(memory);
}

void *raw_alloc_pinned(const ferry_device *device, size_t size)
{
    if (raw_is_opencl(device))
        return require_made(ferry_alloc_pinned((ferry_device *)device, char, size));
    void *memory;
    ON_GPU(device, cudaMallocHost(&memory, size), memory);
    memory = malloc(size);
    return require_memory(memory);
}

void raw_free_pinned(const ferry_device *device, void *memory)
{
    ON_GPU(device, cudaFreeHost(memory), );
    raw_free(device, memory);
}

static void copy_without_cuda(const ferry_device *device, void *to, const void *from, size_t size)
{
    if (raw_is_opencl(device))
        require_ok(ferry_copy(to, from, size));
    else
        memcpy(to, from, size);
}

void raw_upload(const ferry_device *device, void *to, const void *from, size_t size)
{
    ON_GPU(device, cudaMemcpy(to, from, size, cudaMemcpyHostToDevice), );
    copy_without_cuda(device, to, from, size);
}

void raw_download(const ferry_device *device, void *to, const void *from, size_t size)
{
    ON_GPU(device, cudaMemcpy(to, from, size, cudaMemcpyDeviceToHost), );
    copy_without_cuda(device, to, from, size);
}

void raw_wait(const ferry_device *device)
{
    ON_GPU(device, cudaStreamSynchronize(cudaStreamLegacy), );
}
