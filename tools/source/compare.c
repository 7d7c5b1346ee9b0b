#include "source/compare.h"

#include "common/command.h"

#include <stdlib.h>
#include <string.h>

typedef struct comparison {
    const model *models[2];
    difference found;
} comparison;

/* One record's slots, and for each the other side's slot of the same name, or NULL. */
typedef struct roster {
    const record *record;
    slot_list list;
    const slot **partners;
    size_t prefix_length;
} roster;

/* What a value is made of, if it is all of one thing: float, for float4 and for cl_float4. */
static const type *scalar_of(const type *whole)
{
    if (whole->kind != TYPE_POINTER && whole->element)
        return scalar_of(whole->element);
    if (!whole->record)
        return whole;
    const type *common = NULL;
    for (size_t i = 0; i < whole->record->member_count; i++) {
        const type *next = scalar_of(whole->record->members[i].type);
        if (!next || (common && (next->kind != common->kind || next->size != common->size)))
            return NULL;
        common = next;
    }
    return common;
}

static bool is_raw_bytes(const type *whole)
{
    return whole->kind == TYPE_ARRAY && whole->element->kind == TYPE_INTEGER &&
           whole->element->size == 1;
}

/* Hosts keep a half in a 16-bit integer. */
static bool is_wide_float(const type *scalar)
{
    return scalar->kind == TYPE_FLOAT && scalar->size > 2;
}

static bool mean_the_same(const type *left, const type *right)
{
    if ((is_raw_bytes(left) || is_raw_bytes(right)) && !left->is_flexible)
        return true;
    left = scalar_of(left);
    right = scalar_of(right);
    return left && right && left->size == right->size &&
           is_wide_float(left) == is_wide_float(right);
}

static bool looks_like_padding(const roster *own, const slot *place)
{
    const char *name = place->path + own->prefix_length;
    return strcasestr(name, "pad") || strcasestr(name, "reserved") || strcasestr(name, "unused");
}

/* Whether slots of `among` cover all of its bits: those with partners, or like ones without. */
static bool is_covered(const slot *place, const roster *among, bool by_partnered)
{
    uint64_t next = place->start;
    for (size_t i = 0; i < among->list.count; i++) {
        const slot *other = &among->list.slots[i];
        const bool serves = by_partnered
                                ? among->partners[i] != NULL
                                : !among->partners[i] && !looks_like_padding(among, other) &&
                                      mean_the_same(place->type, other->type);
        if (serves && other->start <= next && next < other->start + other->width)
            next = other->start + other->width;
    }
    return place->width && next >= place->start + place->width;
}

static void keep_slots(slot kept[2], const slot *left, const slot *right)
{
    const slot *both[] = {left, right};
    for (int side = 0; side < 2; side++)
        if (both[side]) {
            kept[side] = *both[side];
            kept[side].path = must(strdup(both[side]->path));
        }
}

static void blame(comparison *state, const roster sides[2], difference_kind kind, const slot *left,
                  const slot *right)
{
    if (state->found.kind)
        return;
    state->found.kind = kind;
    keep_slots(state->found.cause, left, right);
    state->found.holder[0] = sides[0].record;
    state->found.holder[1] = sides[1].record;
}

static void compare_records(comparison *state, const slot *left, const slot *right);

/* Arrays of records are compared by their first elements. */
static slot first_element(const slot *array)
{
    slot element = *array;
    element.type = array->type->element;
    element.width = 8 * element.type->size;
    element.path = format_text("%s[0]", array->path);
    return element;
}

/* Returns whether both hold records, which it has then compared. */
static bool compare_insides(comparison *state, const slot *left, const slot *right)
{
    if (left->type->record && right->type->record) {
        compare_records(state, left, right);
        return true;
    }
    if (left->type->kind != TYPE_ARRAY || right->type->kind != TYPE_ARRAY)
        return false;
    const slot elements[] = {first_element(left), first_element(right)};
    const bool compared = compare_insides(state, &elements[0], &elements[1]);
    free(elements[0].path);
    free(elements[1].path);
    return compared;
}

static void compare_pair(comparison *state, const roster sides[2], const slot *left,
                         const slot *right, bool in_order)
{
    const bool moves = left->start != right->start;
    if (moves && !state->found.moved[0].type)
        keep_slots(state->found.moved, left, right);
    if (moves && !in_order)
        blame(state, sides, DIFFERS_IN_ORDER, left, right);
    const bool has_insides = compare_insides(state, left, right);
    const bool has_bits = left->is_bit_field || right->is_bit_field;
    if (left->width != right->width)
        blame(state, sides, DIFFERS_IN_SIZE, left, right);
    else if (!has_insides && !has_bits && !mean_the_same(left->type, right->type))
        blame(state, sides, DIFFERS_IN_MEANING, left, right);
    else if (moves)
        blame(state, sides, DIFFERS_IN_ALIGNMENT, left, right);
}

