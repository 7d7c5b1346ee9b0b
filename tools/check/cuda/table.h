/* A tree of numbers with a lock, for what the adapter remembers of handles and addresses. An absent
 * key has the value 0. */
#ifndef CHECK_CUDA_TABLE_H
#define CHECK_CUDA_TABLE_H

#include "check/tree.h"

#include <pthread.h>

typedef struct table {
    pthread_mutex_t lock;
    fy_tree tree;
} table;

#define EMPTY_TABLE                       \
    {                                     \
        .lock = PTHREAD_MUTEX_INITIALIZER \
    }

typedef struct entry {
    uintptr_t key, value;
} entry;

uintptr_t table_get(table *t, uintptr_t key);

/* These return the value that it had. */
uintptr_t table_set(table *t, uintptr_t key, uintptr_t value);
uintptr_t table_count_up(table *t, uintptr_t key);
uintptr_t table_count_down(table *t, uintptr_t key); /* but not below 0 */

/* The nearest entry, or zeroes. */
entry table_at_or_above(table *t, uintptr_t key);

#endif
