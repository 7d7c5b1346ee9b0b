/* Memory that is freed all at once, and a hash table in it whose keys are cursors. */
#ifndef TOOLS_LINT_TABLE_H
#define TOOLS_LINT_TABLE_H

#include <clang-c/Index.h>
#include <stddef.h>
#include <stdint.h>

/* All zero when empty. */
typedef struct arena {
    struct chunk *latest;
    size_t used;
} arena;

/* Zeroed. */
void *arena_take(arena *from, size_t size);
void arena_free(arena *all);

#define ARENA_NEW(from, type) ((type *)arena_take(from, sizeof(type)))

/* All zero when empty. A key is a declaration, and a tag that tells its uses apart. */
typedef struct table {
    struct row **buckets;
    size_t size, count;
} table;

/* NULL if there is none. */
void *table_get(const table *from, CXCursor key, uintptr_t tag);
void table_set(table *into, arena *memory, CXCursor key, uintptr_t tag, void *item);

#endif
