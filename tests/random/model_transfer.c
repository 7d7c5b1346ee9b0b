/* What transfers and edits do to each side. */
#include "random/model.h"

static size_t choose_within(range bytes, dice *rolls)
{
    return bytes.begin + dice_below(rolls, bytes.end - bytes.begin);
}

uintptr_t model_choose_target(const model *self, dice *rolls)
{
    const range bytes = self->runs[dice_below(rolls, self->run_count)].bytes;
    size_t target = dice_one_in(rolls, 2) ? bytes.begin : choose_within(bytes, rolls);
    if (self->places[bytes.end].is_end && dice_one_in(rolls, 3))
        target = bytes.end;
    return (uintptr_t)(self->graph->arena + target);
}

range model_choose_range(const model *self, dice *rolls)
{
    range bytes = self->runs[dice_below(rolls, self->run_count)].bytes;
    if (dice_one_in(rolls, 4))
        return bytes;
    bytes.begin = choose_within(bytes, rolls);
    bytes.end = choose_within(bytes, rolls) + 1;
    while (self->roles[bytes.begin] == SLOT_TAIL)
        bytes.begin--;
    while (self->roles[bytes.end] == SLOT_TAIL)
        bytes.end++;
    return bytes;
}

static void copy(const model *self, unsigned char *to, const unsigned char *from, range bytes)
{
    for (size_t at = bytes.begin; at < bytes.end; at += role_width(self->roles[at])) {
        if (self->roles[at] == VALUE)
            to[at] = from[at];
        else if (self->roles[at] == LINK || self->roles[at] == KEEP)
            store_word(to + at, load_word(from + at));
    }
}

void model_push(model *self, range bytes)
{
    copy(self, self->device, self->host, bytes);
}

void model_pull(model *self, range bytes)
{
    for (size_t at = bytes.begin; at < bytes.end; at++)
        if (self->roles[at] == OUT && load_word(self->device + at) != 0)
            self->roles[at] = LINK;
    copy(self, self->host, self->device, bytes);
}

void model_edit_values(const model *self, dice *rolls, unsigned char *side)
{
    const size_t stride = dice_one_in(rolls, 2) ? 16 : 1000;
    for (size_t at = 0; at < self->graph->size; at += 1 + dice_below(rolls, stride))
        if ((self->roles[at] == VALUE && !self->places[at].is_read) || self->roles[at] == KEEP ||
            self->roles[at] == UNSENT)
            side[at] = (unsigned char)dice_roll(rolls);
}

/* Or NULL, if none turns up. */
static uintptr_t choose_object(const model *self, dice *rolls, shape_id of)
{
    for (int tries = 0; tries < 16; tries++) {
        const object found = self->objects[dice_below(rolls, self->object_count)];
        if (found.shape == of)
            return (uintptr_t)(self->graph->arena + found.offset);
    }
    return 0;
}

void model_edit_links(const model *self, dice *rolls, unsigned char *side, range bytes)
{
    const size_t one_in = dice_one_in(rolls, 2) ? 2 : 50;
    for (size_t at = bytes.begin; at < bytes.end; at++) {
        const place *slot = &self->places[at];
        const bool is_cursor = slot->is_inside || (self->roles[at] == OUT && side != self->host);
        if ((!is_cursor && !slot->spare_for) || !dice_one_in(rolls, one_in))
            continue;
        const uintptr_t target = is_cursor
                                     ? model_choose_target(self, rolls)
                                     : choose_object(self, rolls, (shape_id)(slot->spare_for - 1));
        store_word(side + at, dice_one_in(rolls, 8) ? 0 : target);
    }
}
