// Memory stays flat over many small rounds.
#include "cases.h"
#include "workload.h"

#include <unistd.h>

#include <fstream>

// The first rounds fill the pools. One malloc lost in each of the rest would pass the slack.
constexpr int ROUNDS = 100'000, FIRST_ROUNDS = 20'000;
constexpr size_t HOST_SLACK = 1 << 20;

static void run_rounds(ferry_device *const (&devices)[2], int first, int last)
{
    host_parcel host(4);
    for (int round = first; round < last; round++) {
        host.root.value = host.items.front() = host.items.back() = round;
        ferry_mirror *mirror = host.send(devices[round % 2]);
        host.root.value = host.items.front() = host.items.back() = -1;
        CHECK_OK(ferry_pull_overwriting(mirror));
        CHECK(host.holds(round));
        CHECK_OK(ferry_release(mirror));
    }
}

static size_t host_resident_bytes()
{
    size_t all_pages = 0, resident_pages = 0;
    std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
    return resident_pages * static_cast<size_t>(getpagesize());
}

static size_t free_on_card()
{
    size_t available = 0, total = 0;
    CHECK_OK(cudaMemGetInfo(&available, &total));
    return available;
}

void soak()
{
    cudaStream_t stream = make_stream(cudaStreamNonBlocking);
    ferry_device *const devices[] = {ferry_open("cuda"), ferry_cuda_attach(stream)};
    run_rounds(devices, 0, FIRST_ROUNDS);
    const size_t free_before = free_on_card(), resident_before = host_resident_bytes();
    run_rounds(devices, FIRST_ROUNDS, ROUNDS);
    const size_t free_after = free_on_card(), resident_after = host_resident_bytes();
    std::printf(
        "resident on the host: %zu bytes, then %zu\nfree on the card: %zu bytes, then %zu\n",
        resident_before, resident_after, free_before, free_after);
    CHECK(resident_before > 0 && resident_after <= resident_before + HOST_SLACK);
    CHECK(free_after >= free_before);
    for (ferry_device *device : devices)
        CHECK_OK(ferry_close(device));
    CHECK_OK(cudaStreamDestroy(stream));
}
