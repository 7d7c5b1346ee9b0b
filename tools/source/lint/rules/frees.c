/* Memory is freed once, at its start, by the function that goes with its allocator, and is not used
 * afterwards. Mistakes that have nothing to do with a GPU are left to other tools. */
#include "source/lint/classes.h"
#include "source/lint/flow/flow.h"
#include "source/lint/functions.h"
#include "source/lint/syntax.h"

#include <stdlib.h>

static const char *releaser(const event *seen)
{
    return seen->made ? seen->made->name : seen->frees == MEMORY_NEW ? "delete" : "a destructor";
}

static bool involves_gpu(const event *seen)
{
    return !is_pageable(seen->frees) ||
           (seen->pointer.block->kind != MEMORY_UNKNOWN && !is_pageable(seen->pointer.block->kind));
}

static const char *cure_for(memory kind)
{
    static const char *const cures[] = {[MEMORY_MALLOC] = "free it with free",
                                        [MEMORY_NEW] = "free it with delete",
                                        [MEMORY_PINNED] =
                                            "free it with cudaFreeHost or cuMemFreeHost",
                                        [MEMORY_MANAGED] = "free it with cudaFree or cuMemFree",
                                        [MEMORY_DEVICE] = "free it with cudaFree or cuMemFree",
                                        [MEMORY_BUFFER] = "free it with clReleaseMemObject",
                                        [MEMORY_SVM] = "free it with clSVMFree"};
    return cures[kind] ? cures[kind] : "do not free it: it has an owner";
}

static bool is_wrong(const event *seen)
{
    const memory kind = seen->pointer.block->kind;
    return kind != MEMORY_UNKNOWN && seen->frees != (kind == MEMORY_MANAGED ? MEMORY_DEVICE : kind);
}

static void see_wrong(subject *file, const event *seen)
{
    if (seen->is != EVENT_RELEASE || !involves_gpu(seen) || !is_wrong(seen))
        return;
    block *target = seen->pointer.block;
    json_t *finding =
        flow_error(file, &wrong_free_rule, seen, target->origin, "%s is given $, which is %s",
                   releaser(seen), memory_name(target->kind));
    note_origin(finding, target);
    lint_note(finding, clang_getNullCursor(), "%s", cure_for(target->kind));
    target->is_reported = true;
}

const rule wrong_free_rule = {
    .kind = "wrong-free",
    .summary = "Memory is freed by a function that does not go with its allocator.",
    .see_event = see_wrong};

/* An unknown offset may be 0, unless it is a part of the block's own size. */
static bool is_inside(value pointer)
{
    const block *target = pointer.block;
    if (is_constant(pointer.amount))
        return pointer.amount.addend != 0;
    return target->has_size && pointer.amount.scale > 0 && pointer.amount.term == target->size.term;
}

static void see_invalid(subject *file, const event *seen)
{
    block *target = seen->pointer.block;
    if (seen->is != EVENT_RELEASE || !involves_gpu(seen) || is_wrong(seen) || !target->is_whole ||
        !is_inside(seen->pointer))
        return;
    json_t *finding =
        flow_error(file, &invalid_free_rule, seen, target->origin,
                   "%s is given $, which is not the start of its allocation", releaser(seen));
    note_origin(finding, target);
    lint_note(finding, clang_getNullCursor(), "free only the pointer that the allocator gave");
}

const rule invalid_free_rule = {.kind = "invalid-free",
                                .summary = "A pointer into the middle of an allocation is freed.",
                                .see_event = see_invalid};

typedef struct free_search {
    subject *file;
    CXCursor found;
    unsigned depth;
} free_search;

/* Looks for the freeing of a member, under no condition but on a pointer. */
static enum CXChildVisitResult find_free(CXCursor code, CXCursor parent, CXClientData data)
{
    (void)parent;
    free_search *search = data;
    const api *known = api_of(code);
    if (is_gpu_api(known) && known->does == ACTION_RELEASE &&
        is_kind(declaration_of(api_argument(known, code, 'x')), CXCursor_FieldDecl))
        search->found = code;
    const function *helper = code.kind == CXCursor_CallExpr
                                 ? function_of(search->file, clang_getCursorReferenced(code))
                                 : NULL;
    if (helper && helper->definition.kind == CXCursor_CXXMethod && search->depth++ < 8)
        clang_visitChildren(helper->definition, find_free, search);
    if (!clang_Cursor_isNull(search->found))
        return CXChildVisit_Break;
    if (code.kind != CXCursor_IfStmt)
        return CXChildVisit_Recurse;
    CXCursor tested = strip_casts(child_at(code, 0));
    if (tested.kind == CXCursor_BinaryOperator || tested.kind == CXCursor_UnaryOperator)
        tested = strip_casts(child_at(tested, 0));
    if (is_pointer(tested) || tested.kind == CXCursor_CallExpr)
        return CXChildVisit_Recurse;
    return contains(code, CXCursor_ReturnStmt) ? CXChildVisit_Break : CXChildVisit_Continue;
}

