// expect: layout-mismatch
// The kernel is stringified. A struct that no kernel takes may differ.
#define KERNEL(...) #__VA_ARGS__

const char *source = KERNEL(
    struct scratch { long sum; };
    typedef struct { long id; } tag;
    typedef struct { tag inner; } item;
    __kernel void clear(__global item *items) { items->inner.id = 0; });

struct scratch {
    char sum;
};

typedef struct {
#ifdef FIXED
    long long id;
#else
    int id; // <- here
#endif
} tag;

typedef struct {
    tag inner;
} item;
