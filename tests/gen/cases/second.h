/* Shares a struct and some kinds of link with everything.h. */
#include "everything.h"

struct second {
    item first, *rest;
    void *anything;
    double real;
    int bit : 1;
};
