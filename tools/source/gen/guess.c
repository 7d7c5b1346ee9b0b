#include "source/gen/guess.h"

#include "source/gen/text.h"

#include <string.h>

#define ARRAY_WORDS \
    "_(data|array|arr|list|buf|buffer|ptr|grid|table|pool|map|vec|storage|heap|stack)_$"
#define LINK_WORDS \
    "_(next|prev|previous|parent|left|right|head|tail|first|last|root|owner|sibling)_"
#define LABEL_WORDS "(name|label|uri|url|path|title|version|message|description)_$"

void note_pools(const record *r, bool *is_pooled)
{
    for (const pairing *each = neighbours_in(r)->pairings; each->array; each++) {
        const record *element = each->array->type->element->record;
        if (each->tie >= TIED_BY_WHOLE && element && !element->in_system_header)
            is_pooled[element->index] = true;
    }
}

static guess likely(role taken, const char *reason)
{
    return (guess){.role = taken, .mark = {LIKELY, reason}};
}

static guess weak(role taken, const char *reason)
{
    return (guess){.role = taken, .mark = {WEAK, reason}};
}

static guess array(count length)
{
    return (guess){ROLE_ARRAY, length.mark, length};
}

static bool looks_inward(const member *m)
{
    return is_named(m, "_(end|finish|cursor|cur|current|pos|limit)_$");
}

/* It counts only if a neighbour of the same type could own the memory, and it has no count. */
static bool is_cursor(const field *f, count length)
{
    if (!looks_inward(f->m) || length.evidence >= OWN_COUNT ||
        (length.evidence && !f->near->end && is_named(f->m, "_pos_$")))
        return false;
    for (const member **n = f->near->all; *n; n++)
        if (strcmp((*n)->type->canonical, f->m->type->canonical) == 0 && !looks_inward(*n))
            return true;
    return false;
}

static guess guess_untyped(const field *f, count length)
{
    if (length.evidence < OWN_COUNT &&
        is_named(f->m, "_(user|userdata|context|ctx|handle|opaque|cookie)_"))
        return likely(ROLE_HANDLE, "for the host alone");
    if (length.evidence >= BARE_COUNT)
        return array(length);
    return array(
        (count){NO_COUNT, BLANK, {UNKNOWN, "how many bytes? Or is it a handle to keep?"}, true});
}

static guess guess_characters(const field *f, bool is_member, count length)
{
    const bool is_label = is_named(f->m, LABEL_WORDS);
    const bool is_data = is_member && !is_label &&
                         (is_plural(f->m->name) || is_named(f->m, ARRAY_WORDS "|mask|flag"));
    const bool has_count = length.evidence >= BARE_COUNT;
    if (length.evidence >= OWN_COUNT || (has_count && (is_data || !is_member)))
        return array(length);
    const bool is_alone = !f->near->pairings[1].array; /* so a count can be for nothing else */
    if (is_data || (has_count && (!is_label || is_alone)))
        return weak(ROLE_STRING, "does it end in a NUL?");
    return likely(ROLE_STRING, "a string");
}

static bool ends_with(const char *whole, const char *end)
{
    return strlen(whole) >= strlen(end) && strcmp(whole + strlen(whole) - strlen(end), end) == 0;
}

/* As in `gl_buffer *buffer`. */
static bool is_named_after(const member *m, const record *target)
{
    return target->name && ends_with(words_of(target->name), words_of(m->name));
}

static guess guess_objects(const field *f, const record *target, count length,
                           const bool *is_pooled)
{
    const bool sounds_many = is_plural(f->m->name) || is_named(f->m, ARRAY_WORDS);
    const bool is_one_of_pool = !target->in_system_header && is_pooled[target->index];
    if (length.evidence >= OWN_COUNT)
        return array(length);
    if (!is_plural(f->m->name) && is_named(f->m, LINK_WORDS))
        return likely(ROLE_ONE, "one object");
    if (length.evidence == RELATED_COUNT && !pairing_of(f->near, f->m).is_borrowed)
        return array(length);
    if (is_one_of_pool && (!sounds_many || is_named_after(f->m, target)))
        return likely(ROLE_ONE, "one object");
    if (sounds_many && (length.evidence || !is_one_of_pool))
        return array(length);
    if (sounds_many || length.evidence || (target != f->owner && f->near->spare[0]))
        return weak(ROLE_ONE, "is it one object, not an array?");
    return likely(ROLE_ONE, "one object");
}

