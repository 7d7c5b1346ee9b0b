/* What the functions of api.h do to memory. */
#include "source/lint/flow/interpreter.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_IN_FLIGHT = 32 };

static value success(block *allocated)
{
    return (value){.is = VALUE_NUMBER, .marks = MARK_STATUS, .block = allocated};
}

/* C++ takes a symbol by reference, and C takes its address. */
static value symbol_given(flow *f, CXCursor expression, unsigned index)
{
    const CXCursor callee = clang_getCursorReferenced(expression),
                   argument = argument_at(expression, index);
    if (is_reference(clang_getArgType(clang_getCursorType(callee), index)))
        return place_of(f, argument);
    const value given = evaluate(f, argument);
    return is_function(callee) ? given : unknown;
}

static void evaluate_arguments(flow *f, call *made)
{
    const char *roles = made->known->roles;
    const int count = clang_Cursor_getNumArguments(made->at.cursor);
    for (unsigned i = 0; (int)i < count && i < MOST_ARGUMENTS; i++) {
        const char role = (char)(i < strlen(roles) ? roles[i] : '-');
        const CXCursor argument = argument_at(made->at.cursor, i);
        const bool is_symbol = strchr("TF", role) && strchr(made->known->sides, 'y');
        const value given = is_symbol ? symbol_given(f, made->at.cursor, i) : evaluate(f, argument);
        made->arguments[i] = given;
        if (role == '-' && !clang_Cursor_isNull(address_operand(argument))) /* such as an event */
            forget(f, given,
                   number_value(number_of(size_of(plain_type(address_operand(argument))))));
    }
}

static void tell_call_use(flow *f, const call *made, CXCursor argument, value pointer, user by)
{
    if (pointer.is == VALUE_POINTER)
        tell(f, (event){.is = EVENT_USE,
                        .at = made->at,
                        .expression = argument,
                        .pointer = pointer,
                        .made = made,
                        .by = by});
}

/* Where it has not, not-a-pointer-variable has the word. */
static bool has_room_for_address(const flow *f, CXCursor argument)
{
    const CXCursor variable = address_operand(argument);
    const CXType type = clang_Cursor_isNull(variable)
                            ? target_type(plain_type(strip_casts(argument)))
                            : plain_type(variable);
    return type.kind == CXType_Pointer || is_pointer(variable) ||
           (is_integer(type) && size_of(type) == f->pointer_size);
}

static void tell_uses(flow *f, const call *made)
{
    const char *roles = made->known->roles;
    for (unsigned i = 0; roles[i]; i++) {
        const bool writes = strchr("oPetT", roles[i]);
        const bool is_by_host = strchr("oPe", roles[i]) || made->known->does == ACTION_SET_ARGUMENT
                                    ? roles[i] != 'x'
                                    : made->known->sides[!writes] == 'c';
        if (strchr("oPetTfFx", roles[i]) && made->known->does != ACTION_RELEASE &&
            made->known->does != ACTION_QUERY &&
            (roles[i] != 'o' || has_room_for_address(f, argument_at(made->at.cursor, i))))
            tell_call_use(f, made, argument_at(made->at.cursor, i), made->arguments[i],
                          !is_by_host ? USER_CALL
                          : writes    ? USER_HOST_WRITE
                                      : USER_HOST_READ);
    }
}

static bool may_have_flag(const call *made, long long flag)
{
    const value flags = call_value(made, 'm');
    return !is_known(flags) || (flags.amount.addend & flag);
}

static void give_address(flow *f, const call *made, value address)
{
    const value place = call_value(made, 'o');
    const CXCursor variable = address_operand(call_argument(made, 'o'));
    const CXType type = plain_type(variable);
    const bool fits = has_room_for_address(f, call_argument(made, 'o'));
    const value old = fits && address.block->allocation ? held_at(f, place) : unknown;
    if (!fits)
        expose(f, address);
    if (!fits && is_array(type) && place.is == VALUE_POINTER)
        place.block->kind = MEMORY_UNKNOWN; /* what follows from that mistake is no news */
    store(f, place, f->pointer_size, address);
    check_overwritten(f, old, made->at.cursor);
}

static void upload(flow *f, const call *made, value to, copy_end from)
{
    site *at = ARENA_NEW(&f->memory, site);
    *at = made->at;
    const bool is_upload = to.is == VALUE_POINTER && goes_to_device(made);
    copy_bytes(f, to, has_role(made, 'n') ? unknown : from.pointer,
               has_role(made, 'n') ? unknown : call_bytes(made), is_upload ? at : NULL);
    if (is_upload && from.pointer.is == VALUE_POINTER && !from.pointer.block->is_overrun)
        note_upload(f, to, from.expression, made);
}

static value allocate(flow *f, const call *made)
{
    const value address = new_block(f, made->known->kind, made->at.cursor),
                bytes = call_bytes(made);
    block *added = address.block;
    added->allocation = made;
    added->next_allocation = f->allocations;
    f->allocations = f->now.unchecked = added;
    f->allocation_count++;
    added->has_size = bytes.is == VALUE_NUMBER;
    added->size = bytes.amount;
    added->needs_map = added->kind == MEMORY_SVM && !may_have_flag(made, CL_SVM_FINE_GRAIN);
    added->has_pitch = has_role(made, 'P');
    if (added->has_pitch) {
        value pitch = number_value(number_unknown(tick(f)));
        pitch.marks = MARK_PITCH;
        store(f, call_value(made, 'P'), f->pointer_size, pitch);
    }
    if (has_role(made, 'f') && may_have_flag(made, CL_USE_HOST_PTR | CL_COPY_HOST_PTR))
        upload(f, made, address, call_end(made, false));
    if (has_role(made, 'f') && may_have_flag(made, CL_USE_HOST_PTR))
        expose(f, call_value(made, 'f'));
    if (!has_role(made, 'o'))
        return address;
    give_address(f, made, address);
    return success(added);
}

