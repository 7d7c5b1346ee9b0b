/* Rows of 8 bytes to 32 KiB, 16 KiB on average, one malloc each. */
#include "shape.h"

enum { LONGEST_ROW = 4095 };

FERRY_TYPE(row, struct row, row)
{
    FERRY_ARRAY(row->cells, row->length);
}

FERRY_TYPE(jagged, struct jagged, jagged)
{
    FERRY_MANY(jagged->rows, row, jagged->count);
}

static ferry_mirror *send(ferry_device *device, void *root, const ferry_send_options *how)
{
    return ferry_send_with(device, root, jagged, 1, how);
}

static void *build(size_t rows)
{
    struct jagged *jagged = new_object(sizeof *jagged);
    jagged->count = rows;
    jagged->rows = new_object(jagged->count * sizeof(struct row));
    size_t length = 0;
    for (size_t i = 0; i < jagged->count; i++) {
        /* Each pair of rows has the mean length, so the total is exact. */
        length = i % 2 ? LONGEST_ROW + 1 - length : 1 + random_below(LONGEST_ROW);
        uint64_t *cells = new_object(length * sizeof *cells);
        for (size_t j = 0; j < length; j++)
            cells[j] = (uint64_t)i << 32 | j;
        jagged->rows[i] = (struct row){length, cells};
    }
    return jagged;
}

static void *send_flattened(workload *work)
{
    image *to = &work->image;
    struct jagged *jagged = image_add(to, work->root, sizeof *jagged);
    struct row *rows = image_add(to, jagged->rows, jagged->count * sizeof *rows);
    jagged->rows = image_remote(to, rows);
    for (size_t i = 0; i < jagged->count; i++)
        rows[i].cells = image_add_plain(to, rows[i].cells, rows[i].length * sizeof(uint64_t));
    return image_upload(to);
}

static void pull_rows(workload *work)
{
    const image *from = &work->image;
    image_download(from);
    const struct jagged *jagged = work->root;
    const struct row *rows = image_staged(from, ((const struct jagged *)from->staged)->rows);
    for (size_t i = 0; i < jagged->count; i++)
        memcpy(jagged->rows[i].cells, image_staged(from, rows[i].cells),
               rows[i].length * sizeof(uint64_t));
}

const shape jagged_rows = {
    .root_part = PART_JAGGED,
    .build = build,
    .send = send,
    .sends = {{"flatten", NULL, send_flattened, 0}},
    .pulls = {{"row by row", send_flattened, pull_rows, CHANGE_VALUES}},
};
