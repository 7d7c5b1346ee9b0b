// expect: double-free
// Twice on one path, however that path goes.
#include <utility>

void fatal(const char *why);

template <class T> struct owner {
    T *items = nullptr;
    explicit owner(int count) { cudaMalloc(&items, count * sizeof(T)); }
    ~owner()
    {
        if (items)
            cudaFree(items);
    }
};

struct mover {
    float *items;
    mover() { cudaMalloc(&items, 64); }
    mover(mover &&other) : items(std::exchange(other.items, nullptr)) {}
    ~mover() { cudaFree(items); }
};

struct sharer {
    float *items;
    bool is_copy = false;
    sharer() { cudaMalloc(&items, 64); }
    sharer(const sharer &other) : items(other.items), is_copy(true) {}
    ~sharer()
    {
        if (!is_copy)
            cudaFree(items);
    }
};

__global__ void use_owner(owner<int> all) { all.items[0] = 0; }
__global__ void use_sharer(sharer all) { all.items[0] = 0; }

static owner<int> make()
{
    owner<int> made(4);
    return made;
}

static void release(float *&items)
{
    cudaFree(items);
    items = nullptr;
}

void right(float *a, float *b, float *c, float *d, float **rows, int count, bool early)
{
    owner<int> made = make();
    mover first, second(std::move(first));
    sharer original;
    use_sharer<<<1, 1>>>(original);
    release(a);
    release(a);
    if (early)
        cudaFree(b);
    if (!early)
        cudaFree(b);
    if (count < 0) {
        cudaFree(c);
        fatal("a negative count");
    }
    cudaFree(c);
    for (int i = 0; i < count; i++) {
        cudaFree(rows[i]);
        if (i == count - 1)
            cudaFree(d);
    }
}

void either_way(float *items)
{
    const cudaError_t status = cudaDeviceSynchronize();
    if (status != cudaSuccess)
        cudaFree(items);
    if (status == cudaSuccess)
        cudaFree(items);
}

#ifndef FIXED
void wrong(float *a, float *b, float *c, float *d, int count, owner<int> &kept)
{
    float *alias = a;
    release(a);
    cudaFree(alias); // <- here
    if (count == 0)
        cudaFree(b);
    cudaFree(b); // <- here
    for (int i = 0; i < count; i++)
        cudaFreeHost(c); // <- here
    if (cudaDeviceSynchronize() != cudaSuccess)
        cudaFree(d);
    cudaFree(d);               // <- here
    use_owner<<<1, 1>>>(kept); // <- here
}

void copied()
{
    owner<int> first(4); // <- here
    owner<int> second = first;
}
#endif

#define CHECK_TWICE(call) if ((call) != cudaSuccess) cudaGetErrorString(call)

void tried_again_after_failure()
{
    float *items;
    cudaMalloc(&items, 64);
    CHECK_TWICE(cudaFree(items));
}
