#include <stdint.h>
#include <stdio.h>

struct tree {
    struct tree *parent, **children;
    unsigned numChildren;
    const char *name;
};

struct list {
    struct tree *head, *tail;
    struct list *prev;
};

struct buffer {
    char *begin, *cursor, *end;
};

struct table {
    int nkeys, value_capacity, value_count;
    char **keys;
    float *values;
    int *starts; /* size nkeys+1 */
};

struct matrix {
    int rows, cols;
    double *flat, **lines;
};

struct jagged {
    uint32_t count, *lengths;
    float **rows;
};

struct handles {
    FILE *file;
    struct hidden *hidden;
    void *user, (*callback)(void);
};

union either {
    char *text;
    struct {
        int *first;
    } * unnamed;
};

struct holder {
    struct tree trees[2];
    union either either;
    char title[];
};

typedef struct {
    float *x;
} cs;
#define cs cs
