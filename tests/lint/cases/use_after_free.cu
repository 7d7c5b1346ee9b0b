// expect: use-after-free
// Memory is freed by a call, by its owner's end, or with a temporary, and is then used.
#include <thrust/device_vector.h>
#include <utility>

__global__ void touch(float *items) { *items = 0; }

struct owner {
    float *items;
    owner() { cudaMalloc(&items, 64); }
    ~owner() { cudaFree(items); }
};

void right(int rounds, int count)
{
    float *front, *back;
    cudaMalloc(&front, 64);
    for (int i = 0; i < rounds; i++) {
        cudaMalloc(&back, 64);
        touch<<<1, 1>>>(front);
        cudaFree(front);
        front = back;
    }
    if (count > 16) {
        cudaFree(front);
        cudaMalloc(&front, count * sizeof *front);
    }
    touch<<<1, 1>>>(front);
    cudaFree(front);

    thrust::device_vector<float> kept;
    {
        thrust::device_vector<float> inner(count);
        back = thrust::raw_pointer_cast(inner.data());
        kept = std::move(inner);
    }
    touch<<<1, 1>>>(back);
    touch<<<1, 1>>>(owner().items);
    const owner &extended = owner();
    touch<<<1, 1>>>(extended.items);
}

void allocated_by_graph(cudaGraphExec_t graph, float *items)
{
    for (int i = 0; i < 2; i++) {
        cudaGraphLaunch(graph, 0);
        touch<<<1, 1>>>(items);
        cudaFree(items);
    }
}

#ifndef FIXED
static float *dangling(int count)
{
    thrust::device_vector<float> local(count);
    return thrust::raw_pointer_cast(local.data());
}

float wrong(float *given, float *host, int rounds)
{
    float *pinned, *borrowed = owner().items;
    touch<<<1, 1>>>(borrowed);    // <- here
    touch<<<1, 1>>>(dangling(4)); // <- here
    for (int i = 0; i < rounds; i++) {
        cudaMemcpy(host, given + 1, 4, cudaMemcpyDeviceToHost); // <- here
        if (i == 0)
            cudaFree(given);
    }
    cudaMallocHost(&pinned, 64);
    cudaFreeHost(pinned);
    return pinned[1]; // <- here
}
#endif
