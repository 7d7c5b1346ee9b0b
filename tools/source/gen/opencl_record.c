/* Writes a struct or union with every byte accounted for, then its assertions and accessors. */
#include "source/gen/opencl.h"

#include <inttypes.h>

/* A record being written. Its anonymous members share it. */
typedef struct owner {
    opencl_writer *w;
    const opencl_record *named;
    scope members;
    draft checks, accessors;
} owner;

/* One pair of braces. */
typedef struct body {
    const record *r;
    uint64_t start; /* in the owner */
    int indent;
    draft lines;
    uint64_t end, alignment; /* of the members so far, as the device has them */
    bool is_misaligned;
    const char *bit_fields; /* those since `end` */
} body;

const opencl_record *opencl_name_record(opencl_writer *w, const record *r, const char *hint)
{
    opencl_record *named = &w->records[r->index];
    if (!named->tag) {
        named->tag = r->tag ? scope_claim(&w->tags, r->tag)
                            : scope_invent(&w->tags, r->name ? r->name : hint);
        named->spelling = text("%s %s", r->is_union ? "union" : "struct", named->tag);
    }
    return named;
}

/* A typedef can ask for an alignment that does not divide the size. A struct cannot. */
uint64_t opencl_record_alignment(const record *r)
{
    const uint64_t either = r->alignment | r->size;
    return either & -either;
}

static void set_members_aside(scope *names, const record *r)
{
    for (const member *m = r->members; m < r->members + r->member_count; m++) {
        scope_set_aside(names, m->name);
        if (is_anonymous(m))
            set_members_aside(names, m->type->record);
    }
}

static void add_bit_field(owner *o, body *b, const member *m)
{
    const char *tag = o->named->tag, *spelling = o->named->spelling;
    if (!opencl_integer(m->type))
        give_up("the bit-field %s.%s is wider than any OpenCL integer", tag, m->name);
    const char *value = opencl_type_of(o->w, m->type, NULL).base;
    const char *place = text("uchar *)object + %" PRIu64 ", %" PRIu64 ", %" PRIu64,
                             b->start + m->bit_offset / 8, m->bit_offset % 8, m->bit_width);
    const bool is_bool = m->type->kind == TYPE_BOOL;
    opencl_piece(o->w, opencl_bits);
    fprintf(o->accessors.stream,
            "static inline %s %s(__global const %s *object)\n"
            "{ return (%s)ferry_read_%s((__global const %s); }\n",
            value, scope_invent(&o->w->globals, text("ferry_get_%s_%s", tag, m->name)), spelling,
            value, m->type->is_signed ? "signed" : "bits", place);
    fprintf(o->accessors.stream,
            "static inline void %s(__global %s *object, %s value)\n"
            "{ ferry_write_bits((__global %s, value); }\n",
            scope_invent(&o->w->globals, text("ferry_set_%s_%s", tag, m->name)), spelling,
            is_bool ? "bool" : value, place);
    b->bit_fields = text("%s %s", b->bit_fields, m->name);
}

/* OpenCL C has no array without a length. */
static void add_flexible(owner *o, const member *m, const char *element, uint64_t offset)
{
    fprintf(o->accessors.stream,
            "static inline __global %s *%s(__global const %s *object)\n"
            "{ return (__global %s *)((__global char *)object + %" PRIu64 "); }\n",
            element, scope_invent(&o->w->globals, text("ferry_get_%s_%s", o->named->tag, m->name)),
            o->named->spelling, element, offset);
}

static void fill_to(owner *o, body *b, uint64_t offset)
{
    if (offset <= b->end)
        return;
    const uint64_t from = b->r->is_union ? 0 : b->end;
    const char *name = text("%s_%" PRIu64, *b->bit_fields ? "bits" : "padding", b->start + from);
    fprintf(b->lines.stream, "%*suchar %s[%" PRIu64 "];%s\n", b->indent, "",
            scope_invent(&o->members, name), offset - from,
            *b->bit_fields ? text(" /*%s */", b->bit_fields) : "");
    b->end = offset;
    b->bit_fields = "";
}

