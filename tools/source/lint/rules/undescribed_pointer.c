/* A pointer that a FERRY_TYPE sends but does not name reaches the device as a host address. */
#include "common/command.h"
#include "source/lint/descriptions.h"
#include "source/lint/rule.h"
#include "source/lint/rules/undescribed_member.h"
#include "source/lint/syntax.h"
#include "source/model_store.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ELEMENTS = 256 }; /* of an inline array, that are looked at */

/* A search of the described object, or of the elements that one of its lines sends as plain. */
typedef struct search {
    subject *file;
    const description_list *all;
    const description *own;
    const line *plain; /* or NULL */
    region in;
    uint64_t *reported, report_count; /* members of a union share a place, and one finding */
} search;

static bool is_at(const place *named, region in, uint64_t bit, uint64_t width)
{
    if (!named->is_known || !same_region(named->in, in) || bit < named->first ||
        bit >= named->last + width)
        return false;
    return !named->stride || (bit - named->first) % named->stride < width;
}

static bool names_field(const line *each)
{
    return each->kind != LINE_INCLUDE && each->kind != LINE_INCLUDE_BYTES &&
           each->kind != LINE_VALUE;
}

static bool names(const description *by, region in, uint64_t bit)
{
    for (size_t i = 0; i < by->line_count; i++)
        if (names_field(&by->lines[i]) && is_at(&by->lines[i].named, in, bit, 1))
            return true;
    return false;
}

/* A line that reaches its field in a way that is not followed counts for any field of that name. */
static bool may_name(const description *by, const char *path)
{
    const char *dot = strrchr(path, '.'), *name = dot ? dot + 1 : path;
    bool may = false;
    for (size_t i = 0; i < by->line_count && !may; i++) {
        const line *each = &by->lines[i];
        if (each->named.is_known || !names_field(each))
            continue;
        char *field = name_of(declaration_of(each->operand));
        may = is_kind(each->operand, CXCursor_MemberRefExpr) ? strcmp(field, name) == 0
                                                             : strchr(name, '[') != NULL;
        free(field);
    }
    return may;
}

/* An inline array that is included from its start is taken to be included whole. */
static place included_by(const line *each, uint64_t element_size)
{
    CXCursor array = strip_casts(each->operand);
    if (is_kind(address_operand(array), CXCursor_ArraySubscriptExpr))
        array = strip_implicit(child_at(address_operand(array), 0));
    const long long length = clang_getArraySize(plain_type(array));
    place covered = each->named;
    if (length > 0 && !covered.stride)
        covered.last += 8 * element_size * (uint64_t)(length - 1);
    return covered;
}

/* An included description is searched in its own right. One of a derived type has to name the
 * pointer, though, because that search leaves the base to this one. */
static bool is_included(const search *state, const line *each, uint64_t bit)
{
    const description *used = description_named(state->all, each->type_name);
    if (!used)
        return false;
    if (each->kind == LINE_OBJECTS)
        return state->plain && each->target.is_known && same_region(each->target.in, state->in);
    const uint64_t size = used->described->size;
    const place covered = included_by(each, size);
    if (used == state->own && !state->plain)
        return false;
    const bool is_derived = !state->plain && !covered.first && size > state->own->described->size;
    return is_at(&covered, state->in, bit, 8 * size) &&
           (!is_derived || names(used, state->in, bit));
}

static bool includes(const description *outer, const description *inner)
{
    for (size_t i = 0; outer != inner && i < outer->line_count; i++)
        if (outer->lines[i].kind == LINE_INCLUDE && outer->lines[i].type_name &&
            !outer->lines[i].named.in.depth && strcmp(outer->lines[i].type_name, inner->name) == 0)
            return true;
    return false;
}

/* A base's description that includes the derived type has dealt with the base. */
static bool is_described_base(const search *state, const record *part)
{
    for (size_t i = 0; !state->plain && i < state->all->count; i++)
        if (state->all->items[i].described->record == part &&
            includes(&state->all->items[i], state->own))
            return true;
    return false;
}

static bool is_covered(const search *state, uint64_t bit, const char *path)
{
    if (names(state->own, state->in, bit) || may_name(state->own, path))
        return true;
    for (size_t i = 0; i < state->own->line_count; i++)
        if (is_included(state, &state->own->lines[i], bit))
            return true;
    for (size_t i = 0; !state->plain && i < state->all->count; i++) {
        const description *base = &state->all->items[i];
        if (base->described->size <= state->own->described->size && includes(base, state->own) &&
            names(base, state->in, bit))
            return true;
    }
    for (size_t i = 0; i < state->report_count; i++)
        if (state->reported[i] == bit)
            return true;
    return false;
}

