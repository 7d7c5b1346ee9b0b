// expect: host-pointer-on-device
// flags: -std=c++17
// A lambda takes a host pointer to the device, by name or as 'this'.
#include <cstdlib>

template <class F> __global__ void each(F f) { f(threadIdx.x); }
template <class F> void for_all(F f) { each<<<1, 8>>>(f); }

struct ramp {
    int *cells;
    int step;

    void right()
    {
        int *const into = cells;
        for_all([=, by = step] __device__(int i) { into[i] = i * by; });
        for_all([*this] __device__(int i) { cells[i] = i * step; });
    }

#ifndef FIXED
    void wrong()
    {
        for_all([=] __device__(int i) { cells[i] = i * step; }); // <- here
    }
#endif
};

void fill(int *device)
{
    int *host = (int *)malloc(32);
    auto on_either = [=] __host__ __device__(int i) { host[i] = i; };
    on_either(0);
    ramp up = {device, 2};
    up.right();
#ifndef FIXED
    up.wrong();
    for_all([host] __device__(int i) { host[i] = i; }); // <- here
    for_all(on_either);                                 // <- here
    each<<<1, 8>>>(on_either);                          // <- here
#endif
    free(host);
}
