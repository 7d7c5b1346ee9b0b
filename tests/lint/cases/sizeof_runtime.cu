// expect: sizeof-pointer
// The size of a pointer is right only for memory that holds pointers.
#include <cuda.h>
#include <cuda_runtime.h>

#define CHECK(call) (void)(call)

struct grid {
    float *cells;
    int count;
};

__device__ float *symbol;

void keep(void *first, ...);

void right(float *d_items, float **d_rows, float *rows[], grid *d_grid, void *slot, int count)
{
    float fixed[16];
    keep(&d_rows, &slot);
    cudaMemcpy(d_items, fixed, sizeof fixed, cudaMemcpyDefault);
    cudaMemcpy(d_items, fixed, count * sizeof *d_items, cudaMemcpyDefault);
    cudaMalloc(&d_rows, count * sizeof(float *));
    cudaMalloc(&d_rows, count * sizeof d_items);
    cudaMalloc(&slot, sizeof(float *));
    cudaMemcpy(d_rows, rows, count * sizeof rows[0], cudaMemcpyDefault);
    cudaMemcpy(&d_grid->cells, &d_items, sizeof d_items, cudaMemcpyDefault);
    cudaMemset(d_grid, 0, sizeof d_grid->cells);
    cudaMemcpyToSymbol(symbol, &d_items, sizeof d_items);
}

void right_for_driver(CUdeviceptr table, CUdeviceptr block, CUdeviceptr *blocks)
{
    keep(&table);
    cuMemAlloc(&table, 4 * sizeof(CUdeviceptr));
    cuMemcpyHtoD(table, &block, sizeof block);
    cuMemcpyHtoD(table, blocks, 4 * sizeof *blocks);
}

#ifndef FIXED
template <typename T> void in_template(T *d_items, const T *items)
{
    cudaMemcpy(d_items, items, sizeof(items), cudaMemcpyDefault); // <- here
}

void wrong(float *d_items, float items[16], grid *d_grid, grid *host, CUdeviceptr block, int count)
{
    keep(&d_items, &d_grid, &block);
    const size_t bytes = count * sizeof(d_items); // <- here
    cudaMalloc(&d_items, bytes);
    CHECK(cudaMalloc((void **)&d_items, count * sizeof(float *))); // <- here
    cudaMemcpy(d_items, items, sizeof(items), cudaMemcpyDefault);  // <- here
    cudaMemcpyAsync(d_grid, host, sizeof host, cudaMemcpyDefault); // <- here
    cudaMalloc(&d_grid, sizeof(grid *));                           // <- here
    cudaMemset(host->cells, 0, sizeof host->cells);                // <- here
    cuMemAlloc(&block, sizeof items);                              // <- here
    cuMemsetD8(block, 0, sizeof block);                            // <- here
}
#endif
