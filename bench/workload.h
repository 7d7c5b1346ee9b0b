/* A structure to move, and what hand-written copies of it are made of. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include "random.h"

#include <ferry.h>
#include <stdbool.h>
#include <string.h>

/* A hand-written copy's buffers, which are ready before the clock starts. */
typedef struct image {
    const ferry_device *device;
    char *staged; /* pinned; on cpu it is `remote`, since nothing need be staged there */
    char *remote; /* on the device */
    size_t used, capacity;
} image;

typedef struct workload {
    void *root;
    size_t objects, bytes;
    image image;
    void *allocator; /* the shape's own, if it has one */
    void **origins;  /* the host's objects in the image's order, as a flatten can note them */
} workload;

workload workload_build(void *(*build)(size_t objects), size_t objects);

/* For builders: a malloc that counts towards the workload. */
void *new_object(size_t size);
void **new_objects(size_t count, size_t size, void *(*allocate)(size_t size)); /* free the array */
void shuffle(void **objects, size_t count);
char *new_string(const char *prefix, uint64_t number);
size_t objects_built(void);

/* For builders that allocate in another way. */
void count_object(size_t size);
void keep_allocator(void *allocator);

/* Gives the workload room for an origin for each object. */
void **new_origins(workload *work);

void image_create(image *to, const ferry_device *device, size_t capacity);
void image_destroy(image *it);

/* Only gets the buffers, and touches nothing. */
void image_allocate(image *to, const ferry_device *device, size_t capacity, bool pinned);

/* Copies the used bytes over the bus. An upload returns the device's copy. */
void *image_upload(const image *from);
void image_download(const image *to);
void image_download_part(const image *to, void *staged, size_t size);

static inline size_t in_words(size_t size)
{
    return (size + 7) & ~(size_t)7;
}

/* Takes room in the image, and writes nothing there. */
static inline void *image_take(image *in, size_t size)
{
    in->used += in_words(size);
    return in->staged + in->used - in_words(size);
}

/* Returns the staged copy of an object. */
static inline void *image_add(image *to, const void *object, size_t size)
{
    char *staged = to->staged + to->used;
    to->used += in_words(size);
    return memcpy(staged, object, size);
}

static inline void *image_remote(const image *in, const void *staged)
{
    return in->remote + ((const char *)staged - in->staged);
}

static inline void *image_staged(const image *in, const void *remote)
{
    return in->staged + ((const char *)remote - in->remote);
}

/* These two add something that holds no pointers, and return its address on the device. */
static inline void *image_add_plain(image *to, const void *bytes, size_t size)
{
    return image_remote(to, image_add(to, bytes, size));
}

static inline char *image_add_string(image *to, const char *text)
{
    return text ? image_add_plain(to, text, strlen(text) + 1) : NULL;
}

#endif
