// expect: invalid-symbol
// A device variable is a name for the ...Symbol calls, and no address on the host.
__device__ float table[8];
__constant__ int limit;
__device__ __managed__ int shared_count;
float on_host[8];

__global__ void touch(float *items) { *items = 0; }
__global__ void count(int *total) { ++*total; }

template <class T> void set(const T &symbol, const T &given)
{
    cudaMemcpyToSymbol(symbol, &given, sizeof given);
}

void symbols(const void *any_symbol, float *host)
{
    float *address;
    set(limit, 4);
    cudaMemcpyToSymbol(table, host, sizeof table);
    cudaMemcpyToSymbol(any_symbol, host, 4);
    cudaMemcpyFromSymbol(host, table, 4, 4);
    cudaGetSymbolAddress((void **)&address, table);
    touch<<<1, 1>>>(address);
    count<<<1, 1>>>(&shared_count);
#ifndef FIXED
    touch<<<1, 1>>>(table);                             // <- here
    cudaMemcpy(host, &table[1], 4, cudaMemcpyDefault); // <- here
    cudaMemcpyToSymbol(&limit, host, 4);                // <- here
    cudaMemcpyToSymbol("limit", host, 4);               // <- here
    cudaMemcpyToSymbol(address, host, 4);               // <- here
    cudaMemcpyFromSymbol(host, on_host, 4);             // <- here
#endif
}
