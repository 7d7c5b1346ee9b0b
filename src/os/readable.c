#include "os/readable.h"

#include <stdlib.h>

/* Sorted, with neighbours joined. */
struct fy_readable {
    size_t count;
    struct {
        uintptr_t begin, end;
    } ranges[];
};

bool fy_readable_add(fy_readable **readable, uintptr_t begin, uintptr_t end)
{
    fy_readable *list = *readable;
    if (list->count > 0 && list->ranges[list->count - 1].end == begin) {
        list->ranges[list->count - 1].end = end;
        return true;
    }
    if ((list->count & (list->count + 1)) == 0) { /* full at 0, 1, 3, 7... */
        list = realloc(list, sizeof *list + (2 * list->count + 1) * sizeof *list->ranges);
        if (!list)
            return false;
        *readable = list;
    }
    list->ranges[list->count].begin = begin;
    list->ranges[list->count++].end = end;
    return true;
}

fy_readable *fy_readable_snapshot(void)
{
    fy_readable *readable = calloc(1, sizeof *readable);
    if (readable && fy_readable_fill(&readable))
        return readable;
    free(readable);
    return NULL;
}

void fy_readable_free(fy_readable *readable)
{
    free(readable);
}

size_t fy_readable_from(const fy_readable *readable, uintptr_t address)
{
    size_t low = 0;
    size_t high = readable->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (address < readable->ranges[middle].begin)
            high = middle;
        else if (address >= readable->ranges[middle].end)
            low = middle + 1;
        else
            return readable->ranges[middle].end - address;
    }
    return 0;
}
