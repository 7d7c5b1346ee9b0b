// expect: pitch-ignored
// Rows from cudaMallocPitch are further apart than they are wide.
__global__ void shade(float *image, size_t stride) { image[blockIdx.x * stride] = 0; }

void images(float *host, int width, int height)
{
    const size_t row = width * sizeof(float);
    float *image;
    size_t pitch;
    cudaMallocPitch(&image, &pitch, row, height);
    cudaMemset(image, 0, pitch * height);
    cudaMemcpy(host, image, row, cudaMemcpyDeviceToHost);
    cudaMemcpy2D(image, pitch, host, row, row, height, cudaMemcpyHostToDevice);
    shade<<<height, 1>>>(image, pitch / sizeof(float));
#ifndef FIXED
    cudaMemcpy(image, host, width * height * sizeof(float), cudaMemcpyHostToDevice); // <- here
    cudaMemcpy2D(host, row, image, row, row, height, cudaMemcpyDeviceToHost);        // <- here
    shade<<<height, 1>>>(image, width);                                              // <- here
#endif
    cudaFree(image);
}

void flat_if_unpadded(int width, int height)
{
    const size_t row = width * sizeof(float);
    float *image, *host = new float[width * height];
    size_t pitch;
    cudaMallocPitch(&image, &pitch, row, height);
#ifndef FIXED
    cudaMemcpy2D(host, pitch, image, pitch, row, height, cudaMemcpyDeviceToHost); // <- here
#endif
    if (pitch == row)
        cudaMemcpy(image, host, row * height, cudaMemcpyHostToDevice);
    cudaFree(image);
    delete[] host;
}
