/* A mirror's device memory, held against the model. */
#ifndef TESTS_IMAGE_H
#define TESTS_IMAGE_H

#include "random/model.h"

typedef struct image {
    const model *model;
    const ferry_mirror *mirror;
    char *base; /* on the device: the lowest object, and `size` bytes to the end of the highest */
    size_t size;
    uint32_t *offsets; /* from `base`, for each sent place and each end */
    unsigned char *bytes;
    uint64_t layout; /* a digest of where everything landed */
} image;

/* Finds where each run landed, and checks the rules of layout. */
image image_create(const model *of, const ferry_mirror *mirror);
void image_destroy(image *self);

/* Checks that the device holds what the model says. Returns a digest of all that the model leaves
 * to ferry, so equal digests mean equal images. */
uint64_t image_check(image *self);

/* Stands for a kernel: makes the device hold what the model says. */
void image_store(image *self);

#endif
