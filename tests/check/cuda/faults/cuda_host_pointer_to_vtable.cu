// expect: host-pointer-on-device
// says: ferry::send, in ferry.hpp, gives it the device's vtable
// An object with a virtual function is built on the host and uploaded by bytes.
#include "../program.h"

#include <new>

struct Shape {
    __host__ __device__ virtual int corners() const
    {
        return 0;
    }
};

__global__ void build(Shape *place)
{
    new (place) Shape;
}
__global__ void count(const Shape *shape, int *out)
{
    *out = shape->corners();
}

int main()
{
    open_device();
    Shape *shape = upload(Shape());
    int *out = new_ints(1);
#ifdef FIXED
    build<<<1, 1>>>(shape);
#endif
    count<<<1, 1>>>(shape, out); // <- here
    CHECK(cudaFree(out));
    CHECK(cudaFree(shape));
    return failed;
}
