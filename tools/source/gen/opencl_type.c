/* Gives each of the host's types an OpenCL type that has its size on every device. */
#include "source/gen/opencl.h"

#include <inttypes.h>

const char *opencl_integer(const type *host)
{
    static const char *const names[] = {[1] = "uchar", [2] = "ushort", [4] = "uint", [8] = "ulong"};
    const char *name = host->size <= 8 ? names[host->size] : NULL;
    return name && host->is_signed ? name + 1 : name;
}

static opencl_type scalar(const char *name, uint64_t size)
{
    return (opencl_type){name, "", name, size};
}

/* For what OpenCL lacks, such as long double. A kernel can copy it. */
static opencl_type bytes(opencl_writer *w, uint64_t size)
{
    const char *label = text("bytes%" PRIu64, size);
    opencl_piece(w, text("typedef struct { uchar bytes[%" PRIu64 "]; } ferry_%s;\n", size, label));
    return (opencl_type){text("ferry_%s", label), "", label, 1};
}

static void write_enumerator(FILE *to, const type *host, const char *name, int64_t value)
{
    if (value <= INT32_MAX && value >= (host->is_signed ? INT32_MIN : 0))
        fprintf(to, "enum { %s = %" PRId64 " };\n", name, value);
    else /* too wide for an enum of OpenCL's */
        fprintf(to, "__constant %s %s = (%s)%#" PRIx64 "UL;\n", opencl_integer(host), name,
                opencl_integer(host), (uint64_t)value);
}

static void write_enum(opencl_writer *w, const type *host)
{
    const enumeration *e = host->enumeration;
    const char *key = text("%p", (const void *)e);
    if (!e->count || json_object_get(w->done, key))
        return;
    json_object_set_new(w->done, key, json_true());
    for (size_t i = 0; i < e->count; i++)
        scope_set_aside(&w->globals, e->enumerators[i].name);

    draft code;
    draft_open(&code);
    for (const enumerator *one = e->enumerators; one < e->enumerators + e->count; one++)
        write_enumerator(code.stream, host, scope_claim(&w->globals, one->name), one->value);
    opencl_piece(w, draft_close(&code));
    if (e->typedef_name)
        opencl_piece(w, text("typedef %s %s;\n", opencl_integer(host),
                             scope_claim(&w->globals, e->typedef_name)));
}

static opencl_type record_type(opencl_writer *w, const record *r, const char *hint)
{
    const opencl_record *named = opencl_name_record(w, r, hint);
    return (opencl_type){named->spelling, "", named->tag, opencl_record_alignment(r)};
}

/* A link to an array leads to its first element. A record is only named here, and written later,
 * since it may hold this link. */
static opencl_type target_of(opencl_writer *w, const type *target, const char *hint)
{
    while (target->kind == TYPE_ARRAY)
        target = target->element;
    if (target->kind == TYPE_RECORD) {
        if (!is_opaque(target->record) && !obstacle_to_opencl(target->record))
            worklist_add(w->wanted, target->record);
        return record_type(w, target->record, hint);
    }
    if (target->kind == TYPE_VOID || target->kind == TYPE_FUNCTION || !target->size)
        return scalar("void", 1);
    return opencl_type_of(w, target, hint);
}

static opencl_type link_to(opencl_writer *w, const type *host, const char *hint)
{
    const opencl_type target = target_of(w, host->element, hint);
    if (!json_object_get(w->done, target.base)) {
        const char *label = scope_invent(&w->labels, target.label);
        json_object_set_new_nocheck(w->done, target.base, json_string_nocheck(label));
        const bool is_record = matches(target.base, "^(struct|union) ", NULL, 0);
        opencl_piece(w, text("%sFERRY_LINK(%s, %s, ferry_link_%s, ferry_follow_%s, "
                             "ferry_point_to_%s)\n",
                             is_record ? text("%s;\n", target.base) : "",
                             host->size == 8 ? "ulong" : "uint", target.base, label, label, label));
    }
    const char *label = text("link_%s", json_string_value(json_object_get(w->done, target.base)));
    return (opencl_type){text("ferry_%s", label), "", label, host->size};
}

static opencl_type array_of(opencl_writer *w, const type *host, const char *hint)
{
    opencl_type array = opencl_type_of(w, host->element, hint);
    /* A vector of three takes the room of four. */
    const uint64_t length = host->element->size ? host->size / host->element->size : 0;
    array.dimensions = text("[%" PRIu64 "]%s", length, array.dimensions);
    return array;
}

opencl_type opencl_type_of(opencl_writer *w, const type *host, const char *hint)
{
    const type_kind kind = host->kind;
    if ((kind == TYPE_BOOL || kind == TYPE_INTEGER || kind == TYPE_ENUM) && opencl_integer(host)) {
        if (kind == TYPE_ENUM)
            write_enum(w, host);
        return scalar(opencl_integer(host), host->size);
    }
    if (kind == TYPE_FLOAT && host->size == 4)
        return scalar("float", 4);
    if (kind == TYPE_FLOAT && host->size == 8) {
        opencl_piece(w, opencl_double);
        return (opencl_type){"ferry_double", "", "double", 8};
    }
    if (kind == TYPE_POINTER && host->size == w->host->pointer_size)
        return link_to(w, host, hint);
    if (kind == TYPE_ARRAY || kind == TYPE_VECTOR || kind == TYPE_COMPLEX)
        return array_of(w, host, hint);
    if (kind == TYPE_RECORD && host->size == host->record->size) {
        const opencl_type held = record_type(w, host->record, hint);
        opencl_write_record(w, host->record);
        return held;
    }
    return bytes(w, host->size);
}
