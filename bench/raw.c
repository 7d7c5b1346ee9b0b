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

/* The driver maps pinned memory in pieces of this size. */
enum { PINNED_GRAIN = 2 << 20 };

static size_t pinned_here;

ferry_device *raw_open(const char *name)
{
    return choose_device(name);
}

void *raw_alloc(const ferry_device *device, size_t size)
{
    void *memory;
    ON_GPU(device, cudaMalloc(&memory, size), memory);
    memory = malloc(size);
    return require_memory(memory);
}

void raw_free(const ferry_device *device, void *memory)
{
    ON_GPU(device, cudaFree(memory), );
    free(memory);
}

void *raw_alloc_pinned(const ferry_device *device, size_t size)
{
    void *memory;
    size += PINNED_GRAIN - size % PINNED_GRAIN;
    pinned_here += size;
    ON_GPU(device, cudaMallocHost(&memory, size), memory);
    memory = malloc(size);
    return require_memory(memory);
}

void raw_upload(const ferry_device *device, void *to, const void *from, size_t size)
{
    ON_GPU(device, cudaMemcpy(to, from, size, cudaMemcpyHostToDevice), );
    memcpy(to, from, size);
}

void raw_download(const ferry_device *device, void *to, const void *from, size_t size)
{
    ON_GPU(device, cudaMemcpy(to, from, size, cudaMemcpyDeviceToHost), );
    memcpy(to, from, size);
}

static bool is_pinned(uintptr_t address)
{
#ifdef __CUDACC__
    cudaPointerAttributes attributes;
    if (cudaPointerGetAttributes(&attributes, (void *)address) == cudaSuccess)
        return attributes.type == cudaMemoryTypeHost;
    cudaGetLastError(); /* or the next launch would report it */
#endif
    (void)address;
    return false;
}

size_t raw_pinned_by_others(const ferry_device *device)
{
    FILE *maps = is_gpu(device) ? fopen("/proc/self/maps", "r") : NULL;
    if (!maps)
        return 0;
    size_t pinned = 0;
    char line[8192];
    while (fgets(line, sizeof line, maps)) { /* "begin-end rw-s ..." */
        char *rest;
        const uintptr_t begin = strtoull(line, &rest, 16);
        const uintptr_t end = strtoull(rest + 1, &rest, 16);
        if (strncmp(rest, " rw", 3) == 0 && is_pinned(begin))
            pinned += end - begin;
    }
    fclose(maps);
    return pinned > pinned_here ? pinned - pinned_here : 0;
}
