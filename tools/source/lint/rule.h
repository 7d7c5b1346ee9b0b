/* What a rule of ferry lint is given. Each rule is one file in rules/. */
#ifndef TOOLS_LINT_RULE_H
#define TOOLS_LINT_RULE_H

#include "source/lint/table.h"
#include "source/parser.h"

/* A definition. See functions.h. */
typedef struct function {
    struct function *next;
    CXCursor definition;
    bool is_instance; /* of a template, so that a walk of the file does not meet it */
    bool is_broken;   /* it has a parse error, so clang may have dropped a part */
    bool is_named;    /* by any code of the file */
    size_t size;      /* in cursors */
    unsigned traits;
    struct callee *callees;
    struct function **reach;
} function;

/* One file, parsed with its bodies. For CUDA that is the host pass. */
typedef struct subject {
    const source *from;
    unit *parsed;
    json_t *findings; /* an array, which rules append to */
    function *functions;
    unsigned device_traits; /* of all the device code that it uses */
    arena memory;
    table evidence, classes, outlines, origins; /* each is kept by the module of that job */
} subject;

struct event;

typedef struct rule {
    const char *kind;
    const char *summary; /* one sentence, for --help and SARIF */

    /* Any may be NULL. The first is called for every cursor outside system headers, parents first,
     * the second for each event of the analysis in flow/, and the third once for the file. */
    void (*see_cursor)(subject *file, CXCursor cursor, CXCursor parent);
    void (*see_event)(subject *file, const struct event *seen);
    void (*see_file)(subject *file);
} rule;

/* Appends an error at the cursor, and returns it so that notes can follow. */
__attribute__((format(printf, 4, 5))) json_t *lint_error(subject *file, const rule *broken,
                                                         CXCursor at, const char *format, ...);

/* Makes it a warning, and gives the reason for doubt if there is one. */
void lint_soften(json_t *finding, const char *doubt);

/* A note at the cursor, or with the null cursor the cure. */
__attribute__((format(printf, 3, 4))) void lint_note(json_t *finding, CXCursor at,
                                                     const char *format, ...);

extern const rule undescribed_pointer_rule, not_a_pointer_variable_rule, pointer_truncated_rule,
    sizeof_pointer_rule, layout_mismatch_rule, used_while_in_flight_rule,
    freed_while_in_flight_rule, host_pointer_on_device_rule, device_pointer_on_host_rule,
    copy_direction_rule, copy_out_of_bounds_rule, count_as_bytes_rule, size_overflow_rule,
    pitch_ignored_rule, wrong_free_rule, invalid_free_rule, double_free_rule, use_after_free_rule,
    leak_rule, invalid_symbol_rule, host_pointer_flags_rule, handle_in_struct_rule,
    svm_not_mapped_rule;

#endif
