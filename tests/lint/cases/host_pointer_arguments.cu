// expect: host-pointer-on-device
// A host pointer reaches a kernel through a helper, a template, a macro, a member or a list.
#include <cstdio>
#include <cstdlib>
#include <vector>

#define LAUNCH(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)

struct view {
    float *items;
    float *host_copy;
};

template <class T> __global__ void clear(T *items) { *items = 0; }
__global__ void clear_view(view all) { all.items[0] = 0; }
__global__ void show(const void *tag, float *unused) { printf("%p %d\n", tag, unused == NULL); }

template <class T> void run(T *items) { clear<<<1, 1>>>(items); }

void right(float *given, bool on_device)
{
    float *pinned, *managed, *device, *either, local[4];
    float *registered = (float *)malloc(64);
    cudaMallocHost(&pinned, 64);
    cudaMallocManaged(&managed, 64);
    cudaMalloc(&device, 64);
    cudaHostRegister(registered, 64, cudaHostRegisterMapped);
    either = on_device ? device : local;
    run(given);
    run(pinned);
    run(managed);
    run(registered);
    if (on_device)
        run(either);
    clear_view<<<1, 1>>>(view{device, local});
    show<<<1, 1>>>(local, local);
    cudaFreeHost(pinned);
    cudaFree(managed);
    cudaFree(device);
}

#ifndef FIXED
void wrong(int count)
{
    float one, *heap = new float[count];
    std::vector<double> many(count);
    view all = {heap + 1, NULL};
    void *arguments[] = {&heap};
    LAUNCH(clear, &one);               // <- here
    run(heap);                         // <- here
    clear<<<1, 1>>>(many.data());      // <- here
    clear<<<1, 1>>>(&many[count / 2]); // <- here
    clear_view<<<1, 1>>>(all);         // <- here
    cudaLaunchKernel((void *)clear<float>, 1, 1, arguments); // <- here
    auto later = [&] { run(heap); };
    later(); // <- here
}
#endif
