// expect: device-pointer-on-host
// The host follows a device pointer, itself or through a helper or an algorithm.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <memory>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <vector>

struct list {
    int count;
    float *items;
    float fixed[4];

    int size() const { return count; }
};

template <class T> T *allocate(size_t count)
{
    void *memory = NULL;
    cudaMalloc(&memory, count * sizeof(T));
    return static_cast<T *>(memory);
}

static void zero(float *items, int count)
{
    while (count--)
        *items++ = 0;
}

__global__ void touch(float *items) { *items = 0; }

void right(bool on_host, float *given)
{
    list *all = allocate<list>(1);
    float *items = allocate<float>(8), *managed, *chosen = on_host ? given : items;
    cudaMallocManaged(&managed, 8 * sizeof *managed);
    zero(managed, 8);
    zero(items, 0);
    printf("%p %zu %d\n", &items[2], sizeof *items, items == given);
    touch<<<1, 1>>>(all->fixed);
    touch<<<1, 1>>>(&all[0].fixed[1]);
    cudaMemcpy(&all->items, &items, sizeof items, cudaMemcpyHostToDevice);
    thrust::reduce(thrust::device, items, items + 8);
    thrust::reduce(thrust::device_pointer_cast(items), thrust::device_pointer_cast(items + 8));
    if (on_host)
        chosen[0] = 1;
    cudaFree(managed);
    cudaFree(items);
    cudaFree(all);
}

static float first_of_either(const float *items)
{
    cudaPointerAttributes found;
    cudaPointerGetAttributes(&found, items);
    return found.type == cudaMemoryTypeDevice ? 0 : *items;
}

void asked()
{
    float *items = allocate<float>(8);
    std::vector<float *> copies(4, items);
    std::fill(copies.begin(), copies.end(), items);
    first_of_either(items);
    cudaFree(items);
}

#ifndef FIXED
#define OR_ABORT(call) ({ const cudaError_t status = (call); if (status) abort(); status; })

void through_the_library(std::vector<float> &host)
{
    float *items, *other = host.data();
    OR_ABORT(cudaMalloc(&items, 64));
    host.assign(items, items + 4);              // <- here
    std::copy(host.begin(), host.end(), items); // <- here
    sscanf("1", "%f", items);                   // <- here
    std::swap(items, other);
    std::unique_ptr<float[], decltype(&cudaFree)> owner(other, cudaFree);
    owner[1] = items[1]; // <- here
}

void wrong(int count, float *host)
{
    list *all = allocate<list>(1), copy;
    float *items = allocate<float>(count);
    thrust::device_vector<float> many(count);
    for (int i = 0; i < count; i++)
        host[i] += items[i];                  // <- here
    zero(items, count);                       // <- here
    memset(items, 0, count * sizeof *items);  // <- here
    printf("%d\n", all->size());              // <- here
    cudaFree(all->items);                     // <- here
    copy = *all;                              // <- here
    std::sort(items, items + count);          // <- here
    thrust::reduce(items, items + count);     // <- here
    thrust::reduce(thrust::host, items, items + count); // <- here
    *host = *thrust::raw_pointer_cast(many.data()); // <- here
    std::vector<float> fetched(items, items + count); // <- here
    printf("%s", (char *)items);              // <- here
    cudaFree(items);
    cudaFree(all);
}

float downloaded(list *device)
{
    list there = {4, allocate<float>(4)}, back;
    cudaMemcpy(device, &there, sizeof there, cudaMemcpyHostToDevice);
    cudaMemcpy(&back, device, sizeof back, cudaMemcpyDeviceToHost);
    return back.items[0]; // <- here
}

class grid {
    float *cells;

  public:
    grid() { cudaMalloc(&cells, 64); }
    ~grid() { cudaFree(cells); }
    float first() const { return cells[0]; } // <- here
};

static int *counters;
void start() { cudaMalloc(&counters, 64); }
int total() { return counters[0]; } // <- here
#endif
