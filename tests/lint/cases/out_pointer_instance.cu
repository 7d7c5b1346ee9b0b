// expect: not-a-pointer-variable
// Only an instance of the template shows that the member does not point to a pointer.
template <class T> struct array {
    T *items;
#ifdef FIXED
    void make() { cudaMalloc((void **)&items, 64); }
#else
    void make() { cudaMalloc((void **)items, 64); } // <- here
#endif
};

void use(array<int> &numbers) { numbers.make(); }
