/* What a kernel is given.
 *
 * A struct passed by value has padding and unused members, which hold whatever was on the stack. So
 * only an argument that is a whole pointer counts as a use of a block, or can be an error. */
#include "describe.h"
#include "engine.h"
#include "flights.h"
#include "mappings.h"
#include "suspicions.h"

#include <stdio.h>
#include <string.h>

enum {
    WORD = sizeof(uintptr_t),
    MAX_READ = 256 /* bytes of one struct */
};

typedef struct launching {
    const launch *wanted;
    fy_work work;
    size_t index;
} launching;

static uintptr_t word_at(const argument *given, size_t offset)
{
    uintptr_t word;
    memcpy(&word, (const char *)given->bytes + offset, WORD);
    return word;
}

/* The device block that the argument's own bytes are in, if its address was not taken. */
static const fy_block *misplaced_in(const argument *given)
{
    const fy_block *block = fy_block_live(fy_address((uintptr_t)given->bytes));
    return block && block->made.kind == MEMORY_DEVICE ? block : NULL;
}

static bool ends_another_argument(const launch *wanted, uintptr_t address)
{
    if (!fy_is_end_pointer(address, address - 1))
        return false;
    for (size_t i = 0; i < wanted->argument_count; i++) {
        const argument *other = &wanted->arguments[i];
        if (other->size == WORD && other->bytes && !misplaced_in(other) &&
            fy_is_end_pointer(address, word_at(other, 0)))
            return true;
    }
    return false;
}

static void raise_suspicions(const launching *now, const fy_reach *reach)
{
    const bool is_legal = now->wanted->reaches_pageable && reach->host.sort != SORT_HANDLE;
    if (reach->host.odds != ODDS_NONE && !is_legal)
        fy_suspicion_raise(now->wanted, now->index, reach->host, now->work);
    if (reach->freed.odds != ODDS_NONE)
        fy_suspicion_raise(now->wanted, now->index, reach->freed, now->work);
}

/* A struct often serves several kernels, and keeps a pointer that only the earlier ones needed. One
 * of them may also have replaced it. */
static void doubt_for_other_kernels(fy_suspect *freed)
{
    if (freed->odds > ODDS_FAINT) {
        freed->odds = ODDS_FAINT;
        note_unchecked(UNCHECKED_FREED_POINTER);
    }
}

static void search_block(const launching *now, fy_block *storage, fy_reach *reach)
{
    fy_contents *contents = &storage->contents;
    if (!contents->slots.count)
        return;
    contents->had_other_kernels |= contents->kernel && contents->kernel != now->wanted->kernel;
    contents->kernel = now->wanted->kernel;
    fy_reach within = {0};
    fy_slots_search(storage, &within);
    if (contents->had_other_kernels)
        doubt_for_other_kernels(&within.freed);
    fy_reach_add(reach, &within.host);
    fy_reach_add(reach, &within.freed);
}

/* OpenCL closes all of a mapped object to kernels, but only the mapped part of SVM. Of that, a
 * kernel surely uses the byte that it is pointed at, unless this is just the base of the block. */
static void check_not_mapped(const launching *now, const fy_block *block, place given,
                             const char *role)
{
    fy_access use = {.call = now->wanted->call, .role = role, .queue = now->wanted->queue};
    const size_t offset = fy_block_offset(block, given);
    if (given.object || fy_is_mapped_whole(block))
        use.part = (region){.width = block->made.size};
    else if (offset)
        use.part = (region){.start.at = offset, .width = 1};
    if (use.part.width)
        fy_check_unmapped(block, &use);
    else if (block->mappings.count)
        note_unchecked(UNCHECKED_MAPPING);
}

static void check_block(const launching *now, fy_block *block, place given)
{
    if (!fy_is_usable(block) || fy_has_mappings(block)) {
        char role[256];
        snprintf(role, sizeof role, "argument %zu of %s", now->index, fy_kernel_name(now->wanted));
        if (!fy_check_alive(block, now->wanted->call, role))
            return;
        check_not_mapped(now, block, given, role);
    }
    fy_block_use(block, now->work);
    if (block->storage->contents.slots.count) {
        fy_reach reach = {0};
        search_block(now, block->storage, &reach);
        raise_suspicions(now, &reach);
    }
}

static void check_pointer(const launching *now, uintptr_t address)
{
    fy_block *block = fy_block_at(fy_address(address));
    if ((!block || block->made.start.at == address) && ends_another_argument(now->wanted, address))
        return;
    if (block && !fy_block_is_gap(block)) {
        check_block(now, block, fy_address(address));
        return;
    }
    const fy_suspect suspect = fy_suspect_in(&address, WORD, 0);
    fy_reach reach = {0};
    fy_reach_add(&reach, &suspect);
    raise_suspicions(now, &reach);
}

static void weigh_member(const launching *now, const argument *given, size_t offset,
                         fy_reach *reach)
{
    const uintptr_t word = word_at(given, offset);
    fy_block *block = fy_block_recorded(fy_address(word));
    if (block && !block->is_gone) {
        block->carried_to = now->wanted->kernel;
        search_block(now, block, reach);
        return;
    }
    fy_suspect suspect = fy_suspect_in(given->bytes, given->size, offset);
    if (suspect.sort == SORT_FREED && block && block->carried_to &&
        block->carried_to != now->wanted->kernel)
        doubt_for_other_kernels(&suspect);
    const bool is_start = suspect.sort != SORT_HOST ||
                          (suspect.target.kind == HOST_HEAP && suspect.target.start == word);
    if (suspect.odds == ODDS_LIKELY && !(is_start && given->size <= SMALL_STRUCT))
        suspect.odds = ODDS_FAINT;
    fy_reach_add(reach, &suspect);
}

static void check_struct(const launching *now, const argument *given)
{
    fy_reach reach = {0};
    for (size_t at = 0; at + WORD <= given->size && at < MAX_READ; at += WORD)
        weigh_member(now, given, at, &reach);
    raise_suspicions(now, &reach);
}

static void check_argument(const launching *now, const argument *given)
{
    const fy_block *holder = misplaced_in(given);
    if (holder) {
        fy_conclude(report_begin(AS_ERROR, "device-pointer-on-host", stack_here(),
                                 "%s: the host is to read argument %zu of %s from device memory",
                                 now->wanted->call, now->index, fy_kernel_name(now->wanted)),
                    holder, "list the address of the pointer, not the pointer itself");
    } else if (given->kind == ARGUMENT_OBJECT) {
        uintptr_t object = word_at(given, 0);
        fy_block *block = object ? fy_block_at((place){object, 0}) : NULL;
        if (block)
            check_block(now, block, (place){object, 0});
    } else if (given->kind == ARGUMENT_POINTERS || given->size == WORD) {
        for (size_t at = 0; at + WORD <= given->size; at += WORD)
            check_pointer(now, word_at(given, at));
    } else if (given->size % WORD == 0) {
        check_struct(now, given);
    }
}

void check_launch(const launch *wanted)
{
    if (!fy_engine_enter())
        return;
    launching now = {wanted, fy_work_enqueue(wanted->call, wanted->queue), 0};
    for (; now.index < wanted->argument_count; now.index++)
        if (wanted->arguments[now.index].bytes)
            check_argument(&now, &wanted->arguments[now.index]);
    fy_engine_leave();
}
