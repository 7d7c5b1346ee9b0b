// expect: host-pointer-on-device
// The host pointer is a standard container's, or the kernel is Thrust's.
#include <array>
#include <memory>
#include <string>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>

template <class T> __global__ void first(const T *items, T *out) { *out = *items; }
__global__ void print(const char *text) { printf("%s", text); }
__global__ void set(float &one) { one = 0; }

struct look_up {
    const float *table;
    __host__ __device__ void operator()(float &item) const { item = table[(int)item]; }
};

void launches(float *out, char *letter, thrust::device_vector<float> &all)
{
    std::array<float, 4> fixed = {};
    std::unique_ptr<float[]> owned(new float[4]);
    std::unique_ptr<float, decltype(&cudaFree)> device(out, cudaFree);
    const std::string name = "name";
    first<<<1, 1>>>(device.get(), out);
    first<<<1, 1>>>(thrust::raw_pointer_cast(&all[1]), out);
    thrust::for_each(all.begin(), all.end(), look_up{out});
    thrust::copy(fixed.data(), fixed.data() + 4, all.begin());
    thrust::copy(all.begin(), all.end(), fixed.data());
#ifndef FIXED
    first<<<1, 1>>>(owned.get(), out);                                 // <- here
    first<<<1, 1>>>(name.c_str(), letter);                             // <- here
    first<<<1, 1>>>("name", letter);                                   // <- here
    set<<<1, 1>>>(fixed[1]);                                           // <- here
    thrust::for_each(all.begin(), all.end(), look_up{fixed.data()});   // <- here
    thrust::fill_n(thrust::device, fixed.data(), 4, 0.0f);             // <- here
    thrust::fill_n(thrust::device_ptr<float>(fixed.data()), 4, 0.0f);  // <- here
    print<<<1, 1>>>("name");                                           // <- here
    const cudaLaunchConfig_t shape = {};
    cudaLaunchKernelEx(&shape, first<float>, owned.get(), out); // <- here
#endif
}