static void place(owner *o, body *b, const member *m, const char *declaration, uint64_t alignment)
{
    const uint64_t offset = m->bit_offset / 8;
    fill_to(o, b, offset);
    fprintf(b->lines.stream, "%*s%s;\n", b->indent, "", declaration);
    b->is_misaligned |= offset % alignment != 0;
    if (alignment > b->alignment)
        b->alignment = alignment;
    if (offset + m->type->size > b->end)
        b->end = offset + m->type->size;
}

static const char *define(owner *o, const record *r, const char *tag, uint64_t start, int indent);

static void add_member(owner *o, body *b, const member *m)
{
    const uint64_t offset = b->start + m->bit_offset / 8;
    if (is_anonymous(m)) {
        const record *inner = m->type->record;
        place(o, b, m, define(o, inner, "", offset, b->indent), opencl_record_alignment(inner));
        return;
    }
    const opencl_type device = opencl_type_of(o->w, m->type, text("%s_%s", o->named->tag, m->name));
    if (!m->type->size) {
        add_flexible(o, m, device.base, offset);
        return;
    }
    const char *name = scope_claim(&o->members, m->name);
    place(o, b, m, text("%s %s%s", device.base, name, device.dimensions), device.alignment);
    fprintf(o->checks.stream, "FERRY_OFFSET(%s, %s, %" PRIu64 ");\n", o->named->spelling, name,
            offset);
}

/* Only where needed, since a device reads a packed struct slowly. */
static const char *attributes(const body *b)
{
    const uint64_t alignment = opencl_record_alignment(b->r);
    if (b->is_misaligned || b->alignment > alignment)
        return text("__attribute__((packed, aligned(%" PRIu64 "))) ", alignment);
    return b->alignment < alignment ? text("__attribute__((aligned(%" PRIu64 "))) ", alignment)
                                    : "";
}

static const char *define(owner *o, const record *r, const char *tag, uint64_t start, int indent)
{
    body b = {.r = r, .start = start, .indent = indent + 4, .alignment = 1, .bit_fields = ""};
    draft_open(&b.lines);
    for (const member *m = r->members; m < r->members + r->member_count; m++) {
        if (m->is_bit_field && *m->name)
            add_bit_field(o, &b, m);
        else if (!m->is_bit_field && (m->type->size || m->type->kind == TYPE_ARRAY))
            add_member(o, &b, m);
    }
    fill_to(o, &b, r->size);
    return text("%s %s%s%s{\n%s%*s}", r->is_union ? "union" : "struct", attributes(&b), tag,
                *tag ? " " : "", draft_close(&b.lines), indent, "");
}

static void write_definition(opencl_writer *w, const record *r, const opencl_record *named)
{
    owner o = {.w = w, .named = named, .members = scope_new(is_opencl_word)};
    set_members_aside(&o.members, r);
    draft_open(&o.checks);
    draft_open(&o.accessors);
    const char *definition = define(&o, r, named->tag, 0, 0);
    opencl_piece(w, text("%s;\nFERRY_SIZE(%s, %" PRIu64 ");\n%s%s", definition, named->spelling,
                         r->size, draft_close(&o.checks), draft_close(&o.accessors)));
    scope_free(&o.members);
}

const char *obstacle_to_opencl(const record *r)
{
    if (r->has_bases || r->has_vtable)
        return "it has or holds a base class or virtual functions, which OpenCL C lacks";
    const char *obstacle = r->refusal;
    for (size_t i = 0; !obstacle && i < r->member_count; i++) {
        const type *held = r->members[i].type;
        while (held->kind == TYPE_ARRAY)
            held = held->element;
        obstacle = held->record ? obstacle_to_opencl(held->record) : NULL;
    }
    return obstacle;
}

void opencl_write_record(opencl_writer *w, const record *r)
{
    const opencl_record *named = opencl_name_record(w, r, NULL);
    if (named->is_written)
        return;
    w->records[r->index].is_written = true;
    write_definition(w, r, named);
    for (size_t i = 0; i < r->typedef_count; i++)
        opencl_piece(w, text("typedef %s %s;\n", named->spelling,
                             scope_claim(&w->globals, r->typedef_names[i])));
}