static CXCursor free_by_destructor(subject *file, CXType type, unsigned depth)
{
    const class_facts *facts = facts_of(file, type);
    const function *destructor = function_of(file, facts->destructor);
    free_search search = {file, clang_getNullCursor(), 0};
    if (destructor)
        clang_visitChildren(destructor->definition, find_free, &search);
    for (const part *each = facts->last_part;
         each && depth < 3 && clang_Cursor_isNull(search.found); each = each->earlier)
        search.found = free_by_destructor(file, each->type, depth + 1);
    return search.found;
}

static void see_owner(subject *file, const event *seen)
{
    const class_facts *facts = facts_of(file, seen->type);
    if (!facts->has_destructor || facts->has_own_copy ||
        is_kind(strip_casts(seen->expression), CXCursor_CallExpr) || seen->made)
        return;
    const CXCursor freeing = free_by_destructor(file, seen->type, 0);
    if (clang_Cursor_isNull(freeing))
        return;
    json_t *finding = flow_error(
        file, &double_free_rule, seen, seen->at,
        "a kernel takes $ by value, and the destructor of that copy frees what the original owns");
    lint_note(finding, freeing,
              "it is freed here, just after the launch, and again when the original ends");
    lint_note(finding, clang_getNullCursor(),
              "pass the raw pointer or a view that owns nothing, and delete the copy constructor");
}

static void see_double(subject *file, const event *seen)
{
    if (seen->is == EVENT_LAUNCH && seen->type.kind == CXType_Record)
        see_owner(file, seen);
    const site *first = seen->is == EVENT_RELEASE && involves_gpu(seen)
                            ? freed_at(seen, seen->pointer.block)
                            : NULL;
    if (!first || !number_is(seen->pointer.amount, 0))
        return;
    json_t *finding = flow_error(file, &double_free_rule, seen, *first, "%s frees $ a second time",
                                 releaser(seen));
    note_freed(finding, seen, *first);
    lint_note(finding, clang_getNullCursor(),
              "give it one owner, and set the pointer to null when it is freed");
}

const rule double_free_rule = {.kind = "double-free",
                               .summary =
                                   "Memory is freed twice, or by a kernel argument's destructor.",
                               .see_event = see_double};

static void see_use(subject *file, const event *seen)
{
    if (seen->is != EVENT_USE || seen->by == USER_UPLOAD)
        return;
    const block *target = seen->pointer.block;
    const site *freed = freed_at(seen, target);
    const bool is_by_host = seen->by == USER_HOST_READ || seen->by == USER_HOST_WRITE;
    if (!freed || (is_by_host && (is_pageable(target->kind) || is_device_only(target->kind) ||
                                  target->kind == MEMORY_UNKNOWN)))
        return;
    char *member = name_of(seen->member);
    const char *who = seen->by == USER_KERNEL ? "a kernel"
                      : seen->made            ? seen->made->name
                      : is_by_host            ? "the host"
                                              : "a library";
    json_t *finding = *member ? flow_error(file, &use_after_free_rule, seen, *freed,
                                           "%s uses '%s' in $ after it was freed", who, member)
                              : flow_error(file, &use_after_free_rule, seen, *freed,
                                           "%s uses $ after it was freed", who);
    note_freed(finding, seen, *freed);
    if (seen->pointer.upload)
        lint_note(finding, seen->pointer.upload->cursor, "the pointer went to the device here");
    lint_note(finding, clang_getNullCursor(), "keep the memory, or its owner, until its last use");
    free(member);
}

const rule use_after_free_rule = {.kind = "use-after-free",
                                  .summary = "Memory is used after it was freed.",
                                  .see_event = see_use};
