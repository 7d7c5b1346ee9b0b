/* One of everything that OpenCL C lacks, or spells differently. */
#ifndef EVERYTHING_H
#define EVERYTHING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

typedef enum { KIND_NUMBER = -1, KIND_TEXT, step } kind;
enum wide { WIDE = 0x123456789 };

typedef struct item {
    int value;
    struct item *next;
} item;

typedef struct {
    float x, y, z;
} float3;

struct link_item { /* a link to it must not be taken for a link to a link to an item */
    short half;
};

struct __attribute__((packed)) tight {
    char first;
    item *odd;
    long long wide : 61;
};

struct packet {
    int count;
    short values[];
};

struct everything {
    char global, global_, padding_3;
    size_t size;
    long negative;
    bool yes;
    long double huge, huge_copy;
    double real, real_copy;
    float _Complex wave;
    _Alignas(64) float3 point;
    int grid[2][3];
    unsigned mode : 3;
    int delta : 5;
    bool flag : 1;
    enum wide wide;
    kind kind;
    union {
        int number;
        const char *text;
    };
    struct {
        item *inner;
        unsigned nibble : 4;
    } nested;
    struct tight tight;
    item *pair[2];
    int item_count;
    item **items;
    struct link_item *impostor;
    struct packet *packet;
    void *blob;
    size_t blob_size;
    FILE *log;
    int (*callback)(void);
    int failed_line, checks;
};

#endif
