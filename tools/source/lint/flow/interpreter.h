/* What the parts of the analysis share. Rules need only flow.h. */
#ifndef TOOLS_LINT_FLOW_INTERPRETER_H
#define TOOLS_LINT_FLOW_INTERPRETER_H

#include "source/lint/classes.h"
#include "source/lint/flow/state.h"
#include "source/lint/functions.h"
#include "source/lint/syntax.h"

/* An object that is to be destroyed. */
typedef struct cleanup {
    const struct cleanup *earlier;
    value place;
    CXType type;
    CXCursor owner;
} cleanup;

/* Where a break, a continue or a return leads. */
typedef struct jump {
    meeting arrivals;
    const cleanup *kept;
    unsigned first_id; /* variables with later ids end on the way */
} jump;

/* One call of a function. */
typedef struct frame {
    struct frame *caller;
    CXCursor call, definition;
    unsigned depth;
    unsigned tries; /* the try blocks that are open */
    value self, result;
    CXType self_type;
    jump *breaks, *continues, returns;
    struct choice *choice; /* the innermost switch */
    table labels;
    bool has_returned;
} frame;

struct flow {
    subject *file;
    const rule *const *rules;
    long long pointer_size; /* on the target */
    arena memory;
    table names;    /* variables and captures */
    table outcomes; /* of conditions */
    block nowhere;  /* which their cells are in */
    state now;
    frame *frame;
    const cleanup *cleanups;
    block *latest_block, *allocations;
    struct upload *uploads;
    struct symbol *symbols;
    unsigned ids, clock, allocation_count;
    bool has_tested_pitch;
    unsigned latest_replay;   /* when a graph was last launched */
    unsigned departures;      /* how often a path has left the code round it */
    unsigned depth;           /* of the recursion */
    size_t steps, most_steps; /* beyond these no loop or call is followed */
};

/* Deeper code is passed over. */
enum { MOST_DEPTH = 160 };

static const value unknown;

/* flow.c */
unsigned tick(flow *f);
site here(const flow *f, CXCursor cursor);
void tell(flow *f, event seen);
void tell_use(flow *f, CXCursor expression, value pointer, user by);

/* state.c */
memory kind_of(value given);
value either(flow *f, const cell *place, value one, value other);

/* memory.c. A place is a pointer, or is unknown. */
value number_value(number amount);
value new_block(flow *f, memory kind, CXCursor origin);
value new_object(flow *f, CXCursor origin, CXType type);
value foreign_block(flow *f, memory kind, CXCursor origin);
bool is_global(const block *target);
number amount_of(flow *f, value given);
value moved(value pointer, number bytes);
value load(flow *f, value place, CXType type, CXCursor expression);
value held_at(const flow *f, value place); /* a pointer, with no name given to an unknown one */
void store(flow *f, value place, long long size, value stored);
void store_weakly(flow *f, value place, long long size, value stored);
void copy_bytes(flow *f, value to, value from, value bytes, const site *upload);
void copy_members(flow *f, value to, value from, CXType type);
void forget(flow *f, value place, value bytes);
void expose(flow *f, value pointer);
void run_unknown_code(flow *f);

/* lifetime.c */
entry life_of(const flow *f, const block *target);
void add_holder(flow *f, block *target, const cell *place);
void release(flow *f, event seen);
void check_overwritten(flow *f, value old, CXCursor by);
void check_leaving(flow *f, CXCursor at, unsigned first_id, value returned);

/* variable.c */
value variable_place(flow *f, CXCursor declared, CXCursor use);
value self_pointer(flow *f, CXCursor use);
void bind_variable(flow *f, CXCursor declared, value place);
void declare(flow *f, CXCursor declared);
void capture(flow *f, value closure, CXCursor lambda);
bool is_captured_self(const flow *f, CXCursor field);
void pass_over(flow *f, CXCursor code);

/* expression.c. A struct or an array evaluates to its place. */
value evaluate(flow *f, CXCursor expression);
value place_of(flow *f, CXCursor expression);
value read_at(flow *f, value place, CXCursor expression);
long long size_of(CXType type);

/* operator.c */
value evaluate_unary(flow *f, CXCursor expression);
value evaluate_binary(flow *f, CXCursor expression);
value advance_pointer(flow *f, value pointer, CXType type, value count);
value convert(flow *f, value given, CXType type);

/* branch.c. `split` goes on where the condition holds, and gives the state where it does not. */
state split(flow *f, CXCursor condition);
value evaluate_choice(flow *f, CXCursor expression, bool wants_place);
value truth_of(flow *f, value given);

/* statement.c and loop.c */
void run(flow *f, CXCursor statement);
value run_for_value(flow *f, CXCursor compound);
void run_throw(flow *f, CXCursor expression);
void end_path(flow *f);
void run_loop(flow *f, CXCursor loop);

/* object.c and destroy.c */
void initialise(flow *f, value place, CXType type, CXCursor expression);
void initialise_members(flow *f, value place, CXType type, CXCursor constructor);
void copy_object(flow *f, value to, value from, CXType type, CXCursor given);
void return_object(flow *f, CXType type, CXCursor expression);
value temporary(flow *f, CXCursor expression);
void destroy_later(flow *f, value place, CXType type, CXCursor owner);
void destroy_down_to(flow *f, const cleanup *kept);
value evaluate_new(flow *f, CXCursor expression);
void evaluate_delete(flow *f, CXCursor expression);

/* call.c. A struct that is returned or constructed goes in `result`. A reference gives its place.
 */
value evaluate_call(flow *f, CXCursor expression, value result);
bool returns_reference(CXCursor expression);
void call_method(flow *f, CXCursor method, value self, CXType type, CXCursor at);
void run_function(flow *f, frame *called);

/* containers.c and library.c */
bool call_library(flow *f, CXCursor expression, value self, value *result);
void call_unknown(flow *f, CXCursor expression, value self, unsigned first_argument);
value status_of(flow *f, CXCursor expression);
value vector_elements(flow *f, value place, CXCursor vector);
void destroy_vector(flow *f, value place, CXType type, CXCursor at);

/* roles.c and gpu.c */
bool has_role(const call *made, char role);
bool goes_to_device(const call *made);
value call_api(flow *f, const api *known, CXCursor expression);

/* launch.c */
void launch(flow *f, CXCursor expression);
void launch_listed(flow *f, const call *made);
void launch_functor(flow *f, value functor, CXCursor expression);
void note_symbol(flow *f, block *variable);
void note_upload(flow *f, value destination, CXCursor given, const call *made);
void check_uploads(flow *f);

#endif
