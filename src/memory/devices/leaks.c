#include "memory/devices/leaks.h"

#include "os/environment.h"
#include "os/error.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct listing {
    ferry_allocation *allocations;
    size_t capacity, count;
} listing;

static void add_to_listing(void *context, const ferry_allocation *live)
{
    listing *list = context;
    if (list->count < list->capacity)
        list->allocations[list->count] = *live;
    list->count++;
}

size_t ferry_list_live(ferry_device *device, ferry_allocation *allocations, size_t capacity)
{
    if (!fy_require_device(device))
        return 0;
    listing list = {allocations, allocations ? capacity : 0, 0};
    fy_mutex_lock(&device->lock);
    for (const fy_owned *mirror = device->owned; mirror; mirror = mirror->next)
        add_to_listing(
            &list, &(ferry_allocation){{FERRY_MEMORY_DEVICE, device, mirror->address, mirror->size},
                                       1,
                                       mirror->line,
                                       mirror->file});
    fy_mutex_unlock(&device->lock);
    fy_pool_each(device->pools[FY_SEGMENT_DEVICE], add_to_listing, &list);
    fy_pool_each(device->pools[FY_SEGMENT_PINNED], add_to_listing, &list);
    return list.count;
}

static bool leaks_are_printed(void)
{
    return fy_is_switched_on("FERRY_LEAKS", false);
}

static const char *noun_for(const ferry_allocation *live)
{
    if (live->is_mirror)
        return "mirror";
    return live->place.kind == FERRY_MEMORY_PINNED ? "pinned block" : "device block";
}

static int by_origin(const void *left, const void *right)
{
    const ferry_allocation *a = left;
    const ferry_allocation *b = right;
    const int file = strcmp(a->file, b->file);
    if (file != 0 || a->line != b->line)
        return file ? file : a->line - b->line;
    return strcmp(noun_for(a), noun_for(b));
}

/* As many origins as fit in an error's sentence. */
typedef struct sentence {
    size_t length;
    bool cut;
    char text[FY_ERROR_LENGTH - 128];
} sentence;

static void report_origin(sentence *list, const ferry_allocation *first, size_t count, size_t bytes)
{
    char what[96];
    (void)snprintf(what, sizeof what, "%zu %s%s of %zu byte%s%s", count, noun_for(first),
                   count == 1 ? "" : "s", bytes, bytes == 1 ? "" : "s",
                   count == 1 ? "" : " in all");
    if (leaks_are_printed())
        (void)fprintf(stderr, "%s:%d: warning: %s on %s %s never freed [leak]\n", first->file,
                      first->line, what, first->place.device->driver->name,
                      count == 1 ? "was" : "were");
    char *end = list->text + list->length;
    const size_t room = sizeof list->text - list->length;
    const size_t length = (size_t)snprintf(end, room, "%s %s from %s:%d", list->length ? "," : ":",
                                           what, first->file, first->line);
    if (length < room) {
        list->length += length;
    } else {
        *end = '\0';
        list->cut = true;
    }
}

static void report_origins(sentence *list, ferry_allocation *live, size_t count)
{
    qsort(live, count, sizeof *live, by_origin);
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t bytes = 0;
        for (; end < count && by_origin(&live[first], &live[end]) == 0; end++)
            bytes += live[end].place.size;
        report_origin(list, &live[first], end - first, bytes);
    }
}

ferry_status fy_report_leaks(ferry_device *device)
{
    const size_t count = ferry_list_live(device, NULL, 0);
    if (count == 0)
        return FERRY_OK;
    sentence list = {0};
    ferry_allocation *live = calloc(count, sizeof *live);
    if (live)
        report_origins(&list, live, fy_min(ferry_list_live(device, live, count), count));
    free(live);
    return fy_fail(FERRY_ERROR_LEAK, "%s was closed with %zu allocation%s still live%s%s",
                   device->driver->name, count, count == 1 ? "" : "s", list.text,
                   list.cut ? " and more" : "");
}

static void print_leaks(ferry_device *device)
{
    (void)fy_report_leaks(device);
}

/* Reads only host records: the drivers may be gone by now. */
__attribute__((destructor)) static void report_leaks_at_exit(void)
{
    if (leaks_are_printed())
        fy_each_open_device(print_leaks);
}
