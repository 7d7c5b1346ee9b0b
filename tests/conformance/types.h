/* Types that several topics send. */
#ifndef TESTS_TYPES_H
#define TESTS_TYPES_H

#include "support/kernel.h"

struct node {
    int value;
    struct node *next;
};

FERRY_TYPE(node, struct node, n)
{
    FERRY_ONE(n->next, node);
}

struct vector {
    int *items;
    int64_t count;
};

FERRY_TYPE(vector, struct vector, v)
{
    FERRY_ARRAY(v->items, v->count);
}

struct blob {
    void *bytes;
    size_t size;
};

FERRY_TYPE(blob, struct blob, b)
{
    FERRY_BYTES(b->bytes, b->size);
}

struct label {
    const char *text;
};

FERRY_TYPE(label, struct label, l)
{
    FERRY_STRING(l->text);
}

struct span {
    int *begin, *end;
};

FERRY_TYPE(span, struct span, s)
{
    FERRY_ARRAY(s->begin, s->end - s->begin);
    FERRY_INSIDE(s->end);
}

struct slice {
    struct node *nodes;
    size_t count;
};

FERRY_TYPE(slice, struct slice, s)
{
    FERRY_MANY(s->nodes, node, s->count);
}

/* Nodes that hold 0, 1, 2 and so on, each linked to the next. They last until the test ends. */
static inline struct node *make_list(size_t length)
{
    struct node *nodes = test_pages(length * sizeof *nodes);
    for (size_t i = 0; i < length; i++) {
        nodes[i].value = (int)i;
        nodes[i].next = i + 1 < length ? &nodes[i + 1] : NULL;
    }
    return nodes;
}

#endif
