/* What a kernel reaches: its arguments, and the pointers that it reads in what they point to. */
#include "source/lint/flow/interpreter.h"

enum { MOST_LINKS = 4, MOST_PARAMETERS = 64 };

typedef struct symbol {
    struct symbol *next;
    block *variable;
} symbol;

typedef struct upload {
    struct upload *next;
    value destination;
    CXType type;
    CXCursor given;
    const call *made;
} upload;

typedef struct reach {
    flow *flow;
    function *kernel; /* NULL if its code is not at hand */
    event use;
    unsigned visit;
    bool stores_pointers;
} reach;

static reach begin(flow *f, CXCursor kernel, CXCursor at)
{
    function *code = function_of(f->file, kernel);
    code = code && !code->is_broken && code->definition.kind != CXCursor_FunctionTemplate ? code
                                                                                          : NULL;
    return (reach){f,
                   code,
                   {.is = EVENT_USE, .at = here(f, at), .by = USER_KERNEL},
                   tick(f),
                   !code || has_trait(f->file, code, TRAIT_STORES_POINTERS)};
}

/* A lambda's fields have no names, and it has one only for what it uses. */
static bool reads_member(const reach *r, const part *member)
{
    if (r->use.by == USER_UPLOAD)
        return true;
    if (!member)
        return r->kernel && !r->stores_pointers;
    return r->kernel && (is_spelled(member->declared, "") ||
                         makes_use_of(r->flow->file, r->kernel, member->declared));
}

static void reach_pointer(reach *r, value pointer, CXType target, CXCursor member, unsigned links);

/* With no size it is an array. */
static void reach_within(reach *r, value place, CXType type, long long size, unsigned links)
{
    flow *f = r->flow;
    if (place.is != VALUE_POINTER || !is_constant(place.amount))
        return;
    for (const cell *each = place.block->cells; each; each = each->next) {
        const long long offset = each->offset - place.amount.addend;
        value held = held_in(&f->now, each);
        if (offset < 0 || (size > 0 && offset >= size))
            continue;
        r->use.marks |= held.marks;
        const part *member = part_at(f->file, type, offset);
        const CXType pointer = element_type(member ? member->type : type);
        if ((held.is != VALUE_POINTER && !held.like) ||
            target_type(pointer).kind == CXType_Invalid || !reads_member(r, member))
            continue;
        held = load(f, moved(place, number_of(offset)), pointer, r->use.at.cursor);
        reach_pointer(r, held, target_type(pointer),
                      member ? member->declared : clang_getNullCursor(), links + 1);
    }
}

static void reach_pointer(reach *r, value pointer, CXType target, CXCursor member, unsigned links)
{
    if (pointer.is != VALUE_POINTER)
        return;
    event use = r->use;
    use.pointer = pointer;
    use.member = member;
    use.type = target;
    use.is_self = is_captured_self(r->flow, member);
    tell(r->flow, use);
    if (links < MOST_LINKS && pointer.block->visit != r->visit &&
        !is_pageable(pointer.block->kind)) {
        pointer.block->visit = r->visit;
        pointer.block->was_launched |= use.by == USER_KERNEL;
        reach_within(r, pointer, target, 0, links);
    }
}

/* A kernel may change what it is given. */
static void after_launch(const reach *r, value given, bool is_struct)
{
    if (given.is != VALUE_POINTER)
        return;
    if (r->stores_pointers && (is_struct || given.block->cells || r->kernel))
        expose(r->flow, given);
    if (!is_struct && (given.block->kind == MEMORY_UNKNOWN || given.block->is_registered))
        forget(r->flow, given, unknown);
}

static void reach_symbols(reach *r)
{
    unsigned seen = 0;
    for (const symbol *each = r->flow->symbols; each && r->kernel && seen++ < MOST_PARAMETERS;
         each = each->next) {
        const CXCursor declared = each->variable->origin.cursor;
        if (!makes_use_of(r->flow->file, r->kernel, declared))
            continue;
        each->variable->was_launched = true;
        r->use.expression = declared;
        reach_within(r, (value){.is = VALUE_POINTER, .block = each->variable}, plain_type(declared),
                     0, 0);
    }
}

typedef struct argument {
    CXCursor expression;
    CXType type;
    value given;
} argument;

static void run_kernel(reach *r, const argument *arguments, unsigned count)
{
    flow *f = r->flow;
    for (unsigned i = 0; i < count; i++) {
        const argument *each = &arguments[i];
        const CXCursor parameter =
            r->kernel ? clang_Cursor_getArgument(r->kernel->definition, i) : clang_getNullCursor();
        r->use.marks |= each->given.marks;
        r->use.expression = each->expression;
        if (r->kernel && !makes_use_of(f->file, r->kernel, parameter))
            continue;
        if (each->type.kind == CXType_Record)
            reach_within(r, each->given, each->type, size_of(each->type), 0);
        else if (target_type(each->type).kind != CXType_Invalid)
            reach_pointer(r, each->given, target_type(each->type), clang_getNullCursor(), 0);
    }
    reach_symbols(r);
    for (unsigned i = 0; i < count; i++) {
        event passed = r->use;
        passed.is = EVENT_LAUNCH;
        passed.expression = arguments[i].expression;
        passed.pointer = arguments[i].given;
        passed.type = arguments[i].type;
        tell(f, passed);
        after_launch(r, arguments[i].given, arguments[i].type.kind == CXType_Record);
    }
    if (r->stores_pointers)
        f->now.epoch = tick(f);
    f->now.unchecked = NULL;
}

