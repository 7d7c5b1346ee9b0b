/* Types whose values say which of their words are links. */
#ifndef TESTS_CONFORMANCE_SHAPES_H
#define TESTS_CONFORMANCE_SHAPES_H

#include "conformance/types.h"

/* With this many objects, a pull runs the descriptions only if it must. */
enum { LONG_LIST = 1000 };

static inline struct node *make_ballast(size_t length)
{
    return length ? make_list(length) : NULL;
}

struct parent {
    int count, value;
    struct parent *children[4];
    struct node *list;
};

FERRY_TYPE(parent, struct parent, p)
{
    for (int i = 0; i < p->count; i++)
        FERRY_ONE(p->children[i], parent);
    FERRY_ONE(p->list, node);
}

struct variant {
    enum { NUMBER, TEXT } tag;
    int serial;
    union {
        double number;
        char *text;
    } as;
};

FERRY_TYPE(variant, struct variant, v)
{
    if (v->tag == TEXT)
        FERRY_STRING(v->as.text);
}

static inline uintptr_t kernel_word_for_outside(const ferry_mirror *mirror)
{
    return target_encode_link(mirror, ferry_root(mirror)) + 64 * MIB;
}

#endif
