#include "twin/world.h"

#include "support/test.h"
#include "twin/kernels.h"

#include <stdlib.h>

enum { JUNK = 0x6b, LONG_ROW = 1500, MAPPED_ROW = 40000, GAPLESS_SIZE = 16 << 20 };

FERRY_DECLARE(cell, struct cell);

FERRY_TYPE(value, struct value, v)
{
    if (v->tag == TEXT)
        FERRY_STRING(v->as.text);
    else if (v->tag == CELL)
        FERRY_ONE(v->as.cell, cell);
}

FERRY_TYPE(row, struct row, r)
{
    FERRY_ARRAY(r->items, r->count);
}

FERRY_TYPE(cell, struct cell, c)
{
    for (int i = 0; i < c->child_count; i++)
        FERRY_ONE(c->children[i], cell);
    FERRY_INCLUDE(c->values, value, VALUES);
    FERRY_MANY(c->rows, row, c->row_count);
    FERRY_INSIDE(c->cursor);
}

ferry_mirror *world_send(const world *self, ferry_device *device, ferry_send_options options)
{
    return ferry_send_with(device, host_of(self->root), cell, 1, &options);
}

/* ---- From the twin to the host --------------------------------------------------------------- */

/* Makes a copy of a twin's block what the host should have. Slots that no line names, and rows past
 * the count, are the host's own. */
static void translate_cell(struct cell *cell, const struct cell *twin)
{
    const struct cell *host = host_of(twin);
    for (int i = 0; i < MOST_CHILDREN; i++)
        cell->children[i] = i < cell->child_count ? host_of(cell->children[i]) : host->children[i];
    for (struct value *value = cell->values; value < cell->values + VALUES; value++)
        if (value->tag != NUMBER)
            value->as.text = host_of(value->as.text);
    cell->rows = host_of(cell->rows);
    cell->cursor = (char *)host_of(twin) + (twin->cursor - (const char *)twin);
}

static struct row translated_row(struct row row)
{
    row.items = host_of(row.items);
    return row;
}

static void copy_to_host(const struct cell *twin)
{
    struct cell cell = *twin;
    translate_cell(&cell, twin);
    *(struct cell *)host_of(twin) = cell;
    for (int i = 0; i < twin->row_count; i++)
        ((struct row *)cell.rows)[i] = translated_row(twin->rows[i]);
}

/* ---- Making ---------------------------------------------------------------------------------- */

/* Zeroed. A gapless heap is laid out as by an allocator with no headers, and is never reused. */
static char *allocate(world *self, size_t size)
{
    const size_t room = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
    if (!self->gapless_heap)
        return MADE(calloc(1, size));
    self->used += room;
    assert_true(self->used <= GAPLESS_SIZE);
    return self->gapless_heap + self->used - room;
}

static void *add_block(world *self, block_kind kind, size_t size)
{
    pair *both = calloc(1, sizeof *both + size);
    assert_non_null(both);
    *both = (pair){self->live, allocate(self, size), size, kind, true};
    self->live = both;
    return both->twin;
}

static struct row make_row(world *self)
{
    dice *rolls = &self->rolls;
    const size_t count = dice_one_in(rolls, 1000) ? MAPPED_ROW
                         : dice_one_in(rolls, 40) ? LONG_ROW
                                                  : dice_below(rolls, 6);
    return (struct row){(int)dice_below(rolls, 1000), (int)count,
                        add_block(self, OF_PLAIN, (count + 1) * sizeof(int))};
}

static struct cell *make_cell(world *self)
{
    dice *rolls = &self->rolls;
    struct cell *cell = add_block(self, OF_CELL, sizeof *cell);
    cell->cursor = cell->log + dice_below(rolls, LOG_SIZE + 1);
    for (struct value *value = cell->values; value < cell->values + VALUES; value++) {
        *value = (struct value){(int)dice_below(rolls, 2), (int)dice_below(rolls, 3),
                                .as.number = kernel_number(rolls)};
        if (value->tag == TEXT) {
            value->as.text = add_block(self, OF_PLAIN, sizeof "text");
            memcpy(value->as.text, "text", sizeof "text");
            memcpy(host_of(value->as.text), "text", sizeof "text");
        }
    }
    cell->row_count = (int)dice_below(rolls, 4);
    if (cell->row_count > 0)
        cell->rows = add_block(self, OF_ROWS, (size_t)cell->row_count * sizeof(struct row));
    for (int i = 0; i < cell->row_count; i++)
        cell->rows[i] = make_row(self);
    copy_to_host(cell);
    return cell;
}

static void add_cell(world *self)
{
    struct cell *parent = self->root;
    while (parent->child_count == MOST_CHILDREN ||
           (parent->child_count > 1 && !dice_one_in(&self->rolls, 4)))
        parent = parent->children[dice_below(&self->rolls, (size_t)parent->child_count)];
    parent->children[parent->child_count++] = make_cell(self);
    copy_to_host(parent);
}

