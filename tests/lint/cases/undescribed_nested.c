// expect: undescribed-pointer
// flags: -I../../../include
// Pointers in nested and anonymous members, in unions and in inline arrays all count.
#include <ferry.h>

struct name {
    char *text;
};

struct shape {
    int kind;
    struct name label, aliases[3];
    union {
        float *points;
        struct {
            int *indices;
            void (*draw)(void);
        };
    };
    struct shape *children[2][2];
};

FERRY_TYPE(name, struct name, n)
{
    FERRY_STRING(n->text);
}

FERRY_TYPE(shape, struct shape, s) // <- here
{
    const struct name *label = &s->label;
    FERRY_STRING(label->text);
    FERRY_INCLUDE(s->aliases, name, 3);
    FERRY_ARRAY(s->points, 3);
    FERRY_SET(s->draw, NULL);
    for (int i = 0; i < 2; i++) {
        FERRY_ONE(s->children[i][0], shape);
#ifdef FIXED
        FERRY_ONE(s->children[i][1], shape);
#endif
    }
}
