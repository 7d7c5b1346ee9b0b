/* The structs, unions and classes of a parsed file, as its target lays them out. A model owns all
 * that it points to, and outlives its unit. Strings are never NULL unless a comment says so. */
#ifndef TOOLS_MODEL_H
#define TOOLS_MODEL_H

#include "source/parser.h"

#include <stdint.h>

typedef struct record record;

typedef enum type_kind {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_INTEGER,
    TYPE_ENUM,
    TYPE_FLOAT,
    TYPE_POINTER,  /* or a C++ reference */
    TYPE_FUNCTION, /* the element of a function pointer */
    TYPE_ARRAY,
    TYPE_VECTOR,
    TYPE_COMPLEX,
    TYPE_RECORD,
    TYPE_PARAMETER, /* within a template: one that depends on its parameters, and is no class */
    TYPE_OTHER      /* only its size and alignment are known */
} type_kind;

typedef enum address_space {
    SPACE_DEFAULT,
    SPACE_GLOBAL,
    SPACE_LOCAL,
    SPACE_CONSTANT,
    SPACE_PRIVATE,
    SPACE_GENERIC
} address_space;

typedef struct enumerator {
    const char *name;
    int64_t value; /* cast it to uint64_t if the enum is unsigned */
} enumerator;

typedef struct enumeration {
    const char *tag, *typedef_name; /* either may be NULL */
    const enumerator *enumerators;
    size_t count;
} enumeration;

/* Typedefs and _Atomic are seen through, except in the spelling and the alignment. */
typedef struct type {
    type_kind kind;
    const char *spelling;     /* as written: "const size_t" */
    const char *canonical;    /* without typedefs: "const unsigned long" */
    uint64_t size, alignment; /* in bytes; the size is 0 if the type is incomplete */
    bool is_const;
    bool is_signed;      /* integers and enums */
    bool is_char;        /* plain char, as in a string */
    bool is_flexible;    /* an array with no length */
    address_space space; /* for where a pointer points, see its element */

    const struct type *element;     /* pointers, arrays, vectors and complex numbers */
    uint64_t length;                /* arrays, vectors and complex numbers */
    const record *record;           /* TYPE_RECORD */
    const enumeration *enumeration; /* TYPE_ENUM */
} type;

typedef struct member {
    const char *name; /* "" for an anonymous struct or union, and for an unnamed bit-field */
    location where;
    const type *type;
    uint64_t bit_offset; /* in the record that it is directly in */
    uint64_t bit_width;  /* the type's, unless it is a bit-field */
    bool is_bit_field;
    const char *counted_by, *sized_by; /* the attribute's expression, or NULL */
    const char *comment; /* on the line of one of the user's pointers or arrays, or NULL */
} member;

struct record {
    size_t index;             /* in model.records */
    const char *tag;          /* NULL if it has none */
    const char *typedef_name; /* the first typedef of it, or NULL */
    const char *name;         /* the tag, or else the typedef name, or else NULL */
    const char *spelling;     /* "struct node", "point", "geometry::box<int>" */
    const char **typedef_names;
    size_t typedef_count;
    location where;
    uint64_t size, alignment;

    bool is_union;
    bool is_complete;    /* if not, it has no size and no members */
    const char *refusal; /* NULL, or why one that is defined is not complete: "it holds ..." */
    bool is_packed;      /* some member is less aligned than its type asks */
    bool has_bases, has_vtable;

    bool in_file;    /* defined in the parsed file itself */
    bool is_reached; /* in_file, or held or pointed to by a record that is reached */
    bool in_system_header;

    const member *members; /* in the order declared */
    size_t member_count;
    const member *bases; /* named by their types; none are listed before libclang 21 */
    size_t base_count;
};

typedef struct model {
    record **records; /* all of the unit's, those of its headers too, in the order first met */
    size_t count;
    const type **enums; /* those of the file and of its own headers, but not local or scoped ones */
    size_t enum_count;
    uint64_t pointer_size;
    bool is_big_endian;
    const char *triple;
    struct model_store *store;
} model;

model *model_build(const unit *parsed);

/* Parses and builds. Fails as unit_parse does, except that in C++ for another target, whose library
 * is not here, an error only gives a refusal to the records that it touches. */
model *model_read(const source *from, json_t *errors);

void model_free(model *records);

/* A complete record by its tag, any typedef name or its spelling. NULL if there is none. */
const record *model_find(const model *records, const char *name);

/* The same, for one that has a refusal. */
const record *model_find_refused(const model *records, const char *name);

/* The record that a type of the model's unit stands for, or NULL. The unit must still be there. */
const record *model_record_of(const model *records, CXType of);

#endif
