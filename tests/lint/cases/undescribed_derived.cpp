// expect: undescribed-pointer
// flags: -I../../../include
// The base's description deals with the base, but not with what a derived type adds.
#include <ferry.h>

struct shape {
    bool is_mesh;
    shape *next;
};

struct mesh : shape {
    float *points;
    int *faces;
};

FERRY_TYPE(mesh, mesh, m) // <- here
{
    FERRY_ARRAY(m->points, 3);
#ifdef FIXED
    auto &faces = m->faces;
    FERRY_ARRAY(faces, 1);
#endif
}

FERRY_TYPE(shape, shape, s)
{
    FERRY_ONE(s->next, shape);
    if (s->is_mesh)
        FERRY_INCLUDE(s, mesh, 1);
}
