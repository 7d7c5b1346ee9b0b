// expect: used-while-in-flight
// Memory from malloc is no longer pageable once it is registered, so this is an error.
#include <cstdlib>

int *fetch(const int *device, int *first)
{
    int *host = (int *)malloc(sizeof *host);
    cudaHostRegister(host, sizeof *host, cudaHostRegisterDefault);
    cudaMemcpyAsync(host, device, sizeof *host, cudaMemcpyDeviceToHost);
#ifdef FIXED
    cudaDeviceSynchronize();
#endif
    *first = *host; // <- here
    return host;
}
