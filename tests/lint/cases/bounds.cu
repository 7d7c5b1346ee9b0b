// expect: copy-out-of-bounds
// Sizes are compared whether they are constants or multiples of one unknown.
#include <cstdlib>
#include <vector>

__constant__ float taps[8];

void copies(int rows, int columns, int other)
{
    const size_t bytes = rows * columns * sizeof(float);
    float *device, *host = (float *)malloc(sizeof(float) * columns * rows), few[8];
    std::vector<float> line(columns);
    cudaMalloc(&device, bytes);
    cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(device + 1, host, bytes - sizeof(float), cudaMemcpyHostToDevice);
    cudaMemcpy(device, few, other * sizeof(float), cudaMemcpyHostToDevice);
    cudaMemcpy(device, line.data(), line.size() * sizeof(float), cudaMemcpyHostToDevice);
    cudaMemcpyToSymbol(taps, few, sizeof few / 2, sizeof few / 2);
    for (int i = 0; i < rows; i++)
        cudaMemcpy(device + i * columns, line.data(), columns * sizeof(float), cudaMemcpyDefault);
    for (size_t done = 0, next = 24; done < sizeof few; done += next) {
        if (next > sizeof few - done)
            next = sizeof few - done;
        cudaMemcpy((char *)few + done, device, next, cudaMemcpyDeviceToHost);
    }
#ifndef FIXED
    cudaMemcpy(device, host, rows * columns * sizeof(double), cudaMemcpyHostToDevice); // <- here
    cudaMemset(device + 1, 0, bytes);                                                  // <- here
    cudaMemcpy(line.data(), device, (columns + 1) * sizeof(float), cudaMemcpyDefault); // <- here
    cudaMemcpy(&few[4], device, sizeof few, cudaMemcpyDeviceToHost);                   // <- here
    cudaMemcpyToSymbol(taps, few, sizeof few, 4);                                      // <- here
    cudaMemcpy2D(few, 16, device, 16, 16, 3, cudaMemcpyDeviceToHost);                  // <- here
    cudaMemcpy(device, &host, bytes, cudaMemcpyHostToDevice);                          // <- here
#endif
    cudaFree(device);
    free(host);
}

void one_link_short(float **rows, float **table, void *device, int count)
{
    std::vector<float> line(count);
    cudaMemcpy(table, rows, count * sizeof *rows, cudaMemcpyHostToDevice);
    cudaMemcpy(device, rows, count * sizeof *rows, cudaMemcpyHostToDevice);
#ifndef FIXED
    cudaMemcpy(device, rows, count * count * sizeof(float), cudaMemcpyHostToDevice); // <- here
    cudaMemcpy(&line, rows[0], count * sizeof(float), cudaMemcpyDeviceToHost);       // <- here
#endif
}

void too_small(const double *host, int count)
{
    double *device;
#ifdef FIXED
    cudaMalloc(&device, count * sizeof *device);
#else
    cudaMalloc(&device, count);
#endif
    cudaMemcpy(device, host, count * sizeof *host, cudaMemcpyHostToDevice); // <- here
    cudaFree(device);
}
