/* Compiled as C and as C++, with one of these macros set to a right or a wrong line. */
#include <ferry.h>

#ifndef IN_BODY
#define IN_BODY (void)s
#endif
#ifndef IN_CALLER
#define IN_CALLER ferry_send(device, s, sample)
#endif
#ifndef IN_ALLOCATOR
#define IN_ALLOCATOR s->text = ferry_alloc(device, char, 1)
#endif

struct leaf {
    int value;
};

#ifdef __cplusplus
struct owner {
    ~owner();
};
#endif

struct sample {
    struct leaf *leaf, **table, embedded, leaves[4];
    int *numbers, inline_numbers[4], number;
    char *text, inline_text[sizeof(void *)], flag;
    void *opaque;
    uintptr_t word;
#ifdef __cplusplus
    owner *owners;
#endif
};

FERRY_TYPE(leaf, struct leaf, l)
{
    (void)l;
}

#ifdef DESCRIBED
FERRY_TYPE(described, DESCRIBED, d)
{
    (void)d;
}
#endif

FERRY_TYPE(sample, struct sample, s)
{
    IN_BODY;
}

ferry_mirror *send_sample(ferry_device *device, struct sample *s)
{
    return IN_CALLER;
}

void allocate_in_sample(ferry_device *device, struct sample *s)
{
    IN_ALLOCATOR;
}
