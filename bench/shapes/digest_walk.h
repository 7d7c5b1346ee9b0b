/* What a digest's visits are made of. The walk goes in rounds: each thread takes one task, and
 * queues what it finds for the next. */
#ifndef DIGEST_WALK_H
#define DIGEST_WALK_H

#include "digest.h"
#include "kernel.h"

typedef unsigned long long counter; /* what atomicAdd takes */

typedef struct task {
    void *object;
    uint64_t path;
    part kind;
    uint32_t count;
} task;

typedef struct walk {
    task *queue;
    counter begin, end, capacity;
    counter sum, faults;
    uintptr_t root, reach;
    uintptr_t shift; /* from a link to where its target can be read */
    change kernel;
} walk;

SHARED counter fetch_add(counter *total, counter amount)
{
#ifdef __CUDA_ARCH__
    return atomicAdd(total, amount);
#else
    *total += amount;
    return *total - amount;
#endif
}

SHARED uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U + 1;
    return hash ^ hash >> 32;
}

SHARED uint64_t mix_bytes(uint64_t hash, const void *bytes, size_t size)
{
    size_t done = 0;
    for (uint64_t word; done + sizeof word <= size; done += sizeof word) {
        memcpy(&word, (const char *)bytes + done, sizeof word);
        hash = mix(hash, word);
    }
    for (; done < size; done++)
        hash = mix(hash, ((const unsigned char *)bytes)[done]);
    return hash;
}

/* A link's target. NULL, and a fault, if it is outside the copy. */
#define FOLLOW(w, link) ((__typeof__(link))follow(w, link))

SHARED void *follow(walk *w, const void *link)
{
    const uintptr_t address = (uintptr_t)link + w->shift;
    if (!link)
        return NULL;
    if ((address < w->root ? w->root - address : address - w->root) <= w->reach)
        return (void *)address;
    fetch_add(&w->faults, 1);
    return NULL;
}

SHARED uint64_t mix_string(walk *w, uint64_t hash, const char *link)
{
    const char *text = FOLLOW(w, link);
    if (!text)
        return hash;
    for (; *text; text++)
        hash = mix(hash, (unsigned char)*text);
    return mix(hash, 0);
}

SHARED void enqueue(walk *w, part kind, const void *link, uint64_t path, size_t count)
{
    void *object = follow(w, link);
    if (!object)
        return;
    const counter place = fetch_add(&w->end, 1);
    const task next = {object, path, kind, (uint32_t)count};
    if (place < w->capacity)
        w->queue[place] = next;
    else
        fetch_add(&w->faults, 1);
}

/* Shares out an array, so that no one thread has all of it. */
SHARED uint64_t enqueue_array(walk *w, part kind, const void *link, uint64_t path, size_t count,
                              size_t size)
{
    const size_t most = 64;
    for (size_t i = 0; i < count; i += most)
        enqueue(w, kind, (const char *)link + i * size, mix(path, i),
                count - i < most ? count - i : most);
    return mix(path, count);
}

#endif
