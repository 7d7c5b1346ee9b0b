#include "map.h"

#include <search.h>
#include <stdlib.h>

typedef struct pair {
    uintptr_t key, value;
} pair;

static int by_key(const void *a, const void *b)
{
    const pair *left = a, *right = b;
    return (left->key > right->key) - (left->key < right->key);
}

static pair *find(map *m, uintptr_t key)
{
    pair **node = tfind(&(pair){.key = key}, &m->tree, by_key);
    return node ? *node : NULL;
}

static void add(map *m, uintptr_t key, uintptr_t value)
{
    pair *added = malloc(sizeof *added);
    if (!added)
        return;
    *added = (pair){key, value};
    if (!tsearch(added, &m->tree, by_key))
        free(added);
} // NOLINT(clang-analyzer-unix.Malloc): the tree has it

uintptr_t map_get(map *m, uintptr_t key)
{
    pthread_mutex_lock(&m->lock);
    const pair *found = find(m, key);
    const uintptr_t value = found ? found->value : 0;
    pthread_mutex_unlock(&m->lock);
    return value;
}

uintptr_t map_set(map *m, uintptr_t key, uintptr_t value)
{
    pthread_mutex_lock(&m->lock);
    pair *found = find(m, key);
    const uintptr_t old = found ? found->value : 0;
    if (found && value) {
        found->value = value;
    } else if (found) {
        tdelete(found, &m->tree, by_key);
        free(found);
    } else if (value) {
        add(m, key, value);
    }
    pthread_mutex_unlock(&m->lock);
    return old;
}
