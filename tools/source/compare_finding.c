/* Puts a difference into words: what moved, why, and the cure. */
#include "source/compare.h"

#include "common/command.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct phrase {
    char text[48];
} phrase;

static phrase amount(uint64_t bits)
{
    phrase made;
    const uint64_t count = bits % 8 ? bits : bits / 8;
    snprintf(made.text, sizeof made.text, "%" PRIu64 " %s%s", count, bits % 8 ? "bit" : "byte",
             count == 1 ? "" : "s");
    return made;
}

static phrase place(uint64_t bit)
{
    phrase made;
    snprintf(made.text, sizeof made.text, "%s %" PRIu64, bit % 8 ? "bit" : "byte",
             bit % 8 ? bit : bit / 8);
    return made;
}

static bool either_is(const type *types[2], type_kind kind)
{
    return types[0]->kind == kind || types[1]->kind == kind;
}

static const char *cure_for_size(const slot cause[2])
{
    const type *types[] = {cause[0].type, cause[1].type};
    if (cause[0].is_bit_field || cause[1].is_bit_field)
        return "keep the bits in an integer of fixed width, and use masks";
    for (; types[0]->kind == TYPE_ARRAY && types[1]->kind == TYPE_ARRAY;
         types[0] = types[0]->element, types[1] = types[1]->element)
        if (types[0]->length != types[1]->length)
            return "give the array one length on both sides";
    if (types[0]->kind == TYPE_POINTER && types[1]->kind == TYPE_POINTER)
        return "pointers differ in width: hold an index or an offset of fixed width, or have "
               "'ferry gen --opencl' write declarations that match the host's";
    if (either_is(types, TYPE_POINTER))
        return "a pointer has the width of its own side: declare a pointer on both, or an integer "
               "of one fixed width on both";
    if (either_is(types, TYPE_BOOL))
        return "the size of bool is up to the device, and cl_bool has 4 bytes: use uint8_t and "
               "uchar, or cl_bool and uint";
    if (either_is(types, TYPE_ENUM))
        return "the size of an enum is up to the compiler: store it as int32_t and int";
    for (int side = 0; side < 2; side++)
        if (types[side]->kind == TYPE_VECTOR && types[side]->length == 3)
            return "a vector of three takes the room of four: use the host's type for it, such as "
                   "cl_float3, or an array of three on both sides";
    if (types[0]->kind == TYPE_INTEGER && types[1]->kind == TYPE_INTEGER)
        return "use one fixed width on both sides: int32_t is OpenCL's int, and int64_t its long";
    if (types[0]->kind == TYPE_FLOAT && types[1]->kind == TYPE_FLOAT)
        return "use float on both sides, or double on both";
    return "give it the same type on both sides";
}

static void explain_alignment(json_t *finding, const definition sides[2], const difference *found)
{
    const slot *cause = found->cause;
    const int packed = found->holder[1]->is_packed;
    if (found->holder[0]->is_packed != found->holder[1]->is_packed) {
        finding_note(finding, found->holder[packed]->where, "the struct is packed only on %s",
                     sides[packed].label);
        finding_note(finding, NOWHERE, "pack it on both sides, or on neither");
    } else if (cause[0].is_bit_field || cause[1].is_bit_field) {
        finding_note(finding, cause[1].where, "each compiler places bit-fields in its own way");
        finding_note(finding, NOWHERE, "%s", cure_for_size(cause));
    } else {
        if (cause[0].type->alignment != cause[1].type->alignment)
            finding_note(finding, cause[1].where, "'%s' is aligned to %s on %s, and to %s on %s",
                         cause[0].path, amount(8 * cause[0].type->alignment).text, sides[0].label,
                         amount(8 * cause[1].type->alignment).text, sides[1].label);
        else
            finding_note(finding, cause[1].where, "the padding before '%s' differs", cause[0].path);
        finding_note(finding, NOWHERE,
                     "give it one alignment on both sides with __attribute__((aligned(N))), or "
                     "spell out the padding before it");
    }
}

static void explain_presence(json_t *finding, const definition sides[2], const difference *found)
{
    const int has = found->cause[0].type ? 0 : 1;
    const slot *lone = &found->cause[has];
    finding_note(finding, lone->where, "'%s' is a member on %s, and not on %s", lone->path,
                 sides[has].label, sides[!has].label);
    finding_note(finding, NOWHERE, "%s",
                 strstr(lone->path, "(vtable)")
                     ? "keep the data in a struct that has nothing virtual"
                     : "declare it on both sides, outside any #if");
}

static void explain(json_t *finding, const definition sides[2], const difference *found)
{
    const slot *cause = found->cause;
    const record *const *holder = found->holder;
    switch (found->kind) {
    case DIFFERS_IN_SIZE:
    case DIFFERS_IN_MEANING:
        finding_note(finding, cause[1].where, "'%s' is '%s' (%s) on %s, and '%s' (%s) on %s",
                     cause[0].path, cause[0].type->spelling, amount(cause[0].width).text,
                     sides[0].label, cause[1].type->spelling, amount(cause[1].width).text,
                     sides[1].label);
        finding_note(finding, NOWHERE, "%s", cure_for_size(cause));
        if (cause[1].type->kind == TYPE_POINTER && cause[1].type->element->space == SPACE_PRIVATE)
            finding_note(finding, cause[1].where,
                         "without 'global', it cannot point into a buffer");
        break;
    case DIFFERS_IN_PRESENCE:
        explain_presence(finding, sides, found);
        break;
    case DIFFERS_IN_ORDER:
        finding_note(finding, cause[1].where, "the members are in another order on %s",
                     sides[1].label);
        finding_note(finding, NOWHERE, "declare them in one order, best in one shared header");
        break;
    case DIFFERS_IN_ALIGNMENT:
        explain_alignment(finding, sides, found);
        break;
    case DIFFERS_IN_TAIL:
        finding_note(
            finding, holder[1]->where,
            "'%s' is padded at its end to %s on %s, and to %s on %s, so arrays of it differ",
            holder[0]->spelling, amount(8 * holder[0]->size).text, sides[0].label,
            amount(8 * holder[1]->size).text, sides[1].label);
        finding_note(finding, NOWHERE,
                     "give it one alignment on both sides, or spell out the padding at its end");
        break;
    default:
        finding_note(finding, NOWHERE, "only %s is big-endian: convert each value as it is copied",
                     sides[sides[1].model->is_big_endian].label);
    }
}

static char *headline(const definition sides[2], const difference *found)
{
    const slot *moved = found->moved;
    const uint64_t sizes[] = {sides[0].record->size, sides[1].record->size};
    if (moved[0].type)
        return format_text("has '%s' at %s on %s, but at %s on %s", moved[0].path,
                           place(moved[0].start).text, sides[0].label, place(moved[1].start).text,
                           sides[1].label);
    if (sizes[0] != sizes[1])
        return format_text("has %s on %s, but %s on %s", amount(8 * sizes[0]).text, sides[0].label,
                           amount(8 * sizes[1]).text, sides[1].label);
    return format_text("is read in one way on %s, and in another on %s", sides[0].label,
                       sides[1].label);
}

json_t *difference_finding(const definition sides[2], const difference *found)
{
    const location where =
        found->cause[0].where.file ? found->cause[0].where : sides[0].record->where;
    char *what = headline(sides, found);
    json_t *finding = finding_new(SEVERITY_ERROR, "layout-mismatch", where, "'%s' %s",
                                  sides[0].record->spelling, what);
    free(what);
    explain(finding, sides, found);
    return finding;
}
