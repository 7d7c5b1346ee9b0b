/* What the files that build a model share: its memory, and its records by their declarations. */
#ifndef TOOLS_MODEL_STORE_H
#define TOOLS_MODEL_STORE_H

#include "source/damage.h"
#include "source/model.h"

enum { STORE_BUCKETS = 4096 };

/* A record or an enum. */
typedef struct declared {
    CXCursor cursor;
    struct declared *next;
    record record;
    enumeration enumeration;
    uint64_t nested_members; /* one more than a record has at all depths; 0 until it is known */
    bool is_listed;          /* in model.enums */
} declared;

typedef struct model_store {
    void **blocks;
    size_t block_count;
    declared *buckets[STORE_BUCKETS];
    json_t *by_spelling, *by_name; /* the indices of complete records */
    damage damage;
} model_store;

/* The model frees it. NULL is allowed. */
void *model_keep(model *owner, void *allocated);
const char *model_keep_string(model *owner, CXString string);
location model_locate(model *owner, CXCursor cursor);

/* Finds or adds it. A new record is listed in the model, to be filled in later. */
declared *model_declare(model *owner, CXCursor cursor);

/* NULL if the table, by_spelling or by_name, lacks it. */
const record *model_listed(const model *owner, const json_t *table, const char *key);

const type *model_type(model *owner, CXType written);

/* NULL for a struct, union or enum without one. */
const char *model_tag(model *owner, CXCursor cursor);

/* The comment on a member's line, or NULL. */
const char *model_comment_after(model *owner, CXCursor field);

bool model_is_in_main_file(CXCursor cursor);

void model_fill_record(model *owner, record *empty);

#endif
