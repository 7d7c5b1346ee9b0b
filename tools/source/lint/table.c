#include "source/lint/table.h"

#include "common/command.h"

#include <stdlib.h>

enum { CHUNK_BYTES = 32 << 10, FIRST_BUCKETS = 61 };

typedef struct chunk {
    struct chunk *earlier;
    size_t size;
    _Alignas(max_align_t) char bytes[];
} chunk;

void *arena_take(arena *from, size_t size)
{
    size += -size % _Alignof(max_align_t);
    if (!from->latest || from->latest->size - from->used < size) {
        const size_t room = size > CHUNK_BYTES ? size : CHUNK_BYTES;
        chunk *added = must(calloc(1, sizeof *added + room));
        added->earlier = from->latest;
        added->size = room;
        *from = (arena){added, 0};
    }
    from->used += size;
    return from->latest->bytes + from->used - size;
}

void arena_free(arena *all)
{
    for (chunk *each; (each = all->latest); free(each))
        all->latest = each->earlier;
}

typedef struct row {
    struct row *next;
    CXCursor key;
    uintptr_t tag;
    void *item;
} row;

static row **place_of(const table *in, CXCursor key, uintptr_t tag)
{
    row **place = &in->buckets[(clang_hashCursor(key) + tag * 31) % in->size];
    while (*place && ((*place)->tag != tag || !clang_equalCursors((*place)->key, key)))
        place = &(*place)->next;
    return place;
}

static void grow(table *full, arena *memory)
{
    const table old = *full;
    full->size = old.size ? 2 * old.size + 1 : FIRST_BUCKETS;
    full->buckets = (row **)arena_take(memory, full->size * sizeof(row *));
    for (size_t i = 0; i < old.size; i++)
        for (row *each; (each = old.buckets[i]);) {
            old.buckets[i] = each->next;
            each->next = NULL;
            *place_of(full, each->key, each->tag) = each;
        }
}

void *table_get(const table *from, CXCursor key, uintptr_t tag)
{
    const row *found = from->size ? *place_of(from, key, tag) : NULL;
    return found ? found->item : NULL;
}

void table_set(table *into, arena *memory, CXCursor key, uintptr_t tag, void *item)
{
    if (into->count == into->size)
        grow(into, memory);
    row **place = place_of(into, key, tag);
    if (!*place) {
        *place = ARENA_NEW(memory, row);
        **place = (row){.key = key, .tag = tag};
        into->count++;
    }
    (*place)->item = item;
}
