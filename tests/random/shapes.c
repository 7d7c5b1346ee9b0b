#include "random/shapes.h"

#define SHAPE_ROW(name, ...) {__VA_ARGS__},
const shape shapes[SHAPE_COUNT] = {SHAPES(SHAPE_ROW)};

#define DECLARE_SHAPE(name, size, alignment, ...)      \
    struct name {                                      \
        _Alignas(alignment) unsigned char bytes[size]; \
    };                                                 \
    FERRY_DECLARE(name, struct name);
SHAPES(DECLARE_SHAPE)

#define DESCRIBE_OBJECTS(e, name)                         \
    case SHAPE_##name:                                    \
        if ((e)->kind == EDGE_ONE)                        \
            FERRY_ONE((e)->target, name);                 \
        else if ((e)->kind == EDGE_MANY)                  \
            FERRY_MANY((e)->target, name, (e)->count);    \
        else                                              \
            FERRY_INCLUDE((e)->target, name, (e)->count); \
        break;

/* A macro, since descriptions must stand in the body of the object that holds them. */
#define DESCRIBE_EDGE(e)                       \
    switch ((e)->kind) {                       \
    case EDGE_WORDS:                           \
        FERRY_ARRAY((e)->words, (e)->count);   \
        break;                                 \
    case EDGE_BYTES:                           \
        FERRY_BYTES((e)->target, (e)->count);  \
        break;                                 \
    case EDGE_STRING:                          \
        FERRY_STRING((e)->target);             \
        break;                                 \
    case EDGE_INSIDE:                          \
        FERRY_INSIDE((e)->target);             \
        break;                                 \
    case EDGE_OUT:                             \
        FERRY_OUT((e)->target);                \
        break;                                 \
    case EDGE_SET:                             \
        FERRY_SET((e)->target, (e)->count);    \
        break;                                 \
    case EDGE_KEEP:                            \
        FERRY_KEEP((e)->target);               \
        break;                                 \
    case EDGE_SCRATCH:                         \
        FERRY_SCRATCH((e)->words, (e)->count); \
        break;                                 \
    default:                                   \
        if ((e)->kind == EDGE_INCLUDE)         \
            FERRY_SET((e)->target, NULL);      \
        switch ((shape_id)(e)->shape) {        \
            DESCRIBE_OBJECTS(e, twig)          \
            DESCRIBE_OBJECTS(e, bough)         \
            DESCRIBE_OBJECTS(e, packed)        \
            DESCRIBE_OBJECTS(e, wide)          \
            DESCRIBE_OBJECTS(e, tile)          \
        case SHAPE_COUNT:                      \
            break;                             \
        }                                      \
    }

#define DESCRIBE_SHAPE(name, ...)                                                             \
    FERRY_TYPE(name, struct name, self)                                                       \
    {                                                                                         \
        for (size_t i = 0; i < shapes[SHAPE_##name].edges; i++) {                             \
            const edge *e = (const edge *)&self->bytes[shape_edge(&shapes[SHAPE_##name], i)]; \
            DESCRIBE_EDGE(e)                                                                  \
        }                                                                                     \
    }
SHAPES(DESCRIBE_SHAPE) // NOLINT(readability-function-size)

ferry_mirror *send_boughs(ferry_device *device, const void *roots, size_t count, int threads)
{
    return ferry_send_with(device, roots, bough, count, &(ferry_send_options){.threads = threads});
}
