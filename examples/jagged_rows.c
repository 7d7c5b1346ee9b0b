/* Rows of different lengths, each from its own malloc. A kernel turns them into running totals. */
#include "kernel.h"

enum { ROWS = 1000 };

struct table {
    size_t count;
    size_t *lengths;
    size_t **rows;
};

FERRY_TYPE(table, struct table, t)
{
    FERRY_ARRAY(t->lengths, t->count);
    FERRY_ARRAY(t->rows, t->count);
    for (size_t i = 0; i < t->count; i++)
        FERRY_ARRAY(t->rows[i], t->lengths[i]);
}

KERNEL(accumulate, struct table, table, i)
{
    for (size_t j = 1; j < table->lengths[i]; j++)
        table->rows[i][j] += table->rows[i][j - 1];
}

int main(void)
{
    size_t lengths[ROWS];
    size_t *rows[ROWS];
    struct table table = {ROWS, lengths, rows};
    for (size_t i = 0; i < ROWS; i++) {
        lengths[i] = 1 + i * 37 % 500;
        rows[i] = (size_t *)require_memory(malloc(lengths[i] * sizeof(size_t)));
        for (size_t j = 0; j < lengths[i]; j++)
            rows[i][j] = i;
    }

    ferry_device *device = open_example_device();
    ferry_mirror *mirror = require_sent(ferry_send(device, &table, table));
    LAUNCH(device, accumulate, ferry_root(mirror), ROWS);
    require_ok(ferry_pull(mirror));
    require_ok(ferry_release(mirror));
    require_ok(ferry_close(device));

    for (size_t i = 0; i < ROWS; i++) {
        for (size_t j = 0; j < lengths[i]; j++)
            require(rows[i][j] == i * (j + 1), "a running total is wrong");
        free(rows[i]);
    }
    printf("All %d rows hold their running totals.\n", ROWS);
    return 0;
}
