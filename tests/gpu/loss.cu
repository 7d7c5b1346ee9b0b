// A device that is lost under live mirrors.
#include "cases.h"
#include "workload.h"

#include <sys/mman.h>

static void check_lost_and_close(ferry_device *device, ferry_mirror *mirror, const char *cause)
{
    CHECK(ferry_pull(mirror) == FERRY_ERROR_DEVICE_LOST);
    CHECK(last_failure_is(FERRY_ERROR_DEVICE_LOST, cause));
    CHECK(ferry_push(mirror) == FERRY_ERROR_DEVICE_LOST);
    CHECK(ferry_alloc(device, char, 1) == nullptr);
    CHECK(last_failure_is(FERRY_ERROR_DEVICE_LOST, cause));
    CHECK_OK(ferry_release(mirror));
    CHECK_OK(ferry_close(device));
}

// One device finds the context gone. The other two find it made anew, with the program's memory
// where theirs was.
void reset()
{
    host_parcel host(4);
    ferry_device *devices[] = {ferry_open("cuda"), ferry_open("cuda"),
                               ferry_cuda_attach(make_stream(cudaStreamNonBlocking))};
    ferry_mirror *mirrors[] = {host.send(devices[0]), host.send(devices[1]), host.send(devices[2])};
    CHECK_OK(cudaDeviceReset());
    CHECK(ferry_alloc_pinned(devices[0], char, 1) == nullptr);
    CHECK(last_failure_is(FERRY_ERROR_DEVICE_LOST, "reset"));
    check_lost_and_close(devices[0], mirrors[0], "reset");

    constexpr size_t size = 2 << 20;
    void *programs[4];
    for (void *&each : programs)
        CHECK_OK(cudaMalloc(&each, size));
    check_lost_and_close(devices[1], mirrors[1], "reset");
    check_lost_and_close(devices[2], mirrors[2], "reset");
    for (void *each : programs) {
        CHECK_OK(cudaMemset(each, 0, size));
        CHECK_OK(cudaFree(each));
    }
    check_ordering_and_close(ferry_open("cuda"), nullptr);

    CHECK_OK(cudaDeviceReset());
    check_ordering_and_close(ferry_open("cuda"), nullptr);
}

// The second device learns of the fault only after the first has.
void fault()
{
    host_parcel host(MANY_ITEMS);
    ferry_device *device = ferry_open("cuda"), *attached = ferry_cuda_attach(nullptr);
    ferry_mirror *mirror = host.send(device), *other = host.send(attached);
    launch_poke(nullptr, nullptr, 1);
    CHECK(ferry_pull(mirror) == FERRY_ERROR_DEVICE_LOST);
    CHECK(last_failure_is(FERRY_ERROR_DEVICE_LOST, "has no undescribed word"));
    check_lost_and_close(device, mirror, "CUDA_ERROR_ILLEGAL_ADDRESS");
    check_lost_and_close(attached, other, "CUDA_ERROR_ILLEGAL_ADDRESS");
    CHECK(host.holds(0));
}

struct forgetful {
    int level;
    int *forgotten;
};

// ferry-lint: ignore undescribed-pointer
FERRY_TYPE(forgetful, forgetful, f)
{
    (void)f;
}

static __global__ void follow_forgotten(forgetful *root)
{
    root->level = *root->forgotten;
}

// The page is readable when ferry looks, but not for the kernel, even on a GPU that sees host
// memory.
void forgotten_pointer()
{
    void *page = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(page != MAP_FAILED);
    static forgetful root = {0, static_cast<int *>(page)};
    ferry_device *device = ferry_open("cuda");
    ferry_mirror *mirror = ferry_send(device, &root, forgetful);
    CHECK(mirror != nullptr);
    follow_forgotten<<<1, 1>>>(static_cast<forgetful *>(ferry_root(mirror)));
    CHECK(cudaDeviceSynchronize() != cudaSuccess);
    CHECK_OK(mprotect(page, 4096, PROT_READ));
    CHECK(ferry_wait(device) == FERRY_ERROR_DEVICE_LOST);
    CHECK(last_failure_is(FERRY_ERROR_DEVICE_LOST, "the forgetful at"));
    check_lost_and_close(device, mirror, "CUDA_ERROR_ILLEGAL_ADDRESS");
}