void world_create(world *self, uint64_t seed, size_t cells)
{
    *self = (world){.rolls = {seed}};
    if (seed % 5 < 2)
        self->gapless_heap = MADE(host_map(GAPLESS_SIZE));
    self->root = make_cell(self);
    while (--cells > 0)
        add_cell(self);
}

void world_set_note(struct cell *twin, int note)
{
    twin->note = ((struct cell *)host_of(twin))->note = note;
}

void world_grow_and_reallocate(world *self)
{
    for (size_t left = 1 + dice_below(&self->rolls, 4); left > 0; left--) {
        add_cell(self);
        struct cell *cell = kernel_choose_cell(self->root, 0, &self->rolls);
        if (cell->row_count == 0)
            continue;
        pair *items = pair_of(cell->rows->items);
        cell->rows->count /= 2;
        items->size = ((size_t)cell->rows->count + 1) * sizeof(int);
        items->host = self->gapless_heap
                          ? memcpy(allocate(self, items->size), items->host, items->size)
                          : realloc(items->host, items->size);
        assert_non_null(items->host);
        copy_to_host(cell);
    }
}

/* ---- Checking -------------------------------------------------------------------------------- */

static void reach(const struct cell *cell) /* NOLINT(misc-no-recursion) */
{
    pair_of(cell)->is_reached = true;
    for (int i = 0; i < cell->child_count; i++)
        reach(cell->children[i]);
    for (const struct value *value = cell->values; value < cell->values + VALUES; value++) {
        if (value->tag == CELL)
            reach(value->as.cell);
        else if (value->tag == TEXT)
            pair_of(value->as.text)->is_reached = true;
    }
    if (!cell->rows)
        return;
    pair_of(cell->rows)->is_reached = true;
    for (int i = 0; i < cell->row_count; i++)
        pair_of(cell->rows[i].items)->is_reached = true;
}

static void check_cell(const pair *both)
{
    const struct cell *twin = (const struct cell *)both->twin;
    const struct cell *host = (const struct cell *)both->host;
    struct cell wanted = *twin;
    translate_cell(&wanted, twin);
    /* No line runs on an unlinked cell, and nothing else tells a short link from a number. */
    const bool has_sure_links =
        both->is_reached || (sizeof(void *) == 8 && !target_links_are_offsets());
    assert_memory_equal(host, &wanted,
                        has_sure_links ? sizeof wanted : offsetof(struct cell, children));
    for (int i = 0; has_sure_links && i < twin->row_count; i++) {
        const struct row row = translated_row(twin->rows[i]);
        assert_memory_equal(&host->rows[i], &row, sizeof row);
    }
}

void world_check(world *self)
{
    for (pair *both = self->live; both; both = both->next)
        both->is_reached = false;
    reach(self->root);
    for (const pair *both = self->live; both; both = both->next) {
        if (both->kind == OF_CELL)
            check_cell(both);
        else if (both->kind == OF_PLAIN)
            assert_true(memcmp(both->host, both->twin, both->size) == 0);
    }
}

uint64_t world_digest(const world *self)
{
    uint64_t digest = 0;
    for (const pair *both = self->live; both; both = both->next)
        for (size_t at = 0; at < both->size; at++)
            digest = digest * 1000003 + (unsigned char)both->host[at];
    return digest;
}

/* ---- Freeing --------------------------------------------------------------------------------- */

void world_free_unlinked(world *self)
{
    for (pair **link = &self->live; *link;) {
        pair *both = *link;
        if (both->is_reached) {
            link = &both->next;
            continue;
        }
        *link = both->next;
        if (dice_one_in(&self->rolls, 2) && !self->gapless_heap) {
            free(both->host);
            free(both);
        } else {
            memset(both->host, JUNK, both->size);
            host_poison(both->host, both->size);
            both->next = self->retired;
            self->retired = both;
        }
    }
}

static void free_pairs(const world *self, pair *both)
{
    for (pair *next = NULL; both; both = next) {
        next = both->next;
        if (!self->gapless_heap)
            free(both->host);
        free(both);
    }
}

void world_destroy(world *self)
{
    size_t overwritten = 0;
    for (const pair *both = self->retired; both; both = both->next) {
        host_unpoison(both->host, both->size);
        for (size_t at = 0; at < both->size; at++)
            overwritten += both->host[at] != JUNK;
    }
    free_pairs(self, self->live);
    free_pairs(self, self->retired);
    assert_true(!self->gapless_heap || host_unmap(self->gapless_heap, GAPLESS_SIZE));
    *self = (world){0};
    assert_int_equal(overwritten, 0);
}