/* A struct's copy is not made: double-free judges by its type what the copy's destructor does. */
static CXCursor without_plain_copy(flow *f, CXCursor expression)
{
    const CXCursor bare = strip_implicit(expression);
    return clang_CXXConstructor_isCopyConstructor(clang_getCursorReferenced(bare)) &&
                   bare.kind == CXCursor_CallExpr &&
                   !facts_of(f->file, plain_type(bare))->has_own_copy
               ? argument_at(bare, 0)
               : expression;
}

static CXCursor kernel_named(CXCursor expression)
{
    const CXCursor address = address_operand(expression);
    return declaration_of(clang_Cursor_isNull(address) ? expression : address);
}

/* cudaLaunchKernelEx takes a configuration and the kernel before the kernel's own arguments. */
void launch(flow *f, CXCursor expression)
{
    const unsigned first = is_spelled(expression, "cudaLaunchKernelEx") ? 2 : 0;
    const CXCursor kernel =
        first ? kernel_named(argument_at(expression, 1)) : clang_getCursorReferenced(expression);
    const CXCursor configuration = first ? clang_getNullCursor() : child_at(expression, 1);
    const int count = clang_Cursor_getNumArguments(expression) - (int)first;
    if (count > MOST_PARAMETERS) {
        pass_over(f, expression);
        return;
    }
    for (int i = 0; i < clang_Cursor_getNumArguments(configuration); i++)
        evaluate(f, argument_at(configuration, (unsigned)i));
    argument *arguments = arena_take(&f->memory, (size_t)count * sizeof *arguments);
    for (unsigned i = 0; (int)i < count; i++) {
        const CXCursor given = without_plain_copy(f, argument_at(expression, first + i));
        const CXType declared =
            clang_getCanonicalType(clang_getArgType(clang_getCursorType(kernel), i));
        const CXType type = declared.kind == CXType_Invalid ? plain_type(given) : declared;
        arguments[i] =
            (argument){given, type, is_reference(type) ? place_of(f, given) : evaluate(f, given)};
    }
    reach r = begin(f, kernel, expression);
    run_kernel(&r, arguments, (unsigned)count);
}

/* CUDA is given the addresses of the arguments, and an OpenCL kernel already holds them. */
void launch_listed(flow *f, const call *made)
{
    const bool is_cuda = !clang_Cursor_isNull(call_argument(made, 'A'));
    const value list = call_value(made, is_cuda ? 'A' : 'K');
    reach r = begin(f, kernel_named(call_argument(made, 'K')), made->at.cursor);
    r.use.made = made;
    argument *arguments = arena_take(&f->memory, MOST_PARAMETERS * sizeof *arguments);
    unsigned count = 0;
    for (; count < MOST_PARAMETERS; count++) {
        value given = held_at(f, moved(list, number_of(count * f->pointer_size)));
        const CXCursor parameter = r.kernel ? clang_Cursor_getArgument(r.kernel->definition, count)
                                            : clang_getNullCursor();
        const CXType type = plain_type(parameter);
        if (r.kernel && clang_Cursor_isNull(parameter))
            break;
        if (is_cuda && given.is == VALUE_POINTER) {
            tell(f, (event){.is = EVENT_USE,
                            .at = made->at,
                            .pointer = given,
                            .made = made,
                            .by = USER_HOST_READ});
            if (type.kind != CXType_Record)
                given = held_at(f, given);
        }
        if (!r.kernel &&
            given.is == VALUE_POINTER) /* it may be a number that looks like a pointer */
            tell(f, (event){.is = EVENT_USE,
                            .at = made->at,
                            .pointer = given,
                            .made = made,
                            .by = USER_KERNEL});
        arguments[count] = (argument){clang_getNullCursor(), type, given};
    }
    if (is_cuda)
        run_kernel(&r, arguments, count);
}

void launch_functor(flow *f, value functor, CXCursor expression)
{
    const CXType type = plain_type(expression);
    reach r = begin(f, facts_of(f->file, type)->call_operator, expression);
    r.use.expression = expression;
    reach_within(&r, functor, type, size_of(type), 0);
}

void note_symbol(flow *f, block *variable)
{
    symbol *added = ARENA_NEW(&f->memory, symbol);
    *added = (symbol){f->symbols, variable};
    f->symbols = added;
}

static void check_upload(flow *f, const upload *done)
{
    reach r = {f,
               NULL,
               {.is = EVENT_USE,
                .at = done->made->at,
                .expression = done->given,
                .made = done->made,
                .by = USER_UPLOAD},
               tick(f),
               false};
    reach_within(&r, done->destination, done->type, 0, MOST_LINKS);
}

/* A later copy may mend what went to a CUDA device, so that is checked when the function ends. */
void note_upload(flow *f, value destination, CXCursor given, const call *made)
{
    upload *added = ARENA_NEW(&f->memory, upload);
    const CXType known = uploaded_type(made), named = target_type(plain_type(strip_casts(given)));
    *added = (upload){f->uploads, destination, known.kind ? known : named, given, made};
    if (is_opencl(made->known) && destination.block->kind != MEMORY_SVM)
        check_upload(f, added);
    else
        f->uploads = added;
}

void check_uploads(flow *f)
{
    for (const upload *each = f->uploads; each; each = each->next)
        if (!each->destination.block->was_launched)
            check_upload(f, each);
}
