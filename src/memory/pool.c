/* Each segment is a slab of equal blocks: many of a power of two, or one large one.
 *
 * Freeing a segment waits for the whole device, so giving a block back never does it. Idle slabs go
 * when the pool next has to grow, which keeps it within IDLE_LIMIT of what was in use at once. An
 * attached device may not wait even then, and keeps them until memory runs out. */
#include "memory/pool.h"

#include "memory/address_map.h"
#include "os/error.h"
#include "os/lock.h"
#include "os/pages.h"

#include <stdlib.h>

#define SMALLEST_BLOCK ((size_t)256)
#define SMALLEST_SLAB FY_HUGE_PAGE
#define IDLE_LIMIT (64 * FY_MIB)

typedef struct slab {
    fy_segment segment; /* first, so that a block leads back to its slab */
    struct slab *next;
    size_t block_size, capacity, spare_count;
    uint16_t spare[]; /* a stack of block numbers */
} slab;

struct fy_pool {
    fy_driver *driver;
    fy_mutex lock;
    slab *open; /* the slabs that have a spare block, latest first */
};

/* Large sizes go up in steps of at most a quarter, so that a growing mirror seldom needs a new
 * slab. The result is under twice `size`. */
static size_t size_class(size_t size)
{
    size_t power = SMALLEST_BLOCK;
    while (power < size)
        power *= 2;
    return power <= SMALLEST_SLAB ? power : fy_round_up(size, fy_max(power / 8, SMALLEST_SLAB));
}

static ferry_status allocate_segment(fy_driver *driver, fy_segment *segment)
{
    FY_TRY(driver->backend->enter(driver));
    ferry_status status = driver->backend->allocate(driver, segment);
    driver->backend->leave(driver);
    FY_TRY(status);
    status = fy_address_map_add(driver, segment);
    if (status != FERRY_OK)
        driver->backend->free(driver, segment);
    return status;
}

static ferry_status make_slab(fy_pool *pool, size_t block_size, slab **made)
{
    const size_t capacity = fy_max(SMALLEST_SLAB / block_size, 1);
    const size_t record_size = sizeof(slab) + capacity * sizeof(uint16_t);
    slab *fresh = malloc(record_size);
    if (!fresh)
        return fy_fail_memory(record_size, "the pool's records");
    fresh->segment = (fy_segment){.kind = FY_SEGMENT_DEVICE, .size = capacity * block_size};
    const ferry_status status = allocate_segment(pool->driver, &fresh->segment);
    if (status != FERRY_OK) {
        free(fresh);
        return status;
    }
    fresh->block_size = block_size;
    fresh->capacity = fresh->spare_count = capacity;
    for (size_t i = 0; i < capacity; i++)
        fresh->spare[i] = (uint16_t)(capacity - 1 - i);
    *made = fresh;
    return FERRY_OK;
}

/* Unlinks the idle slabs, but for the latest that fit in `keep` bytes. */
static slab *unlink_idle(fy_pool *pool, size_t keep)
{
    slab *unlinked = NULL;
    fy_mutex_lock(&pool->lock);
    for (slab **link = &pool->open; *link;) {
        slab *each = *link;
        const size_t idle = each->spare_count == each->capacity ? each->segment.size : 0;
        if (idle <= keep) {
            keep -= idle;
            link = &each->next;
        } else {
            *link = each->next;
            each->next = unlinked;
            unlinked = each;
        }
    }
    fy_mutex_unlock(&pool->lock);
    return unlinked;
}

static void trim(fy_pool *pool, size_t keep)
{
    for (slab *idle = unlink_idle(pool, keep); idle;) {
        slab *next = idle->next;
        fy_address_map_remove(&idle->segment);
        pool->driver->backend->free(pool->driver, &idle->segment);
        free(idle);
        idle = next;
    }
}

/* These two need the lock. */
static void open_slab(fy_pool *pool, slab *opened)
{
    opened->next = pool->open;
    pool->open = opened;
}

static void pop_block(slab **link, fy_block *block)
{
    slab *from = *link;
    const size_t number = from->spare[--from->spare_count];
    *block = (fy_block){&from->segment, number * from->block_size, from->block_size};
    if (from->spare_count == 0)
        *link = from->next;
}

static bool take_spare(fy_pool *pool, size_t size, fy_block *block)
{
    fy_mutex_lock(&pool->lock);
    slab **link = &pool->open;
    while (*link && ((*link)->block_size < size || (*link)->block_size / 2 >= size))
        link = &(*link)->next;
    const bool found = *link != NULL;
    if (found)
        pop_block(link, block);
    fy_mutex_unlock(&pool->lock);
    return found;
}

static ferry_status take_fresh(fy_pool *pool, size_t block_size, fy_block *block)
{
    slab *fresh = NULL;
    const ferry_status status = make_slab(pool, block_size, &fresh);
    if (fresh) {
        fy_mutex_lock(&pool->lock);
        open_slab(pool, fresh);
        pop_block(&pool->open, block);
        fy_mutex_unlock(&pool->lock);
    }
    return status;
}

ferry_status fy_pool_take(fy_pool *pool, size_t size, fy_block *block)
{
    *block = (fy_block){0};
    if (size > SIZE_MAX / 2)
        return fy_fail_segment(pool->driver, &(fy_segment){FY_SEGMENT_DEVICE, .size = size});
    size = fy_max(size, SMALLEST_BLOCK);
    if (take_spare(pool, size, block))
        return FERRY_OK;

    FY_TRY(pool->driver->backend->may_release(pool->driver));
    if (!pool->driver->attached)
        trim(pool, IDLE_LIMIT);
    const ferry_status status = take_fresh(pool, size_class(size), block);
    if (status != FERRY_ERROR_DEVICE_MEMORY)
        return status;
    trim(pool, 0);
    return take_fresh(pool, fy_min(size_class(size), fy_round_up(size, SMALLEST_SLAB)), block);
}

void fy_pool_give(fy_pool *pool, fy_block *block)
{
    slab *home = (slab *)block->segment;
    if (!home)
        return;
    fy_mutex_lock(&pool->lock);
    if (home->spare_count == 0)
        open_slab(pool, home);
    home->spare[home->spare_count++] = (uint16_t)(block->offset / home->block_size);
    fy_mutex_unlock(&pool->lock);
    *block = (fy_block){0};
}

fy_pool *fy_pool_create(fy_driver *driver)
{
    fy_pool *pool = malloc(sizeof *pool);
    if (!pool) {
        fy_fail_memory(sizeof *pool, "the pool's records");
        return NULL;
    }
    *pool = (fy_pool){.driver = driver};
    fy_mutex_init(&pool->lock);
    return pool;
}

void fy_pool_destroy(fy_pool *pool)
{
    if (pool)
        trim(pool, 0);
    free(pool);
}
