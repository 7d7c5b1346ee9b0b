// expect: undescribed-pointer
// flags: -I../../../include
// Structs that hold pointers are sent as plain data.
#include <ferry.h>

struct row {
    float *cells;
};

struct table {
    struct row *rows;
    char **titles;
    int count;
};

FERRY_TYPE(table, struct table, t)
{
    FERRY_ARRAY(t->rows, t->count); // <- here
    FERRY_ARRAY(t->titles, t->count);
    for (int i = 0; i < t->count; i++) {
        FERRY_STRING(t->titles[i]);
#ifdef FIXED
        FERRY_ARRAY(t->rows[i].cells, 4);
#endif
    }
}
