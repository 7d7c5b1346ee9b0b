/* The structure that the CUDA tests send. */
#ifndef PARCEL_H
#define PARCEL_H

#include <ferry_cuda.h>

struct parcel {
    int value;
    size_t count;
    int *items;
};

FERRY_TYPE(parcel, struct parcel, p)
{
    FERRY_ARRAY(p->items, p->count);
}

/* Enough items for several threads to share a transfer. */
enum { MANY_ITEMS = 3 << 20 };

#endif
