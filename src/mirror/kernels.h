/* The inner loops of a sweep, in a plain version and a vector one that is chosen at run time. None
 * of them reads or writes a host byte that is not sent. */
#ifndef FY_KERNELS_H
#define FY_KERNELS_H

#include "mirror/layout.h"

/* The links of one part, in order. Vector stores run a cell past the end. */
typedef struct fy_links {
    size_t count;
    uintptr_t host[FY_LEAF_GRANULES + FY_CELL_GRANULES];
    uint16_t places[FY_LEAF_GRANULES + FY_CELL_GRANULES];
} fy_links;

typedef struct fy_kernels {
    /* May be given memory that has been freed, as long as it is mapped. */
    void (*list_links)(const fy_part *part, fy_links *links);

    /* Sets device[i] to fy_link_for(host[i]). Returns how many lead nowhere and are not NULL. */
    size_t (*translate)(const fy_layout *layout, const fy_part *part, const uintptr_t *host,
                        uintptr_t *device, size_t count);

    /* Fills in a print for each link, and returns their digest. */
    uint64_t (*fingerprint)(const uintptr_t *host, uint8_t *prints, size_t count);

    /* Writes each granule that takes room, with zeros for the bytes that are not sent. */
    void (*compress)(const fy_part *part, char *image);

    /* The reverse, writing only what differs. */
    void (*expand)(const fy_part *part, const char *image);

    /* A copy that writes only what differs. */
    void (*write_changes)(char *host, const char *image, size_t size);
} fy_kernels;

/* The fastest for this processor, or the plain ones if FERRY_SIMD is 0. */
const fy_kernels *fy_choose_kernels(void);

/* NULL if this processor lacks the instructions. */
const fy_kernels *fy_avx512_kernels(void);

/* The plain code for one cell, which vector code calls for odd ones. */
void fy_compress_cell(const fy_part *part, size_t index, char *image);
void fy_expand_cell(const fy_part *part, size_t index, const char *image);

static inline uint8_t fy_print_of(uintptr_t link)
{
    return (uint8_t)(link * FY_GOLDEN >> 56);
}

static inline size_t fy_weight_of(size_t index)
{
    return 2 * index + 1;
}

/* Each link has an odd weight of its own, so no single change or swap leaves the digest as it was.
 * Both versions inline this, and the compiler vectorises it. */
static inline uint64_t fy_fingerprint(const uintptr_t *restrict host, uint8_t *restrict prints,
                                      size_t count)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < count; i++) {
        prints[i] = fy_print_of(host[i]);
        digest += (uint64_t)host[i] * fy_weight_of(i);
    }
    return digest;
}

static inline uintptr_t fy_read_word(const void *from)
{
    return (uintptr_t)ferry_walk_target_(from);
}

static inline void fy_write_word(void *to, uintptr_t word)
{
    memcpy(to, &word, sizeof word);
}

#endif
