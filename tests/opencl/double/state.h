/* What the double's files share. One lock guards it all. */
#ifndef CL_DOUBLE_STATE_H
#define CL_DOUBLE_STATE_H

#include "opencl/double.h"
#include "support/double/changes.h"
#include "support/double/system.h"

#include <stdbool.h>

typedef enum object_kind { FREE, CONTEXT, QUEUE, BUFFER, SVM, EVENT, PROGRAM, KERNEL } object_kind;

typedef enum kernel_role { NEVER_RUNS, FINDS_CHANGES, ACCEPTS_CHANGES } kernel_role;

enum { MOST_ARGUMENTS = 8 };

typedef union argument {
    struct object *buffer;
    char *pointer;
    uint64_t number;
} argument;

typedef struct object {
    object_kind kind;
    size_t references;
    struct object *context; /* a context is its own */
    fy_cl_result fault;     /* of a context; of an event, how its command ended */
    char *pages;            /* NULL unless it owns memory */
    char *bytes;
    size_t size;
    bool has_room;
    bool is_built;    /* of a program */
    kernel_role role; /* of a kernel */
    argument arguments[MOST_ARGUMENTS];
    bool is_svm[MOST_ARGUMENTS];
} object;

#define LOCKED LOCKED_BY(system_lock)

#define UNUSED __attribute__((unused))

fy_cl_result intercept(const char *call);

/* Counts a result that a correct program never gets. */
fy_cl_result misuse(fy_cl_result result);

/* Begins a call on a handle. `begin_work` also fails in a broken context. */
fy_cl_result begin(const char *call, const void *handle, object_kind kind);
fy_cl_result begin_work(const char *call, const void *handle, object_kind kind);

object *make_object(object_kind kind, object *context);
void release_object(object *released);

/* The SVM that has this address, or NULL. */
object *find_svm(const void *address);

/* Finds the memory room, unless it has some. */
bool give_room(object *memory);

/* Queues one of ferry's kernels. `memories` are those that it uses, or NULL. */
enum { MOST_MEMORIES = 3 };
fy_cl_result enqueue_kernel(fy_cl_queue queue, changes_launch launch,
                            object *const memories[MOST_MEMORIES], fy_cl_event *event);

/* Whether a command that has yet to run names this. */
bool is_in_use(const object *used);
size_t count_pending_copies(void);
void run_commands(void);

/* Ends a query. */
fy_cl_result answer(const void *value, size_t size, size_t capacity, void *to, size_t *size_said);

#endif
