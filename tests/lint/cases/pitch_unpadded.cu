// expect: pitch-ignored
// only warnings
// Rows of some widths need no padding, so the program works.
void square(const float *host)
{
    float *image;
    size_t pitch;
    cudaMallocPitch(&image, &pitch, 512 * sizeof(float), 512);
#ifndef FIXED
    cudaMemcpy(image, host, 512 * 512 * sizeof(float), cudaMemcpyHostToDevice); // <- here
#endif
    cudaFree(image);
}
