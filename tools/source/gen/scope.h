/* Hands out names that differ. One that is taken or reserved gets underscores after it. */
#ifndef TOOLS_GEN_SCOPE_H
#define TOOLS_GEN_SCOPE_H

#include <jansson.h>
#include <stdbool.h>

typedef struct scope {
    json_t *names; /* true if taken, false if set aside */
    bool (*is_reserved)(const char *name);
} scope;

/* `is_reserved` may be NULL. */
scope scope_new(bool (*is_reserved)(const char *name));
void scope_free(scope *names);

/* Keeps one of the user's names from being invented. NULL is ignored. */
void scope_set_aside(scope *names, const char *name);

/* For one of the user's names, and for one of ours. */
const char *scope_claim(scope *names, const char *name);
const char *scope_invent(scope *names, const char *name);

/* Keywords, types and macros of OpenCL C. No member or tag can have their names. */
bool is_opencl_word(const char *name);

/* Those, and what else a typedef or an enumerator would clash with. */
bool is_opencl_global(const char *name);

#endif
