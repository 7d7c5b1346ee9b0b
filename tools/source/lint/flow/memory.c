/* Blocks, and the pointers and integers in them. */
#include "source/lint/flow/interpreter.h"

#include "source/lint/origins.h"
#include "source/lint/pointers.h"

#include <assert.h>
#include <limits.h>

enum { MOST_CELLS = 128 };

static const long long endless = LLONG_MAX / 4;

value number_value(number amount)
{
    return (value){.is = VALUE_NUMBER, .amount = amount};
}

bool is_known(value given)
{
    return given.is == VALUE_NUMBER && is_constant(given.amount);
}

static block *add_block(flow *f, memory kind, CXCursor origin)
{
    block *added = ARENA_NEW(&f->memory, block);
    *added = (block){
        .kind = kind, .origin = here(f, origin), .earlier = f->latest_block, .id = ++f->ids};
    f->latest_block = added;
    return added;
}

value new_block(flow *f, memory kind, CXCursor origin)
{
    block *added = add_block(f, kind, origin);
    added->is_whole = added->is_blank = true;
    set_entry(f, added->id, (entry){.is = LIFE_LIVE, .references = 1});
    return (value){.is = VALUE_POINTER, .block = added};
}

value new_object(flow *f, CXCursor origin, CXType type)
{
    const value place = new_block(f, MEMORY_STACK, origin);
    place.block->size = number_of(size_of(type));
    place.block->has_size = size_of(type) > 0;
    place.block->type = type;
    return place;
}

value foreign_block(flow *f, memory kind, CXCursor origin)
{
    block *added = add_block(f, kind, origin);
    added->is_exposed = true;
    set_entry(f, added->id, (entry){.is = LIFE_UNKNOWN, .references = -1, .maps = -1});
    return (value){.is = VALUE_POINTER, .block = added};
}

bool is_global(const block *target)
{
    return target->kind == MEMORY_STATIC || target->kind == MEMORY_SYMBOL;
}

number amount_of(flow *f, value given)
{
    return given.is == VALUE_NUMBER ? given.amount : number_unknown(tick(f));
}

value moved(value pointer, number bytes)
{
    if (pointer.is == VALUE_POINTER)
        pointer.amount = number_add(pointer.amount, bytes);
    return pointer;
}

/* NULL if it cannot be followed. */
static cell *cell_at(flow *f, value place, long long size)
{
    if (place.is != VALUE_POINTER || !is_constant(place.amount) || size <= 0)
        return NULL;
    block *within = place.block;
    cell *found = within->cells;
    while (found && (found->offset != place.amount.addend || found->size != size))
        found = found->next;
    if (found || within->cell_count == MOST_CELLS)
        return found;
    found = ARENA_NEW(&f->memory, cell);
    *found = (cell){within->cells, within, place.amount.addend, size, ++f->ids};
    within->cell_count++;
    return within->cells = found;
}

static void put(flow *f, const cell *place, value stored)
{
    set_entry(f, place->id, (entry){.place = place, .held = stored});
}

/* A kernel may change the numbers in any other memory at any time. */
static bool keeps_numbers(const block *target)
{
    return is_pageable(target->kind) || target->kind == MEMORY_UNKNOWN;
}

static value name_pointer(flow *f, const block *like, CXCursor expression)
{
    if (!like && is_buffer_handle(plain_type(expression)))
        return foreign_block(f, MEMORY_BUFFER, expression);
    const sole_source only = only_origin(f->file, expression);
    const value named = foreign_block(f, like ? like->kind : only.kind, expression);
    if (like) {
        named.block->like = like->like ? like->like : like;
        named.block->origin = like->origin;
    } else if (only.kind) {
        named.block->origin.cursor = only.allocation;
        named.block->like = named.block;
    }
    return named;
}

/* What is read at an unknown index may be any of them, under a second name. */
static void expose_candidates(flow *f, value place)
{
    for (const cell *each = place.block->cells; each; each = each->next)
        if (may_overlap(place.amount, f->pointer_size, each->offset, each->size))
            expose(f, held_in(&f->now, each));
}

/* An unknown value gets a name when it is first read, so that a second read is known to match. */
value load(flow *f, value place, CXType type, CXCursor expression)
{
    const bool is_address = type.kind == CXType_Pointer || is_array(type) || is_reference(type) ||
                            is_driver_pointer(clang_getCursorType(expression));
    const bool is_whole_number =
        is_integer(type) || type.kind == CXType_Bool || type.kind == CXType_Enum;
    if ((!is_address && !is_whole_number) || clang_isVolatileQualifiedType(type))
        return unknown;
    const cell *from = cell_at(f, place, is_address ? f->pointer_size : size_of(type));
    const value held = from ? held_in(&f->now, from) : unknown;
    if (held.is != VALUE_UNKNOWN)
        return held;
    if (!from && place.is == VALUE_POINTER)
        expose_candidates(f, place);
    value named = is_address || held.like ? name_pointer(f, held.like, expression)
                                          : number_value(number_unknown(tick(f)));
    named.marks = held.marks;
    named.upload = held.upload;
    if (named.is == VALUE_POINTER)
        named.block->may_alias = !from || entry_in(&f->now, from->id) || from->within->may_alias;
    if (from && (named.is == VALUE_POINTER || keeps_numbers(from->within)))
        put(f, from, named);
    return named;
}

