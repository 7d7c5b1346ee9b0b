/* The classes of a C++ header, as ferry.hpp sees them. Unlike a model, this has no layouts: one
 * template stands for all its instances, and the library's containers are not opened. It all lasts
 * until free_texts, and needs its unit and its model as long. */
#ifndef TOOLS_GEN_CXX_CLASSES_H
#define TOOLS_GEN_CXX_CLASSES_H

#include "source/gen/gen.h"

typedef struct cxx_class cxx_class;

typedef enum shape {
    SHAPE_SCALAR,  /* or a template's parameter, or a library's class that ferry sees is plain */
    SHAPE_POINTER, /* or a smart pointer to an array */
    SHAPE_ARRAY,
    SHAPE_VECTOR,
    SHAPE_STD_ARRAY,
    SHAPE_CONTAINER, /* any other that ferry knows */
    SHAPE_CLASS,     /* one of the user's */
    SHAPE_FOREIGN    /* any other class */
} shape;

/* Each `type` that a class's record leads to is the start of one of these. */
typedef struct cxx_type {
    type plain;
    shape shape;
    bool holds_pointers;             /* or may, for some arguments of a template */
    bool is_owner;                   /* SHAPE_POINTER: a smart one */
    const struct cxx_type *parts[2]; /* what a container holds; either may be NULL */
    cxx_class *of;                   /* SHAPE_CLASS */
} cxx_type;

static inline const cxx_type *cxx(const type *t)
{
    return (const cxx_type *)t;
}

struct cxx_class {
    record record; /* its spelling is qualified; of its bases, only those with data are listed */
    CXCursor cursor;
    bool is_template;     /* or within one */
    bool is_aggregate;    /* whose members ferry can find */
    bool is_described;    /* by the header itself */
    bool is_tiny;         /* it has no room for a pointer */
    bool hides_pointers;  /* in members or bases that are not public */
    const char *obstacle; /* NULL, or why it can have no description: "it has ..." */
};

typedef struct cxx_classes {
    cxx_class **items; /* those asked for, then those that they lead to */
    size_t count;
    json_t *plain_data; /* as keys: libraries' classes that ferry must be told hold no pointer */
    json_t *indices;    /* into the items */
    model *layouts;
} cxx_classes;

/* Those that the file defines, or with `names` those named. It ends with NULL. */
cxx_classes classes_read(const unit *parsed, const char *path, const char *const *names);
void classes_free(cxx_classes *all);

/* Both last until free_texts. */
const char *kept(CXString string);
const char *spelling_of(CXCursor cursor);

/* Finds or adds it, to be read later. For an instance, that is its template. */
cxx_class *class_of(cxx_classes *all, CXCursor declaration);

const cxx_type *cxx_type_of(cxx_classes *all, CXType written);

/* With a layout, or NULL if it depends on a template's parameters or was never instantiated. */
const type *concrete_type(cxx_classes *all, CXType written);

/* A pointer to a virtual table counts only in a member. */
bool has_pointer_members(const record *r);

/* By the test that ferry.hpp makes. */
bool has_no_room_for_pointer(const cxx_classes *all, const type *t);

#endif
