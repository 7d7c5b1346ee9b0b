/* A map from handles or addresses to numbers, for any thread. An absent key has the value 0. */
#ifndef CHECK_CUDA_MAP_H
#define CHECK_CUDA_MAP_H

#include <pthread.h>
#include <stdint.h>

typedef struct map {
    pthread_mutex_t lock;
    void *tree;
} map;

#define EMPTY_MAP                       \
    {                                   \
        PTHREAD_MUTEX_INITIALIZER, NULL \
    }

uintptr_t map_get(map *m, uintptr_t key);

/* Returns the value that it had. If memory has run out, a new key stays absent. */
uintptr_t map_set(map *m, uintptr_t key, uintptr_t value);

#endif
