/* Every public macro, in code that is C11, C++17 and CUDA at once. It must draw no warning. */
#include <ferry.h>
#include <ferry_cuda.h>

#include <stdio.h>

/* A type's name that is also a macro, as in CXSparse. */
#define cs cs_di
typedef struct cs_di {
    int count;
    double *values;
    struct cs_di *next;
} cs_di;

FERRY_DECLARE(cs, cs);

struct everything {
    const cs *matrix;
    cs *matrices, embedded;
    volatile cs *shaky;
    void *opaque;
    const void *bytes;
    float **rows, *cursor, *spare, *scratch;
    float (*triples)[3];
    const char *text;
    const unsigned char *raw_text;
    FILE *file;
    void (*callback)(void);
    uintptr_t address;
    size_t count;
    unsigned char few;
};

FERRY_TYPE(everything, struct everything, e)
{
    FERRY_ONE(e->matrix, cs);
    FERRY_ONE(e->shaky, cs);
    FERRY_ONE(e->opaque, cs);
    FERRY_MANY(e->matrices, cs, e->few);
    FERRY_BYTES(e->bytes, e->count);
    FERRY_ARRAY(e->triples, e->count);
    FERRY_ARRAY(e->rows, e->count);
    for (size_t i = 0; i < e->count; i++)
        FERRY_ARRAY(e->rows[i], ((const int *)FERRY_CONTEXT)[i]);
    FERRY_STRING(e->text);
    FERRY_STRING(e->raw_text);
    FERRY_INSIDE(e->cursor);
    FERRY_INCLUDE(&e->embedded, cs, 1);
    FERRY_INCLUDE_BYTES(e + 1, e->count);
    FERRY_OUT(e->spare);
    FERRY_SET(e->file, NULL);
    FERRY_SET(e->callback, e->address);
    if (e->few)
        FERRY_KEEP(e->address);
    else
        FERRY_SCRATCH(e->scratch, 2 * e->count);
}

FERRY_TYPE(cs, cs, m)
{
    FERRY_ARRAY(m->values, m->count);
    FERRY_ONE(m->next, cs);
}

struct step {
    cs *mesh, embedded;
    float *queries, *answers, *cache, sums[3];
    const char *name;
    size_t count;
};

FERRY_TYPE(step, struct step, s)
{
    FERRY_CONSTANT
    {
        FERRY_ONE(s->mesh, cs);
    }
    FERRY_INPUT
    {
        FERRY_VALUE(s->count);
        FERRY_ARRAY(s->queries, s->count);
        FERRY_CONSTANT
        {
            FERRY_STRING(s->name);
        }
    }
    FERRY_INPUT
    {
        FERRY_INCLUDE(&s->embedded, cs, 1);
    }
    if (s->count)
        FERRY_RESULT
        {
            FERRY_ARRAY(s->answers, s->count);
        }
    else
        FERRY_RESULT
        {
            FERRY_VALUE(s->sums);
        }
    FERRY_RESIDENT(s->cache, s->count);
}

#ifdef __cplusplus
#define RESTRICT __restrict
#else
#define RESTRICT restrict
#endif

struct restricted {
    cs *RESTRICT matrix, *RESTRICT matrices;
    float *RESTRICT values, *RESTRICT cursor, *RESTRICT spare, *RESTRICT scratch, *RESTRICT kept;
    float *RESTRICT *RESTRICT rows;
    const char *RESTRICT text;
    void *RESTRICT bytes, *RESTRICT hidden;
};

FERRY_TYPE(restricted, struct restricted, r)
{
    FERRY_ONE(r->matrix, cs);
    FERRY_MANY(r->matrices, cs, 2);
    FERRY_ARRAY(r->values, 2);
    FERRY_ARRAY(r->rows, 1);
    FERRY_ARRAY(r->rows[0], 2);
    FERRY_STRING(r->text);
    FERRY_BYTES(r->bytes, 2);
    FERRY_INSIDE(r->cursor);
    FERRY_OUT(r->spare);
    FERRY_SET(r->hidden, NULL);
    FERRY_KEEP(r->kept);
    FERRY_SCRATCH(r->scratch, 2);
}

void allocate_and_send(ferry_device *device, struct restricted *r, size_t count)
{
    volatile char *flag = ferry_alloc_pinned(device, char, 1);
    r->kept = ferry_alloc(device, float, count);
    ferry_release(ferry_send(device, r->matrix, cs));
    ferry_free(r->kept);
    ferry_free(flag);
}

/* Never sent, and with nothing to describe. */
FERRY_TYPE(unused, int, number)
{
    (void)number;
}

void send_everything(ferry_device *device, const struct everything *all, cs *matrix)
{
    const ferry_send_options options = {matrix, 2, 0};
    ferry_release(ferry_send(device, all, everything));
    ferry_release(ferry_send(device, matrix, cs));
    ferry_release(ferry_send(device, all->opaque, cs));
    ferry_release(ferry_send_with(device, matrix, cs, all->count, &options));
    ferry_release(ferry_send_with(device, all, everything, 1, NULL));
}
