#include "memory/arena.h"

#include "os/error.h"
#include "os/machine.h"
#include "os/pages.h"
#include "os/thread.h"

#include <stdlib.h>

enum { LINE = 64, SIZE_CLASSES = 11 };
#define SMALLEST_CHUNK (4 * FY_KIB)
#define ALWAYS_KEPT (192 * FY_MIB)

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

/* Enough for the tables of a structure that takes a sixteenth of the machine, and never more
 * than an eighth of a small one. */
static size_t most_kept(void)
{
    static _Atomic size_t most;
    if (!most) {
        const uint64_t share = fy_memory_total() / 64;
        most = fy_max(share && share < ALWAYS_KEPT / 8 ? 8 * (size_t)share : ALWAYS_KEPT,
                      share < SIZE_MAX / 16 ? (size_t)share : SIZE_MAX / 16);
    }
    return most;
}

/* When the store is full it starts afresh, so sizes that nobody asks for cannot clog it. */
static void retire_chunk(fy_chunk *chunk)
{
    const size_t most = most_kept();
    if (chunk->size > most / 2) {
        destroy_chunk(chunk);
        return;
    }
    lock_kept();
    fy_chunk **list = kept_list(chunk->size);
    chunk->next = *list;
    *list = chunk;
    const bool full = (kept.size += chunk->size) > most;
    unlock_kept();
    if (full)
        fy_arena_trim();
}

static fy_chunk *allocate_chunk(size_t size)
{
    return size >= FY_HUGE_PAGE ? fy_pages_allocate(size) : malloc(size);
}

static fy_chunk *new_chunk(size_t size)
{
    fy_chunk *chunk = allocate_chunk(size);
    if (!chunk) {
        fy_arena_trim();
        chunk = allocate_chunk(size);
    }
    if (chunk)
        chunk->size = size;
    return chunk;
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

static void *take_from_room(fy_arena *arena, size_t bytes)
{
    if (bytes > (size_t)(arena->end - arena->next))
        return NULL;
    arena->next += bytes;
    return arena->next - bytes;
}

static void *take_from_chunk(fy_arena *arena, fy_chunk *chunk, size_t bytes)
{
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->size += chunk->size;

    char *taken = (char *)fy_round_up((uintptr_t)(chunk + 1), LINE);
    char *end = (char *)chunk + chunk->size;
    if (end - (taken + bytes) > arena->end - arena->next) {
        arena->next = taken + bytes;
        arena->end = end;
    }
    return taken;
}

/* Faulting a huge page in can take a millisecond, so it is done outside the lock. Threads that run
 * out together each make a chunk, and those that come second keep theirs for later. */
static void *take(fy_arena *arena, size_t bytes)
{
    fy_spin_lock(&arena->lock);
    void *taken = take_from_room(arena, bytes);
    const size_t size = taken ? 0 : chunk_size(arena, bytes + sizeof(fy_chunk) + LINE);
    fy_chunk *chunk = taken ? NULL : reuse_chunk(size);
    if (chunk)
        taken = take_from_chunk(arena, chunk, bytes);
    fy_spin_unlock(&arena->lock);
    if (taken || !(chunk = new_chunk(size)))
        return taken;

    fy_spin_lock(&arena->lock);
    const bool came_second = (taken = take_from_room(arena, bytes));
    if (!came_second)
        taken = take_from_chunk(arena, chunk, bytes);
    fy_spin_unlock(&arena->lock);
    if (came_second)
        retire_chunk(chunk);
    return taken;
}

void *fy_arena_take(fy_arena *arena, size_t count, size_t size)
{
    void *taken = NULL;
    size_t bytes = 0;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < SIZE_MAX / 2)
        taken = take(arena, bytes = fy_round_up(fy_max(bytes, 1), LINE));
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
