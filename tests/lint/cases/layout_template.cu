// expect: layout-mismatch
// The struct and the kernel are templates, whose instances exist only at the launch.
template <class T> struct Span {
#if defined(FIXED) || !defined(__CUDA_ARCH__)
    bool is_owner; // <- here
#endif
    T *items;
};

template <class T> __global__ void clear(Span<T> span) { *span.items = 0; }

void launch()
{
    clear<<<1, 1>>>(Span<float>{});
}
