#include "source/layout/show.h"

#include "common/command.h"

static json_t *slot_as_json(const slot *each)
{
    return must(json_pack("{sososIsIsIsI}", "name", json_text(each->path), "type",
                          json_text(each->type->spelling), "offset", (json_int_t)(each->start / 8),
                          "size", (json_int_t)((each->start % 8 + each->width + 7) / 8),
                          "bit_offset", (json_int_t)each->start, "bit_width",
                          (json_int_t)each->width));
}

static json_t *column_as_json(const column *each)
{
    const record *whole = each->is.record;
    json_t *members = json_array();
    const slot_list list = slots_of(each->is.model, whole, 0, "", OPEN_STRUCTS);
    for (size_t i = 0; i < list.count; i++)
        json_array_append_new(members, slot_as_json(&list.slots[i]));
    slots_free(list);
    const bool is_cuda_device = each->view->from.language == LANGUAGE_CUDA_DEVICE;
    const char *target = is_cuda_device ? "nvptx64-nvidia-cuda" : each->is.model->triple;
    const char *moved = each->from_first.moved[1].path;
    return must(json_pack("{sososIsIsoso}", "file", json_text(each->view->from.path), "target",
                          json_text(target), "size", (json_int_t)whole->size, "alignment",
                          (json_int_t)whole->alignment, "first_moved",
                          moved ? json_text(moved) : json_null(), "members", members));
}

json_t *columns_as_json(const column *columns, size_t count, bool same)
{
    json_t *layouts = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(layouts, column_as_json(&columns[i]));
    return must(json_pack("{sosbso}", "name", json_text(columns[0].is.record->spelling), "same",
                          same, "layouts", layouts));
}
