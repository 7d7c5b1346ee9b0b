/* A chained hash table with string keys, and as many buckets as entries. */
#include "shape.h"

FERRY_TYPE(entry, struct entry, entry)
{
    FERRY_STRING(entry->key);
    FERRY_ONE(entry->next, entry);
}

FERRY_TYPE(hash_table, struct hash_table, table)
{
    FERRY_ARRAY(table->buckets, table->count);
    for (size_t i = 0; i < table->count; i++)
        FERRY_ONE(table->buckets[i], entry);
}

static ferry_mirror *send(ferry_device *device, void *root, const ferry_send_options *how)
{
    return ferry_send_with(device, root, hash_table, 1, how);
}

static uint64_t hash(const char *key)
{
    uint64_t value = 0xcbf29ce484222325U; /* FNV-1a */
    for (; *key; key++)
        value = (value ^ (unsigned char)*key) * 0x100000001b3U;
    return value;
}

static void *build(size_t objects)
{
    const size_t count = objects / 2;
    static const char *const prefixes[] = {"id:", "account/name:", "https://example.org/page/"};
    struct hash_table *table = new_object(sizeof *table);
    const size_t size = count * sizeof *table->buckets;
    *table = (struct hash_table){count, memset(new_object(size), 0, size)};
    for (size_t i = 0; i < count; i++) {
        char *key = new_string(prefixes[random_below(3)], i);
        struct entry **bucket = &table->buckets[hash(key) % count];
        struct entry *entry = new_object(sizeof *entry);
        *entry = (struct entry){key, *bucket, i};
        *bucket = entry;
    }
    return table;
}

static void *send_flattened(workload *work)
{
    image to = work->image;
    struct hash_table *table = image_add(&to, work->root, sizeof *table);
    struct entry **buckets = image_add(&to, table->buckets, table->count * sizeof *buckets);
    table->buckets = image_remote(&to, buckets);
    for (size_t i = 0, count = table->count; i < count; i++) {
        for (struct entry **link = &buckets[i]; *link;) {
            struct entry *staged = image_add(&to, *link, sizeof *staged);
            staged->key = image_add_string(&to, staged->key);
            *link = image_remote(&to, staged);
            link = &staged->next;
        }
    }
    return image_upload(&to);
}

const shape chained_hash_table = {
    .root_part = PART_HASH_TABLE,
    .build = build,
    .send = send,
    .sends = {{"flatten", NULL, send_flattened, 0}},
};