static bool is_asynchronous(const call *made)
{
    const value blocks = call_value(made, 'b');
    return has_role(made, 'b') ? is_known(blocks) && !blocks.amount.addend
                               : strstr(made->name, "Async") != NULL;
}

static void start_transfer(flow *f, const call *made, copy_end host)
{
    transfer *earlier = f->now.in_flight;
    const unsigned count = earlier ? earlier->count + 1 : 1;
    if (host.pointer.is != VALUE_POINTER || host.side == 'd' || host.side == 'y' ||
        count > MOST_IN_FLIGHT)
        return;
    transfer *started = ARENA_NEW(&f->memory, transfer);
    *started = (transfer){earlier, made, host, count, false};
    f->now.in_flight = started;
}

static void count_change(flow *f, value pointer, int references, int maps)
{
    if (pointer.is != VALUE_POINTER)
        return;
    entry after = life_of(f, pointer.block);
    after.references += after.references < 0 ? 0 : references;
    after.maps += after.maps < 0 ? 0 : maps;
    set_entry(f, pointer.block->id, after);
}

/* An OpenCL kernel is a block with a cell for each argument, which keeps nothing alive. */
static void set_argument(flow *f, const call *made)
{
    value given = has_role(made, 'x') ? call_value(made, 'x') : held_at(f, call_value(made, 'f'));
    if (goes_to_device(made)) {
        upload(f, made, new_block(f, MEMORY_BUFFER, made->at.cursor), call_end(made, false));
        given = unknown;
    } else if (given.is == VALUE_POINTER && is_pageable(given.block->kind)) {
        tell_call_use(f, made, call_argument(made, has_role(made, 'x') ? 'x' : 'f'), given,
                      USER_UPLOAD);
        given = unknown;
    }
    const number offset =
        number_multiply(amount_of(f, call_value(made, 'a')), number_of(f->pointer_size));
    if (call_value(made, 'K').is == VALUE_POINTER)
        call_value(made, 'K').block->holds_weakly = true;
    store_weakly(f, moved(call_value(made, 'K'), offset), f->pointer_size, given);
}

static value perform(flow *f, const call *made)
{
    const value about = call_value(made, 'x');
    switch (made->known->does) {
    case ACTION_ALLOCATE:
        return allocate(f, made);
    case ACTION_LOOK_UP:
        expose(f, about); /* it has a second name */
        give_address(f, made, foreign_block(f, made->known->kind, made->at.cursor));
        break;
    case ACTION_RELEASE:
        release(f, (event){.at = made->at,
                           .expression = call_argument(made, 'x'),
                           .pointer = about,
                           .made = made,
                           .frees = made->known->kind});
        if (!is_gpu_api(made->known) || plain_type(made->at.cursor).kind == CXType_Void)
            break;
        f->now.unchecked = NULL;
        return success(about.is == VALUE_POINTER ? about.block : NULL);
    case ACTION_COPY:
        if (has_role(made, 't') || has_role(made, 'T'))
            upload(f, made, call_end(made, true).pointer, call_end(made, false));
        if (is_asynchronous(made)) {
            start_transfer(f, made, call_end(made, true));
            start_transfer(f, made, call_end(made, false));
        }
        break;
    case ACTION_REGISTER:
        if (about.is == VALUE_POINTER)
            about.block->is_registered = true;
        break;
    case ACTION_RETAIN:
    case ACTION_MAP:
    case ACTION_UNMAP:
        count_change(f, about, made->known->does == ACTION_RETAIN,
                     (made->known->does == ACTION_MAP) - (made->known->does == ACTION_UNMAP));
        break;
    case ACTION_SET_ARGUMENT:
        set_argument(f, made);
        break;
    case ACTION_LAUNCH:
        launch_listed(f, made);
        break;
    case ACTION_ADOPT:
        f->now.may_leak = true;
        break;
    case ACTION_REPLAY:
        f->latest_replay = tick(f);
        break;
    case ACTION_QUERY:
        forget(f, call_value(made, 't'), unknown);
        if (about.is == VALUE_POINTER)
            about.block->kind = MEMORY_UNKNOWN;
        break;
    case ACTION_EXIT:
        end_path(f);
        break;
    case ACTION_NONE:
        break;
    }
    if (is_pointer(made->at.cursor) && has_role(made, 't'))
        return call_value(made, 't');
    if (plain_type(made->at.cursor).kind == CXType_Dependent && is_gpu_api(made->known))
        return success(NULL); /* in a template, where the overload is not yet chosen */
    return status_of(f, made->at.cursor);
}

value call_api(flow *f, const api *known, CXCursor expression)
{
    call *made = ARENA_NEW(&f->memory, call);
    char *name = callee_name(expression);
    *made = (call){known,
                   memcpy(arena_take(&f->memory, strlen(name) + 1), name, strlen(name)),
                   here(f, expression),
                   {unknown}};
    free(name);
    evaluate_arguments(f, made);
    if (!f->now.is_reached)
        return unknown;
    tell(f, (event){.is = EVENT_CALL, .at = made->at, .made = made});
    tell_uses(f, made);
    if (!known->never_waits && !(known->does == ACTION_COPY && is_asynchronous(made)))
        f->now.in_flight = NULL;
    const value result = perform(f, made);
    if (call_value(made, 'e').is == VALUE_POINTER)
        store(f, call_value(made, 'e'), sizeof(int32_t), success(result.block));
    return result;
}
