/* A log's closing summary as text. It is given in the form that --json writes. */
#ifndef CHECK_SUMMARY_H
#define CHECK_SUMMARY_H

#include <jansson.h>
#include <stdio.h>

void summary_print(FILE *to, const json_t *summary);

/* Just its last lines. They point to the log at `path`, unless that is NULL. */
void summary_print_totals(FILE *to, const json_t *summary, const char *path);

static inline json_int_t number_of(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

#endif
