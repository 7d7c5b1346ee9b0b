/* The steps of an imaginary program, as an adapter would tell them. */
#ifndef TESTS_CHECK_ENGINE_STEPS_H
#define TESTS_CHECK_ENGINE_STEPS_H

#include "fakes.h"

extern const family device_family, pinned_family;

/* Addresses at which the host has nothing. */
#define DEVICE_A ((uintptr_t)0x200000000000)
#define DEVICE_B (DEVICE_A + 0x10000000)
#define DEVICE_C (DEVICE_B + 0x10000000)

static inline place at(uintptr_t address)
{
    return (place){0, address};
}

static inline place in(uintptr_t object, size_t offset)
{
    return (place){object, offset};
}

/* Fills in the call and the family. */
void allocate_as(allocation made);
void allocate(place start, size_t size);
void release(place start);
void release_on(uintptr_t address, queue_id queue);

/* These block. */
void copy(place to, side to_side, place from, side from_side, size_t size);
void upload(place to, const void *from, size_t size);
void fill(region to);

void upload_async(place to, uintptr_t from, queue_id queue, bool stages_pageable);

void launch_with(const argument *arguments, size_t count, queue_id queue);
void launch_pointer(uintptr_t pointer, queue_id queue);
void launch_object(uintptr_t object);
void launch_struct(const void *bytes, size_t size);

int frees_tests(void);
int launches_tests(void);
int mappings_tests(void);
int order_tests(void);
int refusals_tests(void);
int scale_tests(void);
int suspects_tests(void);
int transfers_tests(void);

#endif
