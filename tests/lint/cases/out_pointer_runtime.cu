// expect: not-a-pointer-variable
// What the runtime's allocators may be given, and what they may not.
#include <cstdint>
#include <cuda_runtime.h>

#define ALLOCATE(where) cudaMalloc((void **)(where), 64)

void keep(void *first, ...);

struct owner {
    float *data;
    bool flag[4];

    void grow()
    {
        cudaMalloc(&data, 64);
#ifndef FIXED
        cudaMallocHost(reinterpret_cast<void **>(&flag), 4);   // <- here
        cudaMalloc(reinterpret_cast<void **>(this->data), 64); // <- here
#endif
    }
};

template <typename T> void in_template(T handle, size_t count)
{
    T *items;
#ifndef FIXED
    cudaMalloc((void **)items, count * sizeof(T)); // <- here
#endif
    cudaMalloc((void **)&items, count * sizeof(T));
    cudaMalloc((void **)&handle, count);
    cudaFree(items);
}

void right(void *opaque, float **out, float *&reference, float parameter[], float *table[],
           char *base)
{
    float *rows[2], **next;
    uintptr_t address;
    owner first_member;
    keep(rows, &address, &parameter);
    next = rows;
    ALLOCATE(opaque);
    ALLOCATE(out);
    ALLOCATE(&reference);
    ALLOCATE(&parameter);
    ALLOCATE(table + 1);
    ALLOCATE(base + 8);
    ALLOCATE(rows);
    ALLOCATE(&rows[1]);
    ALLOCATE(next);
    ALLOCATE(&address);
    ALLOCATE(&first_member);
}

#ifndef FIXED
void wrong(float *parameter)
{
    bool flag[1], longer[8];
    double value;
    void *untyped = NULL;
    float **rows;
    ALLOCATE(&flag);                            // <- here
    ALLOCATE(longer);                           // <- here
    ALLOCATE(&value);                           // <- here
    ALLOCATE(&parameter[0]);                    // <- here
    ALLOCATE(untyped);                          // <- here
    cudaMalloc(rows, 64);                       // <- here
    cudaMallocAsync((void **)parameter, 64, 0); // <- here
}
#endif
