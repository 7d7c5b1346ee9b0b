// expect: size-overflow
// Two ints are multiplied before the sizeof widens them.
static float *sheet(int rows, int columns)
{
    float *cells;
#ifdef FIXED
    cudaMalloc(&cells, sizeof *cells * rows * columns);
#else
    cudaMalloc(&cells, rows * columns * sizeof *cells); // <- here
#endif
    return cells;
}

float *poster() { return sheet(60000, 40000); }
