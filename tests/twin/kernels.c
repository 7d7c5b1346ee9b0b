#include "twin/kernels.h"

typedef struct launch {
    struct cell *root;
    uintptr_t shift;
    dice rolls;
} launch;

static void *follow(uintptr_t shift, const void *link)
{
    return link ? (void *)((uintptr_t)link + shift) : NULL;
}

uintptr_t kernel_number(dice *rolls)
{
    return dice_one_in(rolls, 4) ? 0 : (uintptr_t)(dice_roll(rolls) >> dice_below(rolls, 64)) | 1;
}

struct cell *kernel_choose_cell(struct cell *root, uintptr_t shift, dice *rolls)
{
    struct cell *cell = root;
    while (cell->child_count > 0 && !dice_one_in(rolls, 8))
        cell = follow(shift, cell->children[dice_below(rolls, (size_t)cell->child_count)]);
    return cell;
}

static struct cell *choose(launch *job)
{
    return kernel_choose_cell(job->root, job->shift, &job->rolls);
}

static struct value *choose_value(launch *job)
{
    struct cell *cell = choose(job);
    return &cell->values[dice_below(&job->rolls, VALUES)];
}

static void compute(launch *job)
{
    struct cell *cell = choose(job);
    cell->weight = (int)kernel_number(&job->rolls);
    const struct row *rows = follow(job->shift, cell->rows);
    for (int i = 0; i < cell->row_count; i++) {
        int *items = follow(job->shift, rows[i].items);
        if (rows[i].count > 0)
            items[dice_below(&job->rolls, (size_t)rows[i].count)] += cell->weight % 1000;
    }
}

static void advance_cursor(launch *job)
{
    struct cell *cell = choose(job);
    char *at = (char *)((uintptr_t)cell->cursor + job->shift);
    if (at == cell->log + LOG_SIZE)
        at = cell->log;
    for (size_t left = dice_below(&job->rolls, 16); left > 0 && at < cell->log + LOG_SIZE; left--)
        *at++ = (char)('a' + left);
    cell->cursor = (char *)((uintptr_t)at - job->shift);
}

static void sort_rows(launch *job)
{
    const struct cell *cell = choose(job);
    struct row *rows = follow(job->shift, cell->rows);
    for (int i = 1; i < cell->row_count; i++) {
        const struct row next = rows[i];
        int place = i;
        for (; place > 0 && rows[place - 1].key > next.key; place--)
            rows[place] = rows[place - 1];
        rows[place] = next;
    }
    if (cell->row_count > 0)
        rows->key += 600;
}

static void shorten_rows(launch *job)
{
    struct cell *cell = choose(job);
    struct row *rows = follow(job->shift, cell->rows);
    if (cell->row_count > 0 && dice_one_in(&job->rolls, 2))
        rows->count /= 2;
    else if (cell->row_count > 0)
        cell->row_count--;
}

static void swap_values(launch *job)
{
    struct value *a = choose_value(job);
    struct value *b = choose_value(job);
    const struct value first = *a;
    *a = *b;
    *b = first;
}

static void retag_as_number(launch *job)
{
    struct value *value = choose_value(job);
    value->tag = NUMBER;
    value->as.number = kernel_number(&job->rolls);
}

/* The last child, if it is a leaf, which cannot lead to a cycle wherever it goes. */
static struct cell *take_leaf(launch *job)
{
    struct cell *parent = choose(job);
    struct cell *link = parent->child_count ? parent->children[parent->child_count - 1] : NULL;
    if (!link || ((struct cell *)follow(job->shift, link))->child_count > 0)
        return NULL;
    parent->child_count--;
    return link;
}

static void retag_as_cell(launch *job)
{
    struct cell *leaf = take_leaf(job);
    if (leaf)
        *choose_value(job) = (struct value){CELL, .as.cell = leaf};
}

static void append_child(launch *job)
{
    struct cell *leaf = take_leaf(job);
    struct cell *parent = choose(job);
    if (leaf && parent->child_count < MOST_CHILDREN)
        parent->children[parent->child_count++] = leaf;
}

static void swap_children(launch *job)
{
    struct cell *cell = choose(job);
    if (cell->child_count > 1) {
        struct cell *first = cell->children[0];
        cell->children[0] = cell->children[cell->child_count - 1];
        cell->children[cell->child_count - 1] = first;
    }
}

static void unlink_by_count(launch *job)
{
    take_leaf(job);
}

static void unlink_subtree(launch *job)
{
    struct cell *cell = choose(job);
    if (cell != job->root && cell->child_count > 0 && dice_one_in(&job->rolls, 4)) {
        cell->children[0] = cell->children[--cell->child_count];
        cell->children[cell->child_count] = NULL;
    }
}

void kernel_run(struct cell *root, uintptr_t shift, dice rolls, size_t places)
{
    static void (*const changes[])(launch *) = {compute,         advance_cursor, sort_rows,
                                                shorten_rows,    swap_values,    retag_as_number,
                                                retag_as_cell,   append_child,   swap_children,
                                                unlink_by_count, unlink_subtree};
    launch job = {root, shift, rolls};
    for (size_t kinds = 1 + dice_below(&job.rolls, 4); kinds > 0; kinds--) {
        const size_t kind = dice_below(&job.rolls, sizeof changes / sizeof *changes);
        for (size_t i = 0; i < places; i++)
            changes[kind](&job);
    }
}
