// expect: host-pointer-on-device
// What is uploaded holds a host pointer, and a kernel follows it.
#include <cstdlib>
#include <string>
#include <vector>

struct row {
    int count;
    float *cells;
    const char *label; // no kernel reads it
};

struct shape {
    __host__ __device__ virtual float area() const { return 0; }
};

__constant__ row fixed_row;

__global__ void first(const row *rows) { rows->cells[0] = 0; }
__global__ void corner(float **rows) { rows[0][0] = 0; }
__global__ void attach(row *target, float *cells) { target->cells = cells; }
__global__ void from_constant() { fixed_row.cells[0] = 0; }

void right(row *device, float *cells, int count)
{
    row host = {4, (float *)malloc(16), "host"};
    cudaMemcpy(device, &host, sizeof host, cudaMemcpyHostToDevice);
    cudaMemcpy(&device->cells, &cells, sizeof cells, cudaMemcpyHostToDevice);
    first<<<1, 1>>>(device);

    row *all = (row *)malloc(count * sizeof *all), *moved;
    cudaMalloc(&moved, count * sizeof *all);
    for (int i = 0; i < count; i++)
        all[i].cells = (float *)malloc(16);
    cudaMemcpy(moved, all, count * sizeof *all, cudaMemcpyHostToDevice);
    for (int i = 0; i < count; i++)
        cudaMemcpy(&moved[i].cells, &cells, sizeof cells, cudaMemcpyHostToDevice);
    first<<<1, 1>>>(moved);

    cudaMemcpy(moved, &host, sizeof host, cudaMemcpyHostToDevice);
    attach<<<1, 1>>>(moved, cells);
    first<<<1, 1>>>(moved);
    cudaFree(moved);
}

void replaced_in_range(row *device, float *cells, int count)
{
    std::vector<row> all(count);
    for (row &each : all)
        each.cells = new float[4];
    for (row &each : all)
        each.cells = cells;
    cudaMemcpy(device, all.data(), count * sizeof(row), cudaMemcpyHostToDevice);
    first<<<1, 1>>>(device);
}

static void upload(void *device, const void *host, size_t bytes)
{
    cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice);
}

#ifndef FIXED
void filled_in_range(row *device, int count)
{
    std::vector<row> all(count);
    for (row &each : all)
        each.cells = new float[4];
    cudaMemcpy(device, all.data(), count * sizeof(row), cudaMemcpyHostToDevice); // <- here
    first<<<1, 1>>>(device);
}

void appended(row *device, int count)
{
    std::vector<row> all;
    for (int i = 0; i < count; i++)
        all.push_back({i, new float[i], nullptr});
    cudaMemcpy(device, all.data(), count * sizeof(row), cudaMemcpyHostToDevice); // <- here
    first<<<1, 1>>>(device);
}

void behind_void(void *device)
{
    shape one;
    upload(device, &one, sizeof one); // <- here
}

void array_of_structs(row *device, int count)
{
    std::vector<row> all(count);
    for (int i = 0; i < count; i++) {
        all[i].count = i;
        all[i].cells = new float[i];
    }
    cudaMemcpy(device, all.data(), count * sizeof(row), cudaMemcpyHostToDevice); // <- here
    first<<<1, 1>>>(device);
}

void table(float **device)
{
    float a[4], b[4], *rows[] = {a, b};
    cudaMemcpyAsync(device, rows, sizeof rows, cudaMemcpyHostToDevice); // <- here
    corner<<<1, 1>>>(device);
}

void constant()
{
    row host;
    host.cells = (float *)malloc(16);
    cudaMemcpyToSymbol(fixed_row, &host, sizeof host); // <- here
    from_constant<<<1, 1>>>();
}

void managed()
{
    row *shared;
    cudaMallocManaged(&shared, sizeof *shared);
    shared->cells = (float *)malloc(16);
    first<<<1, 1>>>(shared); // <- here
    cudaFree(shared);
}

void by_type(void *device, const std::vector<float> &many, const std::vector<std::string> &names,
             const shape *shapes)
{
    cudaMemcpy(device, &many, sizeof many, cudaMemcpyHostToDevice);                 // <- here
    cudaMemcpy(device, names.data(), sizeof(std::string), cudaMemcpyHostToDevice); // <- here
    cudaMemcpy(device, shapes, 4 * sizeof *shapes, cudaMemcpyHostToDevice);         // <- here
}
#endif
