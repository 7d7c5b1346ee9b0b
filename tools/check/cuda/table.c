#include "table.h"

typedef struct row {
    fy_node node;
    uintptr_t value;
} row;

typedef void *finder(const fy_tree *tree, fy_key key);

static entry look_up(table *t, finder *find, uintptr_t key)
{
    pthread_mutex_lock(&t->lock);
    const row *found = find(&t->tree, (fy_key){0, key});
    const entry result = found ? (entry){found->node.key.minor, found->value} : (entry){0};
    pthread_mutex_unlock(&t->lock);
    return result;
}

uintptr_t table_get(table *t, uintptr_t key)
{
    return look_up(t, fy_tree_find, key).value;
}

entry table_at_or_above(table *t, uintptr_t key)
{
    return look_up(t, fy_tree_at_or_above, key);
}

typedef enum change { SET, COUNT_UP, COUNT_DOWN } change;

static uintptr_t update(table *t, uintptr_t key, change how, uintptr_t value)
{
    pthread_mutex_lock(&t->lock);
    row *found = fy_tree_obtain(&t->tree, (fy_key){0, key}, sizeof *found);
    const uintptr_t old = found->value;
    if (how == SET)
        found->value = value;
    else
        found->value = how == COUNT_UP ? old + 1 : old - (old > 0);
    if (!found->value)
        fy_tree_delete(&t->tree, &found->node);
    pthread_mutex_unlock(&t->lock);
    return old;
}

uintptr_t table_set(table *t, uintptr_t key, uintptr_t value)
{
    return update(t, key, SET, value);
}

uintptr_t table_count_up(table *t, uintptr_t key)
{
    return update(t, key, COUNT_UP, 0);
}

uintptr_t table_count_down(table *t, uintptr_t key)
{
    return update(t, key, COUNT_DOWN, 0);
}
