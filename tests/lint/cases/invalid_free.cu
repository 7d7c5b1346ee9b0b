// expect: invalid-free
// A pointer that has been moved is not the one to free.
void frees(int count, int skipped)
{
    float *both, *moved;
    cudaMalloc(&both, 2 * count * sizeof *both);
    cudaMalloc(&moved, 64);
    float *second = both + count;
    moved += skipped + 1;
    moved -= skipped;
#ifdef FIXED
    cudaFree(second - count);
    cudaFree(--moved);
#else
    cudaFree(second); // <- here
    cudaFree(moved);  // <- here
#endif
}
