/* A sparse matrix whose rows each have their own columns and values. Lengths follow a power law:
 * most rows have a few entries, some have none, and a few have thousands. */
#include "shape.h"

#include <math.h>

enum { LONGEST_ROW = 4096 };

FERRY_TYPE(sparse_row, struct sparse_row, row)
{
    FERRY_ARRAY(row->columns, row->length);
    FERRY_ARRAY(row->values, row->length);
}

FERRY_TYPE(sparse_matrix, struct sparse_matrix, matrix)
{
    FERRY_MANY(matrix->rows, sparse_row, matrix->count);
}

static ferry_mirror *send(ferry_device *device, void *root, const ferry_send_options *how)
{
    return ferry_send_with(device, root, sparse_matrix, 1, how);
}

static struct sparse_row build_row(size_t width)
{
    if (random_below(50) == 0)
        return (struct sparse_row){0};
    const double drawn = 2 * pow(random_fraction(), -1 / 1.5);
    const size_t length = (size_t)fmin(drawn, fmin(LONGEST_ROW, (double)width));
    struct sparse_row row = {.length = length};
    row.columns = new_object(length * sizeof *row.columns);
    row.values = new_object(length * sizeof *row.values);
    for (size_t i = 0; i < length; i++) {
        row.columns[i] = (uint32_t)(i * (width / length) + random_below(width / length));
        row.values[i] = (double)random_below(1000);
    }
    return row;
}

static void *build(size_t arrays)
{
    struct sparse_matrix *matrix = new_object(sizeof *matrix);
    *matrix = (struct sparse_matrix){.count = arrays / 2};
    matrix->rows = new_object(matrix->count * sizeof *matrix->rows);
    for (size_t i = 0; i < matrix->count; i++) {
        matrix->rows[i] = build_row(matrix->count);
        matrix->nonzeros += matrix->rows[i].length;
    }
    return matrix;
}

/* The image is the matrix, its rows, all values and then all columns, so a pull takes only values.
 */
static double *staged_values(const image *in, const struct sparse_matrix *matrix)
{
    return (double *)(in->staged + in_words(sizeof *matrix) +
                      in_words(matrix->count * sizeof *matrix->rows));
}

static void *send_flattened(workload *work)
{
    image *to = &work->image;
    const struct sparse_matrix *matrix = work->root;
    struct sparse_matrix *staged = image_add(to, matrix, sizeof *matrix);
    struct sparse_row *rows = (struct sparse_row *)(to->staged + to->used);
    double *values = staged_values(to, matrix);
    uint32_t *columns = (uint32_t *)(values + matrix->nonzeros);
    staged->rows = image_remote(to, rows);
    for (size_t i = 0, count = matrix->count; i < count; i++) {
        const struct sparse_row row = rows[i] = matrix->rows[i];
        if (!row.length)
            continue;
        rows[i].columns =
            image_remote(to, memcpy(columns, row.columns, row.length * sizeof *columns));
        rows[i].values = image_remote(to, memcpy(values, row.values, row.length * sizeof *values));
        columns += row.length;
        values += row.length;
    }
    to->used = (size_t)((char *)columns - to->staged);
    return image_upload(to);
}

static void pull_values(workload *work)
{
    const struct sparse_matrix *matrix = work->root;
    double *values = staged_values(&work->image, matrix);
    image_download_part(&work->image, values, matrix->nonzeros * sizeof *values);
    for (const struct sparse_row *row = matrix->rows, *end = row + matrix->count; row < end;
         row++) {
        if (row->length)
            memcpy(row->values, values, row->length * sizeof *values);
        values += row->length;
    }
}

const shape sparse_rows = {
    .root_part = PART_SPARSE_MATRIX,
    .build = build,
    .send = send,
    .sends = {{"flatten", NULL, send_flattened, 0}},
    .pulls = {{"values only", send_flattened, pull_values, CHANGE_VALUES}},
};