value held_at(const flow *f, value place)
{
    if (place.is != VALUE_POINTER || !is_constant(place.amount))
        return unknown;
    for (const cell *each = place.block->cells; each; each = each->next)
        if (each->offset == place.amount.addend && each->size == f->pointer_size)
            return held_in(&f->now, each);
    return unknown;
}

/* Each cell that the bytes may touch holds what it did or the new value, but for `exact`. */
static void blur(flow *f, value place, long long size, value stored, const cell *exact)
{
    for (const cell *each = place.block->cells; each; each = each->next)
        if (each != exact && may_overlap(place.amount, size, each->offset, each->size) &&
            entry_in(&f->now, each->id))
            put(f, each, either(f, each, held_in(&f->now, each), stored));
}

void store(flow *f, value place, long long size, value stored)
{
    if (size <= 0)
        size = endless;
    const bool is_followed =
        stored.is == VALUE_POINTER || stored.like ||
        (stored.is == VALUE_NUMBER && place.block && keeps_numbers(place.block));
    const bool is_element = place.is != VALUE_POINTER || !is_constant(place.amount);
    if ((place.is != VALUE_POINTER || place.block->may_alias) &&
        (stored.is == VALUE_POINTER || (is_followed && !is_element)))
        f->now.epoch = tick(f); /* it may be any exposed block */
    const cell *into =
        size < endless && (is_followed || size <= f->pointer_size) ? cell_at(f, place, size) : NULL;
    if (place.is == VALUE_POINTER)
        blur(f, place, size, into ? unknown : stored, into);
    if (!into || into->within->is_exposed)
        expose(f, stored);
    if (into && stored.is == VALUE_POINTER)
        add_holder(f, stored.block, into);
    if (into)
        put(f, into, is_followed ? stored : (value){.marks = stored.marks});
}

void store_weakly(flow *f, value place, long long size, value stored)
{
    const cell *into = cell_at(f, place, size);
    if (into)
        put(f, into, stored);
    else
        forget(f, place, unknown);
}

static long long length_of(value bytes)
{
    return bytes.is == VALUE_NUMBER && is_constant(bytes.amount) ? bytes.amount.addend : endless;
}

void forget(flow *f, value place, value bytes)
{
    if (place.is != VALUE_POINTER)
        return;
    place.block->is_blank = false;
    blur(f, place, length_of(bytes), unknown, NULL);
}

/* A size that is not a constant is taken to cover the first elements, which are those with cells.
 */
void copy_bytes(flow *f, value to, value from, value bytes, const site *upload)
{
    const state before = f->now;
    forget(f, to, bytes);
    if (from.is != VALUE_POINTER)
        return;
    const long long length = length_of(bytes);
    for (const cell *each = from.block->cells; each; each = each->next) {
        value held = held_in(&before, each);
        if (!may_overlap(from.amount, length, each->offset, each->size) ||
            (held.is == VALUE_UNKNOWN && !held.like))
            continue;
        const long long offset = each->offset - from.amount.addend;
        held.upload = upload;
        if (!is_constant(from.amount) || offset < 0 || offset + each->size > length)
            expose(f, held);
        else if (held.is != VALUE_NUMBER || length < endless)
            store(f, moved(to, number_of(offset)), each->size, held);
    }
}

/* A struct of pointers and numbers goes into new heap memory member by member, so that an array
 * still shows what kind of pointer its elements hold. */
void copy_members(flow *f, value to, value from, CXType type)
{
    const class_facts *facts = facts_of(f->file, type);
    bool is_flat = type.kind == CXType_Record && facts->has_pointer && !facts->base_count &&
                   clang_getTypeDeclaration(type).kind != CXCursor_UnionDecl;
    for (const part *each = facts->last_part; each; each = each->earlier)
        is_flat &=
            each->offset >= 0 && (is_number(each->type) || each->type.kind == CXType_Pointer);
    if (!is_flat || from.is != VALUE_POINTER || !is_constant(from.amount) ||
        to.is != VALUE_POINTER || !to.block->is_blank || to.block->kind == MEMORY_STACK) {
        const long long size = size_of(type);
        copy_bytes(f, to, from, size > 0 ? number_value(number_of(size)) : unknown, NULL);
        return;
    }
    for (const part *each = facts->last_part; each; each = each->earlier) {
        const number offset = number_of(each->offset);
        store(f, moved(to, offset), size_of(each->type),
              load(f, moved(from, offset), each->type, each->declared));
    }
}

void expose(flow *f, value pointer)
{
    assert(pointer.is != VALUE_POINTER || pointer.block);
    if (pointer.is != VALUE_POINTER || pointer.block->is_exposed)
        return;
    pointer.block->is_exposed = true;
    for (block *next = pointer.block; next;) {
        const block *current = next;
        next = current->next_to_expose;
        for (const cell *each = current->cells; each && !current->holds_weakly; each = each->next) {
            const entry *item = entry_in(&f->now, each->id);
            if (!item || item->held.is != VALUE_POINTER || item->held.block->is_exposed)
                continue;
            item->held.block->is_exposed = true;
            item->held.block->next_to_expose = next;
            next = item->held.block;
        }
    }
}

void run_unknown_code(flow *f)
{
    f->now.epoch = tick(f);
    f->now.in_flight = NULL;
}
