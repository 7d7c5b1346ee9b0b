#include "runtime.h"

#include "kernel.h"
#include "stopwatch.h"

#ifdef __CUDACC__

enum { REPEATS = 1000 };

static cudaStream_t stream;

ferry_device *runtime_attach(void)
{
    cudaMemPool_t pool;
    uint64_t keep_everything = UINT64_MAX;
    require_cuda(cudaDeviceGetDefaultMemPool(&pool, 0));
    require_cuda(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_everything));
    require_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    ferry_device *device = ferry_cuda_attach(stream);
    require(device != NULL, ferry_last_error());
    return device;
}

template <typename Action> static double time_each(Action action)
{
    const double start = now();
    for (int i = 0; i < REPEATS; i++)
        action();
    return (now() - start) / REPEATS;
}

/* Without the neighbour, each pair would map and unmap a whole piece of memory. */
template <typename Take, typename Give> static double time_pairs(Take take, Give give)
{
    void *neighbour, *block;
    require_cuda(take(&neighbour));
    const double seconds = time_each([&] {
        require_cuda(take(&block));
        require_cuda(give(block));
    });
    require_cuda(give(neighbour));
    require_cuda(cudaStreamSynchronize(stream));
    return seconds;
}

double runtime_try(void *call)
{
    switch (*(const runtime_call *)call) {
    case RUNTIME_MALLOC_ASYNC:
        return time_pairs([](void **block) { return cudaMallocAsync(block, PAIR_BYTES, stream); },
                          [](void *block) { return cudaFreeAsync(block, stream); });
    case RUNTIME_MALLOC:
        return time_pairs([](void **block) { return cudaMalloc(block, PAIR_BYTES); }, cudaFree);
    default:
        return time_pairs(
            [](void **block) { return cudaHostAlloc(block, PAIR_BYTES, cudaHostAllocMapped); },
            cudaFreeHost);
    }
}

size_t runtime_count_on_device(char *const *addresses, size_t count)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        cudaPointerAttributes attributes;
        require_cuda(cudaPointerGetAttributes(&attributes, addresses[i]));
        found += attributes.type == cudaMemoryTypeDevice;
    }
    return found;
}

#else /* no GPU can be opened, so nothing reaches these */

static _Noreturn void refuse(void)
{
    fprintf(stderr, "error: %s\n", why_no_gpu());
    exit(EXIT_NO_GPU);
}

ferry_device *runtime_attach(void)
{
    refuse();
}

double runtime_try(void *call)
{
    (void)call;
    refuse();
}

size_t runtime_count_on_device(char *const *addresses, size_t count)
{
    (void)addresses;
    (void)count;
    refuse();
}

#endif
