// expect: host-pointer-on-device
// A __constant__ struct points at the host.
#include "../program.h"

struct Settings {
    const int *weights;
};

__constant__ Settings settings;

__global__ void weigh(int *out)
{
    *out = 2 * settings.weights[0];
}

int main()
{
    open_device();
    int *out = new_ints(1);
#ifdef FIXED
    const Settings wanted = {out};
#else
    const Settings wanted = {(int *)calloc(4, sizeof(int))};
#endif
    CHECK(cudaMemcpyToSymbol(settings, &wanted, sizeof wanted)); // <- here
    weigh<<<1, 1>>>(out);
    CHECK(cudaFree(out));
    return failed;
}
