// expect: leak
// Memory that is freed, returned, stored or handed on is no leak.
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <vector>

#define CHECK(call)                                    \
    do {                                               \
        const cudaError_t status = (call);             \
        if (status != cudaSuccess) {                   \
            puts(cudaGetErrorString(status));          \
            exit(1);                                   \
        }                                              \
    } while (0)

void adopt(float *items);
__global__ void touch(float *items) { *items = 0; }

struct pair {
    float *first, *second;
};

static cudaError_t allocate(float **out) { return cudaMalloc(out, 64); }

float *handed_on(float **out, std::vector<float *> &all)
{
    static float *cached;
    float *a, *b, *c, *d, *e;
    CHECK(allocate(&a));
    CHECK(allocate(&b));
    CHECK(allocate(&c));
    CHECK(allocate(&d));
    CHECK(allocate(&e));
    CHECK(allocate(&cached));
    std::unique_ptr<float, decltype(&cudaFree)> guard(a, cudaFree);
    adopt(b);
    *out = c;
    all.push_back(d);
    return e;
}

pair returned()
{
    pair made;
    allocate(&made.first);
    allocate(&made.second);
    return made;
}

int cleaned_up(int count)
{
    float *a = NULL, *b = NULL;
    int result = -1;
    if (cudaMalloc(&a, 64) != cudaSuccess)
        return -1;
    if (allocate(&b))
        goto done;
    if (count == 0)
        goto done;
    touch<<<1, 1>>>(b);
    result = 0;
done:
    if (b)
        cudaFree(b);
    cudaFree(a);
    return result;
}

bool tested_for_null(bool wanted)
{
    float *a = NULL, *b = NULL;
    cudaMalloc(&a, 64);
    if (!a)
        return false;
    if (wanted)
        cudaMalloc(&b, 64);
    if (wanted)
        cudaFree(b);
    auto release = [&] { cudaFree(a); };
    release();
    return true;
}

[[noreturn]] void give_up();

int ended(int count)
{
    float *items;
    cudaMalloc(&items, 64);
    if (count < 0) {
        give_up();
        return 0;
    }
    return cudaFree(items);
}

template <class T> void failure_throws(T *host)
{
    T *items;
    cudaMalloc(&items, sizeof(T));
    if (cudaMemcpy(host, items, sizeof(T), cudaMemcpyDeviceToHost) != cudaSuccess)
        throw "cannot copy";
    cudaFree(items);
}

void *as_much_as_fits(size_t bytes)
{
    void *memory;
    cudaMalloc(&memory, bytes);
    while (cudaGetLastError() != cudaSuccess && bytes)
        cudaMalloc(&memory, bytes /= 2);
    return memory;
}

void freed_by_index(int count)
{
    float *all[3];
    cudaMalloc(&all[0], 64);
    cudaMalloc(&all[1], 64);
    cudaMalloc(&all[2], 64);
    for (int i = 0; i < count; i++)
        cudaFree(all[i]);
}

void freed_in_range()
{
    float *all[3];
    cudaMalloc(&all[0], 64);
    cudaMalloc(&all[1], 64);
    cudaMalloc(&all[2], 64);
    for (float *each : all)
        cudaFree(each);
}

#ifndef FIXED
int early(int count)
{
    float *items;
    CHECK(cudaMalloc(&items, 64)); // <- here
    touch<<<1, 1>>>(items);
    switch (count) {
    case 0:
        return 0;
    default:
        break;
    }
    CHECK(cudaFree(items));
    return 1;
}

cudaError_t second_fails()
{
    pair both;
    cudaError_t status = allocate(&both.first); // <- here
    if (status != cudaSuccess)
        return status;
    if ((status = allocate(&both.second)) != cudaSuccess)
        return status;
    cudaFree(both.second);
    return cudaFree(both.first);
}

void thrown(int count)
{
    float *items;
    cudaMalloc(&items, 64); // <- here
    if (count < 0)
        throw count;
    cudaFree(items);
}

void each_round(int rounds)
{
    float *items = NULL;
    for (int i = 0; i < rounds; i++)
        cudaMallocHost(&items, 64); // <- here
    cudaFreeHost(items);
}

void skipped(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        float *items;
        cudaMalloc(&items, 64); // <- here
        if (rand() % 2)
            continue;
        cudaFree(items);
    }
}
#endif
