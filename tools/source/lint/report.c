#include "source/lint/report.h"

#include "common/command.h"
#include "source/lint/paths.h"
#include "source/parse_errors.h"

#include <stdlib.h>
#include <string.h>

/* Two files may reach one header by different paths. */
static void tidy_remark(json_t *remark)
{
    if (!json_text_of(remark, "file"))
        return;
    char *path = tidy_path(json_text_of(remark, "file"));
    json_object_set_new(remark, "file", json_text(path));
    free(path);
}

static void tidy_paths(json_t *finding)
{
    tidy_remark(finding);
    const json_t *notes = json_object_get(finding, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        tidy_remark(json_array_get(notes, i));
}

static bool is_wanted(const json_t *finding, report_filter wanted)
{
    const char *path = json_text_of(finding, "file"), *kind = json_text_of(finding, "kind");
    if (strcmp(kind, PARSE_ERROR) == 0)
        return true;
    bool is_of_kind = !wanted.kinds;
    for (char *const *each = wanted.kinds; each && *each; each++)
        is_of_kind |= strcmp(*each, kind) == 0;
    return is_of_kind && !(path && is_excluded(path, wanted.excluded));
}

static int compare_findings(const json_t *a, const json_t *b)
{
    static const char *const keys[] = {"file", "line", "column", "kind", "message"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        const json_t *left = json_object_get(a, keys[i]);
        const json_t *right = json_object_get(b, keys[i]);
        const json_int_t order = json_is_string(left) && json_is_string(right)
                                     ? strcmp(json_string_value(left), json_string_value(right))
                                 : left && right
                                     ? json_integer_value(left) - json_integer_value(right)
                                     : !!left - !!right;
        if (order)
            return order < 0 ? -1 : 1;
    }
    return 0;
}

/* Notes decide between repeats, so that the one that is kept does not depend on which file ends
 * first. */
static int compare_wholly(const void *left, const void *right)
{
    const json_t *a = *(json_t *const *)left;
    const json_t *b = *(json_t *const *)right;
    int order = compare_findings(a, b);
    if (order)
        return order;
    char *first = must(json_dumps(a, 0));
    char *second = must(json_dumps(b, 0));
    order = strcmp(first, second);
    free(first);
    free(second);
    return order;
}

json_t *findings_in_order(json_t *findings, report_filter wanted)
{
    const size_t count = json_array_size(findings);
    json_t **sorted = (json_t **)must(calloc(count + 1, sizeof(json_t *)));
    for (size_t i = 0; i < count; i++) {
        sorted[i] = json_array_get(findings, i);
        tidy_paths(sorted[i]);
    }
    qsort((void *)sorted, count, sizeof(json_t *), compare_wholly);
    json_t *distinct = must(json_array());
    for (size_t i = 0; i < count; i++)
        if ((i == 0 || compare_findings(sorted[i - 1], sorted[i]) != 0) &&
            is_wanted(sorted[i], wanted))
            json_array_append(distinct, sorted[i]);
    free((void *)sorted);
    json_decref(findings);
    return distinct;
}
