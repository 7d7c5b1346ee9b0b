#include "workload.h"

#include "kernel.h"
#include "raw.h"

#include <inttypes.h>

static workload building;

workload workload_build(void *(*build)(size_t objects), size_t objects)
{
    building = (workload){0};
    building.root = build(objects);
    return building;
}

void count_object(size_t size)
{
    building.objects++;
    building.bytes += in_words(size);
}

size_t objects_built(void)
{
    return building.objects;
}

void keep_allocator(void *allocator)
{
    building.allocator = allocator;
}

void **new_origins(workload *work)
{
    free(work->origins);
    return work->origins = require_memory(malloc(work->objects * sizeof *work->origins));
}

void *new_object(size_t size)
{
    count_object(size);
    return require_memory(malloc(size));
}

void **new_objects(size_t count, size_t size, void *(*allocate)(size_t size))
{
    void **objects = require_memory(calloc(count, sizeof *objects));
    for (size_t i = 0; i < count; i++)
        objects[i] = allocate(size);
    return objects;
}

void shuffle(void **objects, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const size_t place = random_below(i + 1);
        void *object = objects[i];
        objects[i] = objects[place];
        objects[place] = object;
    }
}

char *new_string(const char *prefix, uint64_t number)
{
    char text[64];
    const size_t size = (size_t)snprintf(text, sizeof text, "%s%" PRIx64, prefix, number) + 1;
    return memcpy(new_object(size), text, size);
}

void image_allocate(image *to, const ferry_device *device, size_t capacity, bool pinned)
{
    char *remote = raw_alloc(device, capacity), *staged = remote;
    if (!raw_is_cpu(device))
        staged = pinned ? raw_alloc_pinned(device, capacity) : require_memory(malloc(capacity));
    *to = (image){.device = device, .staged = staged, .remote = remote, .capacity = capacity};
}

void image_create(image *to, const ferry_device *device, size_t capacity)
{
    image_allocate(to, device, capacity, true);
    memset(to->staged, 0xff, capacity); /* take the page faults now */
    to->used = capacity;
    image_upload(to);
}

void image_destroy(image *it)
{
    if (it->staged != it->remote)
        raw_free_pinned(it->device, it->staged);
    raw_free(it->device, it->remote);
}

void *image_upload(const image *from)
{
    if (from->staged != from->remote)
        raw_upload(from->device, from->remote, from->staged, from->used);
    return from->remote;
}

void image_download(const image *to)
{
    image_download_part(to, to->staged, to->used);
}

void image_download_part(const image *to, void *staged, size_t size)
{
    if (to->staged != to->remote)
        raw_download(to->device, staged, image_remote(to, staged), size);
}
