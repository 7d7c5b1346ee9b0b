// expect: copy-direction
// The first thread has ended. The checker must still read the process, to tell that an address is
// the host's, and its executable, to find the line.
#define _GNU_SOURCE
#include "double.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

static void *clear(void *first_thread)
{
    pthread_join((pthread_t)first_thread, NULL);
#ifdef FIXED
    void *block = (void *)DEVICE_START;
#else
    void *block = mmap(NULL, DEVICE_SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
#endif
    PLAY(RUNTIME, cudaMemset_v3020, block, 0, DEVICE_SIZE); // <- here
    return NULL;
}

int main(void)
{
    play_start();
    pthread_t heir;
    if (pthread_create(&heir, NULL, clear, (void *)pthread_self()) != 0)
        abort();
    pthread_exit(NULL);
}
