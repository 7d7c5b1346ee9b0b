#include "source/model_store.h"

#include "common/command.h"

#include <stdlib.h>
#include <string.h>

void *model_keep(model *owner, void *allocated)
{
    model_store *store = owner->store;
    store->blocks = grow_array(store->blocks, store->block_count, sizeof *store->blocks);
    return store->blocks[store->block_count++] = allocated;
}

const char *model_keep_string(model *owner, CXString string)
{
    return model_keep(owner, take_string(string));
}

location model_locate(model *owner, CXCursor cursor)
{
    const location where = locate(clang_getCursorLocation(cursor));
    model_keep(owner, (void *)where.file);
    return where;
}

static declared **slot_of(const model *owner, CXCursor canonical)
{
    declared **slot = &owner->store->buckets[clang_hashCursor(canonical) % STORE_BUCKETS];
    while (*slot && !clang_equalCursors((*slot)->cursor, canonical))
        slot = &(*slot)->next;
    return slot;
}

declared *model_declare(model *owner, CXCursor cursor)
{
    cursor = clang_getCanonicalCursor(cursor);
    declared **slot = slot_of(owner, cursor);
    if (*slot)
        return *slot;
    declared *added = *slot = model_keep(owner, must(calloc(1, sizeof *added)));
    added->cursor = cursor;
    if (cursor.kind != CXCursor_EnumDecl) {
        added->record.index = owner->count;
        owner->records = grow_array(owner->records, owner->count, sizeof(record *));
        owner->records[owner->count++] = &added->record;
    }
    return added;
}

const record *model_record_of(const model *records, CXType of)
{
    of = clang_getCanonicalType(of);
    if (of.kind != CXType_Record)
        return NULL;
    declared *found = *slot_of(records, clang_getCanonicalCursor(clang_getTypeDeclaration(of)));
    return found ? &found->record : NULL;
}

const record *model_listed(const model *owner, const json_t *table, const char *key)
{
    const json_t *index = json_object_get(table, key);
    return index ? owner->records[json_integer_value(index)] : NULL;
}

const record *model_find(const model *records, const char *name)
{
    const record *spelt = model_listed(records, records->store->by_spelling, name);
    return spelt ? spelt : model_listed(records, records->store->by_name, name);
}

static bool has_name(const record *r, const char *name)
{
    bool has = strcmp(r->spelling, name) == 0 || (r->tag && strcmp(r->tag, name) == 0);
    for (size_t i = 0; i < r->typedef_count; i++)
        has |= strcmp(r->typedef_names[i], name) == 0;
    return has;
}

const record *model_find_refused(const model *records, const char *name)
{
    for (size_t i = 0; i < records->count; i++)
        if (records->records[i]->refusal && has_name(records->records[i], name))
            return records->records[i];
    return NULL;
}

void model_free(model *records)
{
    if (!records)
        return;
    for (size_t i = 0; i < records->count; i++)
        free((void *)records->records[i]->typedef_names);
    for (size_t i = 0; i < records->store->block_count; i++)
        free(records->store->blocks[i]);
    free(records->store->blocks);
    json_decref(records->store->by_spelling);
    json_decref(records->store->by_name);
    damage_free(&records->store->damage);
    free(records->store);
    free(records->records);
    free((void *)records->enums);
    free(records);
}
