/* A program as a parser leaves it: structs of five types, strings and short arrays of pointers, all
 * mixed in one heap. */
#include "kernel.h"
#include "shape.h"

enum { MOST_VARIABLES = 4, MOST_STATEMENTS = 8, MOST_OPERANDS = 3, MOST_DEPTH = 3 };

FERRY_TYPE(expression, struct expression, expression)
{
    FERRY_STRING(expression->symbol);
    FERRY_ARRAY(expression->operands, expression->count);
    for (size_t i = 0; i < expression->count; i++)
        FERRY_ONE(expression->operands[i], expression);
}

FERRY_TYPE(statement, struct statement, statement)
{
    FERRY_ONE(statement->value, expression);
    FERRY_STRING(statement->comment);
    FERRY_ONE(statement->next, statement);
}

FERRY_TYPE(variable, struct variable, variable)
{
    FERRY_STRING(variable->name);
}

FERRY_TYPE(function, struct function, function)
{
    FERRY_STRING(function->name);
    FERRY_ARRAY(function->variables, function->count);
    for (size_t i = 0; i < function->count; i++)
        FERRY_ONE(function->variables[i], variable);
    FERRY_ONE(function->body, statement);
}

FERRY_TYPE(program, struct program, program)
{
    FERRY_ARRAY(program->functions, program->count);
    for (size_t i = 0; i < program->count; i++)
        FERRY_ONE(program->functions[i], function);
}

static ferry_mirror *send(ferry_device *device, void *root, const ferry_send_options *how)
{
    return ferry_send_with(device, root, program, 1, how);
}

/* ---- Building -------------------------------------------------------------------------------- */

static struct expression *new_expression(size_t depth)
{
    struct expression *made = new_object(sizeof *made);
    *made = (struct expression){0};
    if (random_below(MOST_DEPTH + 1) <= depth) {
        made->symbol = new_string("x", random_below(1 << 12));
        return made;
    }
    made->count = 1 + (uint32_t)random_below(MOST_OPERANDS);
    made->operands = new_object(made->count * sizeof *made->operands);
    for (size_t i = 0; i < made->count; i++)
        made->operands[i] = new_expression(depth + 1);
    return made;
}

static struct function *new_function(size_t number)
{
    struct function *made = new_object(sizeof *made);
    *made = (struct function){.name = new_string("handle_request_", number),
                              .count = 1 + (uint32_t)random_below(MOST_VARIABLES)};
    made->variables = new_object(made->count * sizeof *made->variables);
    for (size_t i = 0; i < made->count; i++) {
        struct variable *variable = made->variables[i] = new_object(sizeof *variable);
        *variable = (struct variable){.name = new_string("local_", i)};
    }
    struct statement **link = &made->body;
    for (uint32_t line = 1 + (uint32_t)random_below(MOST_STATEMENTS); line; line--) {
        struct statement *statement = *link = new_object(sizeof *statement);
        *statement = (struct statement){.line = line, .value = new_expression(0)};
        if (random_below(4) == 0)
            statement->comment = new_string("why this is safe, as of revision ", number);
        link = &statement->next;
    }
    return made;
}

static void *build(size_t objects)
{
    struct program *program = new_object(sizeof *program);
    *program = (struct program){.functions = require_memory(calloc(objects, sizeof(void *)))};
    do {
        program->functions[program->count] = new_function(program->count);
        program->count++;
    } while (objects_built() < objects);
    count_object(program->count * sizeof *program->functions);
    return program;
}

/* ---- By hand --------------------------------------------------------------------------------- */

/* Each counter on the host and in the image, which a flatten notes if there will be a pull. */
static struct counter_origin {
    uint32_t *host;
    const uint32_t *staged;
} * origins, *next_origin;

/* Each of the structs begins with its counter. */
static inline void *add_counted(image *to, void *object, size_t size)
{
    void *staged = image_add(to, object, size);
    if (next_origin)
        *next_origin++ = (struct counter_origin){object, staged};
    return staged;
}

static struct expression *flatten_expression(image *to, struct expression *expression)
{
    struct expression *staged = add_counted(to, expression, sizeof *staged);
    staged->symbol = image_add_string(to, expression->symbol);
    if (expression->count) {
        struct expression **operands = image_take(to, expression->count * sizeof *operands);
        staged->operands = image_remote(to, operands);
        for (size_t i = 0; i < expression->count; i++)
            operands[i] = flatten_expression(to, expression->operands[i]);
    }
    return image_remote(to, staged);
}

static struct function *flatten_function(image *to, struct function *function)
{
    struct function *staged = add_counted(to, function, sizeof *staged);
    staged->name = image_add_string(to, function->name);
    struct variable **variables = image_take(to, function->count * sizeof *variables);
    staged->variables = image_remote(to, variables);
    for (size_t i = 0; i < function->count; i++) {
        struct variable *variable = add_counted(to, function->variables[i], sizeof *variable);
        variable->name = image_add_string(to, variable->name);
        variables[i] = image_remote(to, variable);
    }
    for (struct statement **link = &staged->body; *link;) {
        struct statement *statement = add_counted(to, *link, sizeof *statement);
        statement->value = flatten_expression(to, statement->value);
        statement->comment = image_add_string(to, statement->comment);
        *link = image_remote(to, statement);
        link = &statement->next;
    }
    return image_remote(to, staged);
}

static void *send_flattened(workload *work)
{
    image *to = &work->image;
    const struct program *program = work->root;
    struct program *staged = image_add(to, program, sizeof *staged);
    struct function **functions = image_take(to, program->count * sizeof *functions);
    staged->functions = image_remote(to, functions);
    for (size_t i = 0; i < program->count; i++)
        functions[i] = flatten_function(to, program->functions[i]);
    return image_upload(to);
}

static void *send_recording(workload *work)
{
    free(origins);
    next_origin = origins = require_memory(calloc(work->objects, sizeof *origins));
    void *remote = send_flattened(work);
    next_origin = NULL;
    return remote;
}

static void pull_counters(workload *work)
{
    image_download(&work->image);
    for (const struct counter_origin *at = origins; at->host; at++)
        *at->host = *at->staged;
}

const shape mixed_program = {
    .root_part = PART_PROGRAM,
    .build = build,
    .send = send,
    .sends = {{"flatten", NULL, send_flattened, 0}},
    .pulls = {{"by array", send_recording, pull_counters, CHANGE_VALUES}},
};
