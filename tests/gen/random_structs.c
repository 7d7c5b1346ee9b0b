/* random_structs SEED h|c|cl: prints one file of a case for kernel_case.sh. The host and the kernel
 * take the same steps through the same random bytes, noting each offset and value that they see. */
#include "support/dice.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RECORDS = 40, MOST_MEMBERS = 6, MOST_NESTING = 3, TEXT = 200 };

typedef enum kind { INTEGER, FLOAT, OPAQUE, LINK, BITS, RECORD, ANONYMOUS } kind;

typedef struct scalar {
    const char *name;
    kind kind;
    unsigned most_bits; /* as a bit-field */
} scalar;

static const scalar scalars[] = {
    {"char", INTEGER, 8},       {"unsigned char", INTEGER, 8},
    {"short", INTEGER, 16},     {"uint16_t", INTEGER, 16},
    {"int", INTEGER, 32},       {"unsigned", INTEGER, 32},
    {"long", INTEGER, 32},      {"size_t", INTEGER, 32},
    {"int64_t", INTEGER, 64},   {"unsigned long long", INTEGER, 64},
    {"enum sign", INTEGER, 0},  {"bool", OPAQUE, 1},
    {"float", FLOAT, 0},        {"double", OPAQUE, 0},
    {"long double", OPAQUE, 0}, {"void *", LINK, 0},
    {"float **", LINK, 0},      {"struct root *", LINK, 0},
};

typedef struct member {
    kind kind;
    unsigned id, length; /* 0 if it is no array */
    const struct record *inner;
} member;

typedef struct record {
    const char *keyword;
    unsigned id, count, nesting;
    member members[MOST_MEMBERS];
} record;

static dice rolls;
static record records[RECORDS], anonymous[RECORDS];
static unsigned member_count, anonymous_count;
static bool in_header, in_kernel;

/* Its arguments must roll no dice: they are not always evaluated. */
#define DECLARE(...) (in_header ? printf(__VA_ARGS__) : 0)

static unsigned below(size_t limit)
{
    return (unsigned)dice_below(&rolls, limit);
}

/* NOLINTBEGIN(misc-no-recursion): records nest */
static void invent_body(record *r, unsigned earlier);

static member invent_member(unsigned earlier)
{
    const scalar *type = &scalars[below(sizeof scalars / sizeof *scalars)];
    const record *inner = &records[below(earlier)];
    member m = {type->kind, member_count++, below(5) ? 0 : 1 + below(4), NULL};
    if (type->most_bits && !below(2)) {
        const unsigned skipped = below(2) * type->most_bits / 2;
        if (!below(4))
            DECLARE("%s : %u; ", type->name, skipped);
        const unsigned width = 1 + below(type->most_bits);
        DECLARE("%s m%u : %u;\n", type->name, m.id, width);
        return (member){BITS, m.id, 0, NULL};
    }
    if (!below(12) && anonymous_count < RECORDS) {
        record *unnamed = &anonymous[anonymous_count++];
        invent_body(unnamed, earlier);
        DECLARE(";\n");
        return (member){ANONYMOUS, m.id, 0, unnamed};
    }
    if (earlier && inner->nesting < MOST_NESTING && !below(7)) {
        m = (member){RECORD, m.id, m.length, inner};
        DECLARE("%s r%u m%u", inner->keyword, inner->id, m.id);
    } else {
        DECLARE("%s m%u", type->name, m.id);
    }
    if (m.length)
        DECLARE("[%u]", m.length);
    const unsigned alignment = 1U << below(7);
    if (!below(12))
        DECLARE(" __attribute__((aligned(%u)))", alignment);
    if (!below(12))
        DECLARE(" __attribute__((packed))");
    DECLARE(";\n");
    return m;
}

static void invent_body(record *r, unsigned earlier)
{
    r->keyword = below(5) ? "struct" : "union";
    r->id = earlier;
    r->count = 1 + below(MOST_MEMBERS);
    DECLARE("%s ", r->keyword);
    if (r == &records[earlier])
        DECLARE("r%u ", r->id);
    DECLARE("{\n");
    for (member *m = r->members; m < r->members + r->count; m++) {
        *m = invent_member(earlier);
        if (m->inner && m->inner->nesting >= r->nesting)
            r->nesting = m->inner->nesting + 1;
    }
    DECLARE("}");
    if (!below(5))
        DECLARE(" __attribute__((packed))");
    if (!below(10))
        DECLARE(" __attribute__((aligned(32)))");
}

static void visit_bits(const char *object, unsigned owner, unsigned id, bool writing)
{
    const unsigned long long value = dice_roll(&rolls);
    if (writing && in_kernel)
        printf("ferry_set_r%u_m%u(&%s, %#llxUL);\n", owner, id, object, value);
    else if (writing)
        printf("%s.m%u = %#llxU;\n", object, id, value);
    else if (in_kernel)
        printf("SEE(ferry_get_r%u_m%u(&%s));\n", owner, id, object);
    else
        printf("SEE(%s.m%u);\n", object, id);
}

/* An anonymous record has its owner's id, since its members are reached through the owner. */
static void visit(const record *r, const char *object, bool writing)
{
    static const char *const seen_as[] = {
        [INTEGER] = "SEE", [FLOAT] = "SEE_FLOAT", [OPAQUE] = "SEE_SIZE", [LINK] = "SEE_LINK"};
    for (const member *m = r->members; m < r->members + r->count; m++) {
        char path[TEXT];
        if (m->length)
            snprintf(path, TEXT, "%s.m%u[%u]", object, m->id, m->length - 1);
        else
            snprintf(path, TEXT, "%s.m%u", object, m->id);

        if (m->kind == BITS)
            visit_bits(object, r->id, m->id, writing);
        else if (m->inner)
            visit(m->inner, m->kind == ANONYMOUS ? object : path, writing);
        else if (!writing)
            printf("SEE_OFFSET(%s); %s(%s);\n", path, seen_as[m->kind], path);
    }
}
/* NOLINTEND(misc-no-recursion) */

static void invent_header(void)
{
    DECLARE("#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n"
            "enum sign { MINUS = -1, PLUS = 1 };\nstruct root;\n");
    for (unsigned i = 0; i < RECORDS; i++) {
        const unsigned pack = below(6) ? 0 : 1U << below(3);
        DECLARE("#pragma pack(push, %u)\n", pack);
        invent_body(&records[i], i);
        DECLARE(";\n#pragma pack(pop)\n");
    }
    DECLARE("struct root {\nuint64_t seen[16384];\n");
    for (unsigned i = 0; i < RECORDS; i++)
        DECLARE("%s r%u v%u;\n", records[i].keyword, i, i);
    DECLARE("};\n");
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    rolls.state = strtoull(argv[1], NULL, 10);
    in_header = strcmp(argv[2], "h") == 0;
    in_kernel = strcmp(argv[2], "cl") == 0;
    invent_header();
    if (in_header)
        return 0;

    puts("#include \"see.h\"\nSTEPS {");
    for (unsigned i = 0; i < RECORDS; i++) {
        char object[TEXT];
        snprintf(object, TEXT, "root->v%u", i);
        if (i % 2) /* what is read next shows whether a write harmed its neighbours */
            visit(&records[i], object, true);
        visit(&records[i], object, false);
        printf("SEE_SIZE(%s);\n", object);
    }
    puts("}");
    return 0;
}
