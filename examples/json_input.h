/* Documents for cJSON to parse: a file, or a made-up list of orders. */
#ifndef JSON_INPUT_H
#define JSON_INPUT_H

#include "kernel.h"

#include <cJSON.h>
#include <errno.h>

enum { SAMPLE_NODES = 1000000, NODES_PER_ORDER = 16, ORDER_TEXT_LIMIT = 320 };

static inline char *sample_text(size_t nodes)
{
    static const char *const cities[] = {"Lagos", "Oslo", "Quito", "Thiruvananthapuram", "Perth"};
    const size_t orders = nodes / NODES_PER_ORDER;
    char *text = (char *)require_memory(malloc(orders * ORDER_TEXT_LIMIT + sizeof "[]"));
    char *end = text;
    *end++ = '[';
    for (size_t i = 0; i < orders; i++)
        end +=
            snprintf(end, ORDER_TEXT_LIMIT,
                     "%s{\"city\":\"%s\",\"total\":%zu,\"tags\":[\"gift\",\"fragile\"],"
                     "\"paid\":%s,\"note\":null,\"lines\":[{\"item\":\"part-%zu\",\"price\":%zu},"
                     "{\"item\":\"kit-%zu\",\"price\":12}]}",
                     i ? "," : "", cities[i % 5], i % 977 + 30, i % 3 ? "true" : "false", i,
                     i % 977 + 18, i % 31);
    memcpy(end, "]", sizeof "]");
    return text;
}

static inline char *file_text(const char *path)
{
    FILE *file = fopen(path, "rb");
    char *text = NULL;
    size_t size = 0;
    for (size_t room = 4096; file && !feof(file) && !ferror(file); room *= 2) {
        text = (char *)require_memory(realloc(text, room));
        size += fread(text + size, 1, room - size - 1, file);
        text[size] = '\0';
    }
    if (!text || ferror(file)) {
        fprintf(stderr, "error: cannot read %s: %s\n", path, strerror(errno));
        exit(EXIT_FAILURE);
    }
    fclose(file);
    return text;
}

/* The file at `path`, or if that is NULL a sample of about `nodes` nodes. */
static inline cJSON *load_json(const char *path, size_t nodes)
{
    char *text = path ? file_text(path) : sample_text(nodes);
    const char *end = text;
    cJSON *document = cJSON_ParseWithOpts(text, &end, true);
    if (!document) {
        fprintf(stderr, "error: cannot parse %s as JSON, at byte %td\n", path ? path : "the sample",
                end - text);
        exit(EXIT_FAILURE);
    }
    free(text);
    return document;
}

#endif
