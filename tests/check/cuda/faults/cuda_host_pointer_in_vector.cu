// expect: host-pointer-on-device
// says: a container cannot be copied by bytes: ferry::send
// A std::vector is uploaded by bytes.
#include "../program.h"

#include <vector>

__global__ void first(int *const *begin, int *out)
{
    *out = **begin;
}

int main()
{
    open_device();
    const std::vector<int> values = {1, 2, 3};
    int *out = new_ints(1);
#ifdef FIXED
    int *elements = new_ints(values.size());
    auto *on_device = upload(elements);
#else
    auto *on_device = upload(values);
#endif
    first<<<1, 1>>>((int **)on_device, out); // <- here
    CHECK(cudaDeviceSynchronize());
#ifdef FIXED
    CHECK(cudaFree(elements));
#endif
    CHECK(cudaFree(on_device));
    CHECK(cudaFree(out));
    return failed;
}
