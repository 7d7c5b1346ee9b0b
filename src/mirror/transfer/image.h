/* The third phase works on an image: one block of device memory, and the maps of what is in it. */
#ifndef FY_IMAGE_H
#define FY_IMAGE_H

#include "memory/copies/staging.h"
#include "memory/devices/device.h"
#include "mirror/map/fault.h"
#include "mirror/map/map.h"

/* What one chunk's two-way bytes were at their last transfer. The lanes are of the host's words,
 * links and all. The last sum is of the links alone, in the form that the device has. */
enum { FY_LINK_SUM = FY_LANES, FY_SUMS };

typedef struct fy_checksum {
    fy_sum sums[FY_SUMS];
} fy_checksum;

/* A bit for each line of a constant block. */
typedef uint16_t fy_line_set;
enum { FY_MOST_CONSTANT_LAYERS = 16 };

/* A part of the image that is mapped and uploaded by itself. */
typedef struct fy_layer {
    fy_map map;
    fy_checksum *checksums; /* for each chunk; constants have none */
    fy_line_set lines;      /* that lead to it, if it is of constants */
} fy_layer;

typedef struct fy_image {
    ferry_device *device;
    fy_layer moving;
    /* By offset. They come first, so that they can stay when the rest is resized. */
    fy_layer **constants; /* room for FY_MOST_CONSTANT_LAYERS, or NULL */
    size_t constant_count;
    fy_record *block;              /* or NULL */
    size_t start;                  /* of the image, in the block's segment */
    uintptr_t link_base;           /* what a link to offset 0 holds */
    size_t twin;                   /* where the second copy of moving.map.begin lies, or 0 */
    size_t moved;                  /* by the last transfer */
    struct fy_keeping *unrestored; /* after a failed upload: what it was to put back */
    int threads;
    bool has_pushed_range; /* since the checksums were last made anew */
} fy_image;

/* Bytes [begin, end) of the image. */
typedef struct fy_window {
    size_t begin, end;
} fy_window;

static inline fy_driver *fy_driver_of(const fy_image *image)
{
    return image->device->driver;
}

static inline const fy_segment *fy_segment_of(const fy_image *image)
{
    return image->block->slab->segment;
}

/* All that a pull may bring back, which is what the twin has a copy of. */
static inline fy_window fy_returning(const fy_map *map)
{
    return (fy_window){map->begin, map->packed_end};
}

static inline size_t fy_twin_size(const fy_map *map)
{
    return fy_round_up(map->packed_end - map->begin, FY_LARGE_ALIGN);
}

static inline size_t fy_twin_of(const fy_image *image, size_t offset)
{
    return image->twin + (offset - image->moving.map.begin);
}

/* ---- Layers ---------------------------------------------------------------------------------- */

/* They are numbered by offset, so the moving one's number is `constant_count`. */
static inline fy_layer *fy_nth_layer(const fy_image *image, size_t number)
{
    return number < image->constant_count ? image->constants[number] : (fy_layer *)&image->moving;
}

static inline fy_layer *fy_layer_at(const fy_image *image, size_t offset)
{
    size_t number = image->constant_count;
    while (number > 0 && offset < fy_nth_layer(image, number)->map.origin)
        number--;
    return fy_nth_layer(image, number);
}

/* An image shares the layers of constants that stay with its successor. */
bool fy_has_layer(const fy_image *image, const fy_layer *layer);
void fy_layer_free(fy_layer *layer);

/* ---- Links ----------------------------------------------------------------------------------- */

/* These look in every layer. */
fy_spot fy_image_find(const fy_image *image, uintptr_t address, size_t *offset);
fy_spot fy_image_find_host(const fy_image *image, size_t offset, uintptr_t *address);
bool fy_image_has(const fy_image *image, uintptr_t address, size_t size, size_t *offset);

/* Whether an address is the end of something in one layer, and the start of something in another.
 * The device has two places for it, and a cursor could mean either. */
bool fy_is_between_layers(const fy_image *image, uintptr_t address);

/* The device's form of a host link. For one that leads outside, a value that no link has. */
uintptr_t fy_link_for(const fy_image *image, uintptr_t address);

/* The other way. NULL counts as FY_SENT. */
fy_spot fy_link_from(const fy_image *image, uintptr_t link, uintptr_t *address);

/* The values that a word must have to be a link, or a pointer to other memory of the device. */
typedef struct fy_suspicion {
    uintptr_t first;
    size_t size;
} fy_suspicion;

fy_suspicion fy_suspicion_for(const fy_image *image);

/* ---- Moving bytes ---------------------------------------------------------------------------- */

/* The one transfer routine. It cuts a window into pieces along the chunks of `map`, and `visit`
 * fills or drains each on any thread. On the device the window lies `shift` further on. */
typedef struct fy_move {
    bool upload;
    const fy_map *map;
    fy_window window;
    size_t shift;
    void (*visit)(void *context, fy_window piece, char *buffer);
    void *context;
} fy_move;

ferry_status fy_image_move(fy_image *image, const fy_move *move);

/* A few commands to the device. After a failure the rest do nothing, and `end` returns it. */
typedef struct fy_commands {
    fy_image *image;
    ferry_status status;
    bool has_begun;
} fy_commands;

/* True if a command may be queued. */
bool fy_commands_ready(fy_commands *commands);
void fy_command_read(fy_commands *commands, void *to, size_t offset, size_t size);
void fy_command_zero(fy_commands *commands, size_t offset, size_t size);
void fy_command_copy(fy_commands *commands, fy_location to, fy_location from, size_t size);

/* Waits for them. */
ferry_status fy_commands_end(fy_commands *commands);

static inline fy_location fy_location_of(const fy_image *image, size_t offset)
{
    return (fy_location){fy_segment_of(image), image->start + offset};
}

static inline fy_location fy_location_in(const fy_record *block)
{
    const fy_segment *segment = block->slab->segment;
    return (fy_location){segment, (size_t)(fy_record_address(block) - segment->address)};
}

/* A block for use during one call. NULL, with an error, if it cannot be had. */
static inline fy_record *fy_take_beside(const fy_image *image, size_t size)
{
    return fy_pool_take(image->device->pools[FY_SEGMENT_DEVICE], size,
                        (fy_origin){image->block->file, image->block->line, true});
}

/* Makes the twin, if there is one, the same as the image within a window. */
ferry_status fy_refresh_twin(fy_image *image, fy_window window);

#endif
