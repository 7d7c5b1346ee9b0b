// expect: used-while-in-flight
// only warnings
// A download to pageable memory blocks in practice.
#include <cstdlib>
#include <vector>

#ifdef FIXED
#define DOWNLOAD(to) cudaMemcpy(to, device, sizeof(int), cudaMemcpyDeviceToHost)
#else
#define DOWNLOAD(to) cudaMemcpyAsync(to, device, sizeof(int), cudaMemcpyDeviceToHost)
#endif

int fetch(const int *device)
{
    int sum = 0, one, several[4], *later = NULL;
    int *heap = (int *)malloc(sizeof *heap);
    later = (int *)calloc(1, sizeof *later);
    std::vector<int> many(4);
    DOWNLOAD(many.data());
    sum += many[0]; // <- here
    DOWNLOAD(&one);
    sum += one; // <- here
    DOWNLOAD(several);
    sum += several[0]; // <- here
    DOWNLOAD(heap);
    sum += *heap; // <- here
    DOWNLOAD(later);
    sum += *(later + 0); // <- here
    free(heap);
    free(later);
    return sum;
}
