#include "memory/arena.h"

#include "os/error.h"
#include "os/pages.h"
#include "os/thread.h"

#include <stdlib.h>

enum { LINE = 64, SIZE_CLASSES = 11 };
#define SMALLEST_CHUNK (4 * FY_KIB)
#define MOST_KEPT (192 * FY_MIB)

/* Up to a huge page, a chunk's size is a power of two; above, a multiple of huge pages. */
typedef struct fy_chunk {
    struct fy_chunk *next;
    size_t size;
} fy_chunk;

static struct {
    fy_spinlock lock;
    size_t size;
    fy_chunk *by_class[SIZE_CLASSES]; /* the last has all sizes above a huge page */
} kept;

static fy_chunk **kept_list(size_t size)
{
    const size_t size_class =
        size > FY_HUGE_PAGE ? SIZE_CLASSES - 1 : (size_t)__builtin_ctzll(size / SMALLEST_CHUNK);
    return &kept.by_class[size_class];
}

static void lock_kept(void)
{
    fy_spin_lock(&kept.lock);
}

static void unlock_kept(void)
{
    fy_spin_unlock(&kept.lock);
}

static void destroy_chunk(fy_chunk *chunk)
{
    if (chunk->size >= FY_HUGE_PAGE)
        fy_pages_free(chunk, chunk->size);
    else
        free(chunk);
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    fy_around_fork(lock_kept, unlock_kept);
}

__attribute__((destructor)) static void trim_at_unload(void)
{
    if (FY_THREADS_NEED_STOPPING)
        fy_arena_trim();
}

void fy_arena_trim(void)
{
    fy_chunk *lists[SIZE_CLASSES];
    lock_kept();
    memcpy(lists, kept.by_class, sizeof lists);
    memset(kept.by_class, 0, sizeof lists);
    kept.size = 0;
    unlock_kept();
    for (size_t i = 0; i < SIZE_CLASSES; i++)
        for (fy_chunk *next = NULL; lists[i]; lists[i] = next) {
            next = lists[i]->next;
            destroy_chunk(lists[i]);
        }
}

static fy_chunk *reuse_chunk(size_t size)
{
    lock_kept();
    fy_chunk **link = kept_list(size);
    while (*link && (*link)->size != size)
        link = &(*link)->next;
    fy_chunk *chunk = *link;
    if (chunk) {
        *link = chunk->next;
        kept.size -= size;
    }
    unlock_kept();
    return chunk;
}

/* When the store is full it starts afresh, so sizes that nobody asks for cannot clog it. */
static void retire_chunk(fy_chunk *chunk)
{
    if (chunk->size > MOST_KEPT / 2) {
        destroy_chunk(chunk);
        return;
    }
    lock_kept();
    fy_chunk **list = kept_list(chunk->size);
    chunk->next = *list;
    *list = chunk;
    const bool full = (kept.size += chunk->size) > MOST_KEPT;
    unlock_kept();
    if (full)
        fy_arena_trim();
}

static fy_chunk *new_chunk(size_t size)
{
    return size >= FY_HUGE_PAGE ? fy_pages_allocate(size) : malloc(size);
}

/* Each chunk is about half of what the arena has so far, which bounds the waste. */
static size_t chunk_size(const fy_arena *arena, size_t needed)
{
    if (needed > FY_HUGE_PAGE)
        return fy_round_up(needed, FY_HUGE_PAGE);
    size_t size = SMALLEST_CHUNK;
    while (size < needed || (size <= arena->size / 2 && size < FY_HUGE_PAGE))
        size *= 2;
    return size;
}

static void *take_from_new_chunk(fy_arena *arena, size_t bytes)
{
    const size_t size = chunk_size(arena, bytes + sizeof(fy_chunk) + LINE);
    fy_chunk *chunk = reuse_chunk(size);
    if (!chunk && !(chunk = new_chunk(size))) {
        fy_arena_trim();
        if (!(chunk = new_chunk(size)))
            return NULL;
    }
    *chunk = (fy_chunk){arena->chunks, size};
    arena->chunks = chunk;
    arena->size += size;

    char *taken = (char *)fy_round_up((uintptr_t)(chunk + 1), LINE);
    char *end = (char *)chunk + size;
    if (end - (taken + bytes) > arena->end - arena->next) {
        arena->next = taken + bytes;
        arena->end = end;
    }
    return taken;
}

void *fy_arena_take(fy_arena *arena, size_t count, size_t size)
{
    void *taken = NULL;
    size_t bytes = 0;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < SIZE_MAX / 2) {
        bytes = fy_round_up(fy_max(bytes, 1), LINE);
        fy_spin_lock(&arena->lock);
        if (bytes <= (size_t)(arena->end - arena->next)) {
            taken = arena->next;
            arena->next += bytes;
        } else {
            taken = take_from_new_chunk(arena, bytes);
        }
        fy_spin_unlock(&arena->lock);
    }
    if (!taken)
        fy_fail_memory(bytes, "side tables");
    return taken;
}

void fy_arena_free(fy_arena *arena)
{
    for (fy_chunk *next = NULL; arena->chunks; arena->chunks = next) {
        next = arena->chunks->next;
        retire_chunk(arena->chunks);
    }
    arena->next = arena->end = NULL;
    arena->size = 0;
}

void *fy_cursor_take(fy_cursor *cursor, size_t size)
{
    size = fy_round_up(size, LINE);
    if (size > cursor->left) {
        const size_t share = fy_max(size, fy_min(2 * cursor->last_share, 32 * FY_KIB));
        if (!(cursor->next = fy_arena_take(cursor->arena, 1, share))) {
            cursor->left = 0;
            return NULL;
        }
        cursor->left = cursor->last_share = share;
    }
    char *taken = cursor->next;
    cursor->next += size;
    cursor->left -= size;
    return taken;
}
