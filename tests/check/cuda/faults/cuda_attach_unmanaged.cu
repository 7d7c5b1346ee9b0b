// expect: call-failed
// says: which is device memory
// Memory that is not managed is attached to a stream.
#include "../program.h"

int main()
{
    open_device();
    int *values = new_ints(1024);
#ifndef FIXED
    CHECK(cudaStreamAttachMemAsync(cudaStreamPerThread, values)); // <- here
#endif
    CHECK(cudaFree(values));
    return failed;
}
