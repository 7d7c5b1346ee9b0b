#include "steps.h"

const family device_family = {"gpuFree"}, pinned_family = {"gpuFreeHost"};

void allocate_as(allocation made)
{
    made.call = "gpuAlloc";
    made.family = made.kind == MEMORY_PINNED ? &pinned_family : &device_family;
    note_allocation(&made);
}

void allocate(place start, size_t size)
{
    allocate_as((allocation){.start = start, .size = size});
}

void release(place start)
{
    check_free("gpuFree", start, &device_family, FREE_AFTER_ALL, 0);
}

void release_on(uintptr_t address, queue_id queue)
{
    check_free("gpuFreeAsync", at(address), &device_family, FREE_ON_QUEUE, queue);
}

void copy(place to, side to_side, place from, side from_side, size_t size)
{
    check_transfer(
        &(transfer){.call = "gpuCopy",
                    .to = &(region){.start = to, .claimed = to_side, .width = size},
                    .from = &(region){.start = from, .claimed = from_side, .width = size},
                    .blocks = true});
}

void upload(place to, const void *from, size_t size)
{
    copy(to, SIDE_DEVICE, at((uintptr_t)from), SIDE_HOST, size);
}

void fill(region to)
{
    to.claimed = SIDE_DEVICE;
    check_transfer(&(transfer){.call = "gpuFill", .to = &to, .blocks = true});
}

void upload_async(place to, uintptr_t from, queue_id queue, bool stages_pageable)
{
    check_transfer(
        &(transfer){.call = "gpuCopyAsync",
                    .to = &(region){.start = to, .claimed = SIDE_DEVICE, .width = 8},
                    .from = &(region){.start = at(from), .claimed = SIDE_HOST, .width = 8},
                    .queue = queue,
                    .stages_pageable = stages_pageable});
}

void launch_with(const argument *arguments, size_t count, queue_id queue)
{
    launch wanted = fake.launch;
    wanted.call = "gpuLaunch";
    wanted.kernel = wanted.kernel ? wanted.kernel : "scale";
    wanted.queue = queue;
    wanted.arguments = arguments;
    wanted.argument_count = count;
    check_launch(&wanted);
}

void launch_pointer(uintptr_t pointer, queue_id queue)
{
    launch_with(&(argument){ARGUMENT_BYTES, &pointer, sizeof pointer}, 1, queue);
}

void launch_object(uintptr_t object)
{
    launch_with(&(argument){ARGUMENT_OBJECT, &object, sizeof object}, 1, 0);
}

void launch_struct(const void *bytes, size_t size)
{
    launch_with(&(argument){ARGUMENT_BYTES, bytes, size}, 1, 0);
}
