// expect: layout-mismatch
// A __constant__ variable crosses. A struct that each side keeps to itself may differ.
struct Private {
#ifdef __CUDA_ARCH__
    int lane;
#endif
    int total;
};

struct Limits {
#if defined(__CUDA_ARCH__) || defined(FIXED)
    float most;
#else
    double most; // <- here
#endif
};

__constant__ Limits limits;