static void find_partners(roster *own, const roster *other)
{
    for (size_t i = 0; i < own->list.count; i++)
        for (size_t j = 0; j < other->list.count; j++) {
            const slot *candidate = &other->list.slots[(i + j) % other->list.count];
            if (strcmp(own->list.slots[i].path + own->prefix_length,
                       candidate->path + other->prefix_length) == 0) {
                own->partners[i] = candidate;
                break;
            }
        }
}

/* A slot with no partner does no harm if it is another name for bytes that are accounted for. */
static bool is_harmless(const roster *own, size_t index, const roster *other)
{
    if (index >= own->list.count || own->partners[index])
        return false;
    const slot *place = &own->list.slots[index];
    return looks_like_padding(own, place) || is_covered(place, own, true) ||
           is_covered(place, other, false);
}

static const slot *unpartnered(const roster *own, size_t index)
{
    return index < own->list.count && !own->partners[index] ? &own->list.slots[index] : NULL;
}

static void compare_rosters(comparison *state, const roster sides[2])
{
    size_t i = 0, j = 0;
    while (i < sides[0].list.count || j < sides[1].list.count) {
        const slot *left = unpartnered(&sides[0], i), *right = unpartnered(&sides[1], j);
        if (is_harmless(&sides[0], i, &sides[1])) {
            i++;
        } else if (is_harmless(&sides[1], j, &sides[0])) {
            j++;
        } else if (left && right) {
            compare_pair(state, sides, left, right, true);
            i++, j++;
        } else if (left || right) {
            blame(state, sides, DIFFERS_IN_PRESENCE, left, right);
            i += left != NULL, j += right != NULL;
        } else {
            if (i < sides[0].list.count) {
                const slot *partner = sides[0].partners[i];
                compare_pair(state, sides, &sides[0].list.slots[i++], partner,
                             partner == sides[1].list.slots + j);
            }
            j += j < sides[1].list.count;
        }
    }
}

static roster roster_of(const model *owner, const slot *whole)
{
    char *prefix = format_text("%s%s", whole->path, *whole->path ? "." : "");
    const record *held = whole->type->record;
    roster made = {held, slots_of(owner, held, whole->start, prefix, KEEP_STRUCTS_WHOLE), NULL,
                   strlen(prefix)};
    made.partners = must(calloc(made.list.count + 1, sizeof *made.partners));
    free(prefix);
    return made;
}

/* Offsets are from the start of the outermost record, so when this one has moved, so has all that
 * is in it. That is for the caller to report, so the insides are compared as if it had not. */
static void compare_records(comparison *state, const slot *left, const slot *right)
{
    slot aligned = *right;
    aligned.start = left->start;
    const bool had_cause = state->found.kind != DIFFERS_NOT;
    roster sides[] = {roster_of(state->models[0], left), roster_of(state->models[1], &aligned)};
    find_partners(&sides[0], &sides[1]);
    find_partners(&sides[1], &sides[0]);
    compare_rosters(state, sides);
    if (sides[0].record->size != sides[1].record->size)
        blame(state, sides, DIFFERS_IN_TAIL, NULL, NULL);
    if (!had_cause && state->found.cause[1].type)
        state->found.cause[1].start += right->start - left->start;
    for (int side = 0; side < 2; side++) {
        slots_free(sides[side].list);
        free((void *)sides[side].partners);
    }
}

difference compare_definitions(const definition sides[2])
{
    comparison state = {.models = {sides[0].model, sides[1].model}};
    const type types[] = {{.kind = TYPE_RECORD, .record = sides[0].record},
                          {.kind = TYPE_RECORD, .record = sides[1].record}};
    char no_path[] = "";
    compare_records(&state, &(slot){.path = no_path, .type = &types[0]},
                    &(slot){.path = no_path, .type = &types[1]});
    const type *scalar = scalar_of(&types[0]);
    if (!state.found.kind && sides[0].model->is_big_endian != sides[1].model->is_big_endian &&
        !(scalar && scalar->size == 1)) {
        state.found.kind = DIFFERS_IN_BYTE_ORDER;
        state.found.holder[0] = sides[0].record;
        state.found.holder[1] = sides[1].record;
    }
    return state.found;
}

void difference_free(difference *found)
{
    for (int side = 0; side < 2; side++) {
        free(found->cause[side].path);
        free(found->moved[side].path);
    }
}

const record *counterpart_in(const model *other, const record *original)
{
    const record *found = model_find(other, original->spelling);
    if (!found && original->tag)
        found = model_find(other, original->tag);
    for (size_t i = 0; !found && i < original->typedef_count; i++)
        found = model_find(other, original->typedef_names[i]);
    return found;
}
