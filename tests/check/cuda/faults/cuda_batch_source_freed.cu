// expect: freed-while-in-flight
// A batch may read its source after the call, unless it is told not to.
#include "../program.h"

int main()
{
    open_device();
#if CUDA_VERSION >= 13000
    cudaStream_t stream = new_stream();
    void *to = new_ints(64), *host = calloc(64, sizeof(int));
    const void *from = host;
    size_t size = 64 * sizeof(int), first = 0;
    cudaMemcpyAttributes how = {};
#ifdef FIXED
    how.srcAccessOrder = cudaMemcpySrcAccessOrderDuringApiCall;
#else
    how.srcAccessOrder = cudaMemcpySrcAccessOrderAny;
#endif
    CHECK(cudaMemcpyBatchAsync(&to, &from, &size, 1, &how, &first, 1, stream));
    free(host); // <- here
    CHECK(cudaStreamSynchronize(stream));
    CHECK(cudaFree(to));
#else
    exit(77);
#endif
    return failed;
}
