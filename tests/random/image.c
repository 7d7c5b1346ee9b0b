#include "random/image.h"

#include "support/kernel.h"

#include <stdlib.h>

#define require(condition, at)                                                              \
    do {                                                                                    \
        if (!(condition))                                                                   \
            fail_msg("at offset %zu of the arena, not true: %s", (size_t)(at), #condition); \
    } while (0)

static unsigned char *on_host(const image *self, size_t at)
{
    return self->model->graph->arena + at;
}

static void measure(image *self)
{
    const char *top = self->base = ferry_root(self->mirror);
    for (size_t i = 0; i < self->model->run_count; i++) {
        const range bytes = self->model->runs[i].bytes;
        char *begin = ferry_on_device(self->mirror, on_host(self, bytes.begin));
        require(begin != NULL, bytes.begin);
        const char *end = begin + (bytes.end - bytes.begin);
        self->base = begin < self->base ? begin : self->base;
        top = end > top ? end : top;
    }
    self->size = (size_t)(top - self->base);
    assert_in_range(self->size, 1, ferry_mirror_footprint(self->mirror).device_bytes);
}

static void place_run(image *self, const run *placed)
{
    const ferry_mirror *mirror = self->mirror;
    const range bytes = placed->bytes;
    const char *begin = ferry_on_device(mirror, on_host(self, bytes.begin));
    const char *last = begin + (bytes.end - 1 - bytes.begin);
    require(ferry_on_device(mirror, on_host(self, bytes.end - 1)) == last, bytes.end - 1);
    require(ferry_on_host(mirror, begin) == on_host(self, bytes.begin), bytes.begin);
    require(ferry_on_host(mirror, last) == on_host(self, bytes.end - 1), bytes.end - 1);
    require(!placed->is_large_array || (uintptr_t)begin % 256 == 0, bytes.begin);

    for (size_t at = bytes.begin; at <= bytes.end; at++) {
        const char *address = begin + (at - bytes.begin);
        const size_t alignment = self->model->places[at].alignment;
        require(alignment == 0 || (uintptr_t)address % alignment == 0, at);
        self->offsets[at] = (uint32_t)(address - self->base);
    }
    self->layout = dice_mix(self->layout + self->offsets[bytes.begin] + 1);
}

image image_create(const model *of, const ferry_mirror *mirror)
{
    image self = {.model = of, .mirror = mirror};
    assert_ptr_equal(ferry_root(mirror), on_device(mirror, of->graph->arena));
    measure(&self);
    self.offsets = calloc(of->graph->size + 1, sizeof *self.offsets);
    self.bytes = calloc(self.size + 1, 1);
    assert_true(self.offsets && self.bytes);
    self.layout = ferry_mirror_footprint(mirror).device_bytes;
    for (size_t i = 0; i < of->run_count; i++)
        place_run(&self, &of->runs[i]);
    return self;
}

void image_destroy(image *self)
{
    free(self->offsets);
    free(self->bytes);
    *self = (image){0};
}

/* The bits that a slot whose contents the model knows should have on the device. */
static uintptr_t expected_word(const image *self, size_t at)
{
    const uintptr_t word = load_word(self->model->device + at);
    const uint8_t slot = self->model->roles[at];
    if (word == 0 || slot == SET || slot == KEEP)
        return word;
    return target_encode_link(self->mirror,
                              self->base + self->offsets[word - (uintptr_t)on_host(self, 0)]);
}

/* For the slots whose contents ferry chooses. Returns where the slot leads, in the image. */
static uint64_t check_chosen_slot(const image *self, size_t at, uintptr_t bits)
{
    const char *link = target_decode_link(self->mirror, bits);
    require(bits - (uintptr_t)on_host(self, 0) > self->model->graph->size, at);
    if (self->model->roles[at] == SCRATCH) {
        require(link && (uintptr_t)link % _Alignof(uint32_t) == 0, at);
        require(link < self->base || link >= self->base + self->size ||
                    ferry_on_host(self->mirror, link) == NULL,
                at);
    }
    return link ? (uintptr_t)link - (uintptr_t)self->base : UINT64_MAX;
}

uint64_t image_check(image *self)
{
    const model *of = self->model;
    uint64_t digest = self->layout;
    assert_true(target_read(self->bytes, self->base, self->size));
    for (size_t at = 0; at < of->graph->size; at += role_width(of->roles[at])) {
        const unsigned char *seen = self->bytes + self->offsets[at];
        if (of->roles[at] == VALUE)
            require(*seen == of->device[at], at);
        else if (of->roles[at] == EMPTY || of->roles[at] == SCRATCH)
            digest = dice_mix(digest + check_chosen_slot(self, at, load_word(seen)));
        else if (of->roles[at] != UNSENT)
            require(load_word(seen) == expected_word(self, at), at);
    }
    return digest;
}

void image_store(image *self)
{
    const model *of = self->model;
    assert_true(target_read(self->bytes, self->base, self->size));
    for (size_t at = 0; at < of->graph->size; at += role_width(of->roles[at])) {
        unsigned char *stored = self->bytes + self->offsets[at];
        if (of->roles[at] == VALUE)
            *stored = of->device[at];
        else if (of->roles[at] == LINK || of->roles[at] == OUT || of->roles[at] == KEEP)
            store_word(stored, expected_word(self, at));
    }
    assert_true(target_write(self->base, self->bytes, self->size));
}
