#include "backend/cpu/changes.h"

#include "os/pages.h"
#include "os/parallel.h"

enum {
    GROUP_WORDS = FY_CHANGES_GROUP / sizeof(uint64_t),
    GROUPS_AT_A_TIME = 64,
    RECORDS_AT_A_TIME = 8192
};

typedef struct comparison {
    const uint64_t *image;
    uint64_t *twin;
    size_t words;
    fy_change *records;
    size_t capacity;
    _Alignas(64) _Atomic size_t count;
} comparison;

static void *address_of(fy_location location)
{
    return location.segment->address + location.offset;
}

static fy_change *records_of(fy_location list)
{
    list.offset += FY_CHANGES_HEADER;
    return address_of(list);
}

static void compare_group(comparison *job, size_t first, size_t end)
{
    const uint64_t *image = job->image;
    const uint64_t *twin = job->twin;
    if (memcmp(image + first, twin + first, (end - first) * sizeof *image) == 0)
        return;

    /* Which words differ is hard to predict, so this loop has no branch. */
    uint16_t changed[GROUP_WORDS] = {0};
    size_t count = 0;
    for (size_t word = first; word < end; word++) {
        changed[count] = (uint16_t)(word - first);
        count += image[word] != twin[word];
    }
    const size_t place = atomic_fetch_add_explicit(&job->count, count, memory_order_relaxed);
    if (place + count > job->capacity)
        return;
    for (size_t i = 0; i < count; i++) {
        const size_t word = first + changed[i];
        job->records[place + i] = (fy_change){word * sizeof *image, twin[word], image[word]};
    }
}

static void compare_groups(void *context, size_t begin, size_t end)
{
    comparison *job = context;
    for (size_t group = begin; group < end; group++)
        compare_group(job, group * GROUP_WORDS, fy_min((group + 1) * GROUP_WORDS, job->words));
}

ferry_status fy_cpu_find_changes(fy_driver *driver, fy_location image, fy_location twin,
                                 size_t size, fy_location list, size_t capacity)
{
    (void)driver;
    comparison job = {.image = address_of(image),
                      .twin = address_of(twin),
                      .words = size / sizeof(uint64_t),
                      .records = records_of(list),
                      .capacity = capacity};
    fy_parallel_for(fy_thread_count(0), (job.words + GROUP_WORDS - 1) / GROUP_WORDS,
                    GROUPS_AT_A_TIME, compare_groups, &job);
    *(uint64_t *)address_of(list) = job.count;
    return FERRY_OK;
}

static void accept_records(void *context, size_t begin, size_t end)
{
    const comparison *job = context;
    for (const fy_change *each = job->records + begin; each < job->records + end; each++)
        job->twin[each->offset / sizeof(uint64_t)] = each->now;
}

ferry_status fy_cpu_accept_changes(fy_driver *driver, fy_location twin, fy_location list,
                                   size_t count)
{
    (void)driver;
    comparison job = {.twin = address_of(twin), .records = records_of(list)};
    fy_parallel_for(fy_thread_count(0), count, RECORDS_AT_A_TIME, accept_records, &job);
    return FERRY_OK;
}