/* What an array of pointers leads to. */
static guess guess_element_objects(const field *f, count length)
{
    if (length.evidence >= BARE_COUNT)
        return array(length);
    const bool is_list =
        is_plural(f->m->name) && !f->near->spare[0] &&
        (f->m->type->kind != TYPE_POINTER || pairing_of(f->near, f->m).tie >= TIED_BY_WHOLE);
    return is_list ? likely(ROLE_ONE, "one object each")
                   : weak(ROLE_ONE, "is each one object, not a row?");
}

guess guess_pointer(const field *f, const type *pointer, count length, const bool *is_pooled)
{
    const type *target = pointer->element;
    const bool is_member = pointer == f->m->type;
    length.in_bytes |= !is_sized(target);
    if (length.evidence == STATED_COUNT)
        return array(length);
    if (target->kind == TYPE_FUNCTION)
        return likely(ROLE_HANDLE, "a device cannot call a host function");
    if (is_member && is_cursor(f, length))
        return weak(ROLE_INSIDE, "does it point into what a neighbour sends?");
    if (target->kind == TYPE_VOID)
        return guess_untyped(f, length);
    if (target->record && target->record->is_complete && is_opaque(target->record))
        return likely(ROLE_HANDLE, "for the host alone");
    if (!is_sized(target))
        return weak(ROLE_HANDLE, "its type is not defined here: is it for the host alone?");
    if (target->is_char)
        return guess_characters(f, is_member, length);
    if (target->record)
        return is_member ? guess_objects(f, target->record, length, is_pooled)
                         : guess_element_objects(f, length);
    if (length.evidence >= OWN_COUNT)
        return array(length);
    if (target->kind == TYPE_INTEGER && target->size == 1 &&
        is_named(f->m, "_(name|text|str|string)_"))
        return weak(ROLE_STRING, "does it end in a NUL?");
    if (length.evidence < RELATED_COUNT &&
        is_named(f->m, "_(counter|count|flag|result|total|sum|error)_$"))
        return weak(ROLE_ONE, "is it one value, not an array?");
    return array(length);
}

/* KIND_TEXT is likely to stand for `text`, and may stand for `as_text`. */
static certainty stands_for(const char *constant, const member *alternative)
{
    const char *words = words_of(constant);
    regmatch_t last;
    if (*alternative->name && ends_with(words, words_of(alternative->name)))
        return LIKELY;
    return matches(words, "_[a-z0-9]+_$", &last, 1) &&
                   strstr(words_of(alternative->name), words + last.rm_so)
               ? WEAK
               : UNKNOWN;
}

condition guess_condition(const field *f, const member *alternative)
{
    condition best = {"", "", {UNKNOWN, "when is this member of the union in use?"}};
    size_t fitting = 0;
    for (const member **n = f->near->all; !f->owner->is_union && *n; n++) {
        const enumeration *e = (*n)->type->kind == TYPE_ENUM ? (*n)->type->enumeration : NULL;
        for (size_t i = 0; e && i < e->count; i++) {
            const certainty fit = stands_for(e->enumerators[i].name, alternative);
            fitting += fit != UNKNOWN;
            if (fit < best.mark.certainty)
                best = (condition){text("%s%s", f->prefix, (*n)->name),
                                   e->enumerators[i].name,
                                   {fit, "the tag is named after it"}};
        }
    }
    if (fitting > 1 || best.mark.certainty == WEAK)
        best.mark = (mark){WEAK, "is this the tag, and the only one?"};
    return best;
}
