// Calls from threads other than the first.
#include "cases.h"
#include "workload.h"

#include <cuda.h>
#include <dlfcn.h>

// Looked up, not linked, so that the test starts where there is no driver.
#define DRIVER(name) \
    reinterpret_cast<decltype(&name)>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), #name))

static CUcontext current_context()
{
    CUcontext context = nullptr;
    CHECK_OK(DRIVER(cuCtxGetCurrent)(&context));
    return context;
}

static void check_context_kept()
{
    CUcontext before = current_context();
    ferry_device *device = ferry_open("cuda");
    CHECK(current_context() == before);
    host_parcel host(MANY_ITEMS);
    ferry_mirror *mirror = host.send(device);
    CHECK_OK(ferry_pull(mirror));
    CHECK(current_context() == before);
    CHECK_OK(ferry_release(mirror));
    CHECK_OK(ferry_close(device));
    CHECK(current_context() == before);
}

void context()
{
    here_and_on_a_new_thread(check_context_kept);
}

// Half of the threads send enough for ferry's own threads to share the work.
static void work_alone(ferry_device *device, cudaStream_t stream, int index)
{
    host_parcel host(index % 2 ? MANY_ITEMS : 4);
    for (int round = 1; round <= 3; round++) {
        const int value = 100 * index + round;
        host.items[1] = -value;
        ferry_mirror *mirror = host.send(device);
        host.items[1] = 0;
        CHECK_OK(ferry_pull_overwriting(mirror));
        check_round_trip(host, mirror, stream, value);
        CHECK(host.items[1] == -value);
        CHECK_OK(ferry_release(mirror));
    }
}

// On the shared device, or else each on one attached to its own stream.
static void work_together(ferry_device *shared)
{
    std::vector<std::thread> threads;
    for (int index = 0; index < 8; index++)
        threads.emplace_back([=] {
            cudaStream_t stream = make_stream(cudaStreamNonBlocking);
            ferry_device *own = shared ? nullptr : ferry_cuda_attach(stream);
            work_alone(shared ? shared : own, stream, index);
            CHECK_OK(ferry_close(own));
            CHECK_OK(cudaStreamDestroy(stream));
        });
    for (std::thread &each : threads)
        each.join();
}

void eight_threads()
{
    ferry_device *device = ferry_open("cuda");
    CHECK(device != nullptr);
    work_together(device);
    CHECK_OK(ferry_close(device));
    work_together(nullptr);
}

#if CUDA_VERSION >= 12050
// A stream on a few of the card's processors, whose context only one thread may have current.
void green_context()
{
    CUdevResource all;
    CUdevResource few;
    unsigned groups = 1;
    CUdevResourceDesc description = nullptr;
    CUgreenCtx green = nullptr;
    CUcontext context = nullptr;
    CUstream stream = nullptr;
    CHECK_OK(DRIVER(cuDeviceGetDevResource)(0, &all, CU_DEV_RESOURCE_TYPE_SM));
    CHECK_OK(DRIVER(cuDevSmResourceSplitByCount)(&few, &groups, &all, nullptr, 0, 8));
    CHECK_OK(DRIVER(cuDevResourceGenerateDesc)(&description, &few, 1));
    CHECK_OK(DRIVER(cuGreenCtxCreate)(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
    CHECK_OK(DRIVER(cuGreenCtxStreamCreate)(&stream, green, CU_STREAM_NON_BLOCKING, 0));
    CHECK_OK(DRIVER(cuCtxFromGreenCtx)(&context, green));
    CUcontext before = current_context();
    CHECK_OK(DRIVER(cuCtxSetCurrent)(context));

    for (cudaStream_t attached : {stream, cudaStreamLegacy}) {
        ferry_device *device = ferry_cuda_attach(attached);
        CHECK(device != nullptr);
        work_alone(device, attached, 1);
        CHECK_OK(ferry_close(device));
    }
    CHECK_OK(cudaStreamDestroy(stream));
    CHECK_OK(DRIVER(cuCtxSetCurrent)(before));
    CHECK_OK(DRIVER(cuGreenCtxDestroy)(green));
}
#else
void green_context()
{
    std::puts("skipped: this toolkit has no streams in green contexts");
}
#endif
