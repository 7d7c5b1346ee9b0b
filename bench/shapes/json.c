/* A document as the cJSON library parses it. */
#include "bench.h"
#include "json_input.h"
#include "json_type.h"
#include "shape.h"

static ferry_mirror *send(ferry_device *device, void *root, const ferry_send_options *how)
{
    return ferry_send_with(device, root, json, 1, how);
}

/* A node has about one string. */
static void *build(size_t objects)
{
    cJSON_InitHooks(&(cJSON_Hooks){new_object, free});
    return load_json(options.json_path, objects / 2);
}

/* Adds `first` and its siblings, and returns its address on the device. */
static cJSON *flatten(image *to, const cJSON *first)
{
    cJSON *head = NULL, *last = NULL;
    for (const cJSON *item = first; item; item = item->next) {
        cJSON *staged = image_add(to, item, sizeof *item);
        staged->string = image_add_string(to, item->string);
        staged->valuestring = image_add_string(to, item->valuestring);
        if (item->child)
            staged->child = flatten(to, item->child);
        if (last) {
            last->next = image_remote(to, staged);
            staged->prev = image_remote(to, last);
        } else {
            head = staged;
        }
        last = staged;
    }
    if (head && head->prev)
        head->prev = image_remote(to, last);
    return image_remote(to, head);
}

static void *send_flattened(workload *work)
{
    flatten(&work->image, work->root);
    return image_upload(&work->image);
}

/* Takes back numbers and strings, and trusts that no link changed. */
static void unflatten(const image *from, cJSON *item, const cJSON *remote)
{
    for (; item; item = item->next) {
        const cJSON *staged = image_staged(from, remote);
        item->valueint = staged->valueint;
        item->valuedouble = staged->valuedouble;
        if (item->valuestring) {
            const char *text = image_staged(from, staged->valuestring);
            memcpy(item->valuestring, text, strlen(text) + 1);
        }
        if (item->child)
            unflatten(from, item->child, staged->child);
        remote = staged->next;
    }
}

static void pull_recursively(workload *work)
{
    image_download(&work->image);
    unflatten(&work->image, work->root, (const cJSON *)work->image.remote);
}

const shape json_document = {
    .root_part = PART_JSON,
    .build = build,
    .send = send,
    .sends = {{"flatten", NULL, send_flattened, 0}},
    .pulls = {{"recursive", send_flattened, pull_recursively, CHANGE_VALUES}},
};