static void report_member(const search *state, const type *pointer, const char *path, location at)
{
    json_t *finding = lint_error(state->file, &undescribed_pointer_rule, state->own->body,
                                 "the description '%s' leaves out the pointer '%s', so the device "
                                 "gets a host address",
                                 state->own->name, *path ? path : pointer->spelling);
    if (at.file)
        finding_note(finding, at, "it is declared here");
    finding_note(finding, NOWHERE, "%s",
                 pointer->element->kind == TYPE_FUNCTION
                     ? "a device cannot call a host function: give it another value with FERRY_SET"
                     : "send its target with FERRY_ONE, FERRY_MANY, FERRY_ARRAY or FERRY_STRING, "
                       "or hide it with FERRY_SET and NULL; FERRY_INCLUDE covers an embedded "
                       "struct, and FERRY_KEEP a device pointer");
}

static void report_elements(const search *state, const char *path, location at)
{
    const CXCursor field = state->plain->operand;
    char *text = text_of(field);
    json_t *finding = lint_error(state->file, &undescribed_pointer_rule, field,
                                 "'%s' is sent as plain data, but its elements %s pointers", text,
                                 *path ? "hold" : "are");
    if (at.file)
        finding_note(finding, at, "'%s' would reach the device as a host address", path);
    if (at.file)
        finding_note(finding, NOWHERE, "give the element a FERRY_TYPE, and use FERRY_MANY");
    else
        finding_note(finding, NOWHERE, "follow it with a loop that describes '%s[i]'", text);
    free(text);
}

static bool has_tail(const description *own)
{
    for (size_t i = 0; i < own->line_count; i++)
        if (own->lines[i].kind == LINE_INCLUDE_BYTES)
            return true;
    return false;
}

static void search_type(search *state, const type *held, uint64_t bit, const char *path,
                        location at);

static void search_record(search *state, const record *whole, uint64_t bit, const char *path)
{
    if (whole != state->own->described->record && is_described_base(state, whole))
        return;
    for (size_t i = 0; i < whole->base_count; i++)
        search_record(state, whole->bases[i].type->record, bit + whole->bases[i].bit_offset, path);
    for (size_t i = 0; i < whole->member_count; i++) {
        const member *next = &whole->members[i];
        char *longer = format_text("%s%s%s", path, *path && *next->name ? "." : "", next->name);
        search_type(state, next->type, bit + next->bit_offset, longer, next->where);
        free(longer);
    }
}

/* Stops at the first element with a finding, since the rest would repeat it. */
static void search_array(search *state, const type *array, uint64_t bit, const char *path,
                         location at)
{
    const type *innermost = array->element;
    while (innermost->kind == TYPE_ARRAY)
        innermost = innermost->element;
    if (innermost->kind != TYPE_POINTER && innermost->kind != TYPE_RECORD)
        return;
    const uint64_t length = array->is_flexible ? has_tail(state->own) : array->length;
    const uint64_t before = state->report_count;
    for (uint64_t i = 0; i < length && i < MOST_ELEMENTS && state->report_count == before; i++) {
        char *longer = format_text("%s[%" PRIu64 "]", path, i);
        search_type(state, array->element, bit + 8 * i * array->element->size, longer, at);
        free(longer);
    }
}

static void search_type(search *state, const type *held, uint64_t bit, const char *path,
                        location at)
{
    if (state->plain && state->report_count)
        return;
    if (held->kind == TYPE_RECORD)
        search_record(state, held->record, bit, path);
    else if (held->kind == TYPE_ARRAY)
        search_array(state, held, bit, path, at);
    if (held->kind != TYPE_POINTER || is_covered(state, bit, *path ? path : "[]"))
        return;
    if (state->plain)
        report_elements(state, path, at);
    else
        report_member(state, held, path, at);
    state->reported = grow_array(state->reported, state->report_count, sizeof bit);
    state->reported[state->report_count++] = bit;
}

static void search_from(search state, const type *sent)
{
    search_type(&state, sent, 0, "", NOWHERE);
    free(state.reported);
}

static void see_file(subject *file)
{
    const description_list all = descriptions_in(file->parsed);
    for (const description *own = all.items; all.count && own < all.items + all.count; own++) {
        search_from((search){.file = file, .all = &all, .own = own}, own->described);
        for (size_t i = 0; i < own->line_count; i++) {
            const line *each = &own->lines[i];
            if (each->kind == LINE_PLAIN && each->target.is_known)
                search_from((search){file, &all, own, each, each->target.in, NULL, 0},
                            model_type(all.types, target_type(plain_type(each->operand))));
        }
    }
    descriptions_free(all);
    for (const function *each = file->functions; each; each = each->next)
        check_describe(file, each);
}

const rule undescribed_pointer_rule = {
    .kind = "undescribed-pointer",
    .summary =
        "A description leaves out a pointer or a container, or sends pointers as plain data.",
    .see_file = see_file};
