/* Follows each pointer through a function, and tells the rules what happens to it.
 *
 * The function is run on symbols, not data. Memory is made of *blocks*: allocations, variables, and
 * whatever a pointer of unknown origin leads to. A *value* is a number, a place in a block, or
 * unknown. Where two paths meet, only what holds on both is kept, so an *event* is certain on some
 * path. Calls are taken to succeed, and a branch that handles a failure is followed on the side.
 * The program's own functions, lambdas, constructors and destructors are followed into. */
#ifndef TOOLS_LINT_FLOW_H
#define TOOLS_LINT_FLOW_H

#include "source/lint/api.h"
#include "source/lint/flow/number.h"
#include "source/lint/rule.h"

/* A place in the code, and the calls that led there. */
typedef struct site {
    CXCursor cursor;
    const struct frame *frame;
} site;

typedef struct block {
    memory kind;
    site origin;              /* its allocation or declaration, or where it was first met */
    const struct block *like; /* one of those that it may be */
    CXType type;              /* if it is a variable or is from new */
    bool is_whole;            /* offset 0 is its start, and it was made in sight of the analysis */
    bool has_size, has_pitch;
    number size;     /* with a pitch, of the rows without their padding */
    bool is_exposed; /* code that is not followed may reach it */
    bool is_registered;
    bool needs_map;               /* coarse-grained SVM */
    bool is_reported, is_overrun; /* for rules to set, so that one mistake is not reported as two */
    const struct call *allocation; /* NULL unless it is from a function of api.h */

    /* The rest is the analysis's own. */
    struct block *earlier, *next_allocation, *next_to_expose;
    struct cell *cells;
    struct holder *holders;
    unsigned id, cell_count, holder_count, visit;
    bool is_blank;     /* a cell that was not set holds nothing yet */
    bool may_alias;    /* it may be another block under a second name */
    bool holds_weakly; /* nothing can get a pointer back out of it */
    bool was_launched;
    bool is_empty; /* a vector's elements, before the first is added */
} block;

typedef enum mark {
    MARK_SIZEOF = 1,   /* a sizeof went into it */
    MARK_PITCH = 2,    /* a pitch did */
    MARK_OVERFLOW = 4, /* an int overflowed on the way */
    MARK_STATUS = 8    /* it is what it would be if calls succeed */
} mark;

typedef struct value {
    enum { VALUE_UNKNOWN, VALUE_NUMBER, VALUE_POINTER } is;
    unsigned marks;
    number amount;      /* the number, or the pointer's offset in bytes */
    block *block;       /* the pointer's, or what a status says was allocated or freed */
    const block *like;  /* for an unknown pointer, a block of the same kind as its own */
    const site *upload; /* the copy that took it to the device */
} value;

/* Whether it is a constant number. */
bool is_known(value given);

enum { MOST_ARGUMENTS = 16 };

/* To a function of api.h. */
typedef struct call {
    const api *known;
    const char *name;
    site at;
    value arguments[MOST_ARGUMENTS];
} call;

/* Unknown, or the null cursor, if the function has no argument in that role. */
value call_value(const call *made, char role);
CXCursor call_argument(const call *made, char role);

/* One end of a copy. */
typedef struct copy_end {
    CXCursor expression; /* the null cursor if the call has no such end */
    value pointer;       /* with the call's offset added */
    value pitch;
    char side; /* as in api.h, but never k */
    bool is_destination;
} copy_end;

copy_end call_end(const call *made, bool is_destination);

/* The size times the count, for the calls that have both. */
value call_bytes(const call *made);

/* The type of the host's elements in a copy to a device. Otherwise the invalid type. */
CXType uploaded_type(const call *made);

typedef enum event_kind {
    EVENT_CALL,    /* `made` is about to run */
    EVENT_LAUNCH,  /* a kernel gets `pointer`, which for a struct is its address */
    EVENT_USE,     /* `pointer` is followed */
    EVENT_RELEASE, /* `pointer` is about to be freed */
    EVENT_LOSS,    /* the last pointer to a live block is gone */
    EVENT_END      /* of the function; there is one for each block that it allocated */
} event_kind;

typedef enum user {
    USER_HOST_READ,
    USER_HOST_WRITE,
    USER_CALL, /* CUDA, OpenCL or a library of theirs */
    USER_KERNEL,
    USER_UPLOAD /* it is left on the device, for a kernel that is launched elsewhere */
} user;

typedef struct event {
    event_kind is;
    const struct flow *flow;
    site at;
    CXCursor expression; /* that gave the pointer */
    value pointer;
    const call *made; /* may be NULL, but for EVENT_CALL */

    user by;         /* of a use */
    CXCursor member; /* that holds the pointer, if a kernel finds it in a struct or a lambda */
    bool is_self;    /* that member is a lambda's `this` */
    memory frees;    /* what a release is meant for */
    CXType type;     /* of the kernel's parameter */
    unsigned marks;  /* of all the launch's arguments */
    bool is_return;  /* a loss is where the function ends */
} event;

/* The same event, with another expression for its message. */
event about(const event *seen, CXCursor expression);

/* Where the block was freed, if that is certain on a path to the event. Otherwise NULL. */
const site *freed_at(const event *seen, const block *target);

bool is_unmapped(const event *seen, const block *target);

/* Whether the event is in a branch that handles a call's failure. */
bool follows_failure(const event *seen);

/* Whether a condition so far depended on a pitch, as one does that asks if rows are padded. */
bool follows_test_of_pitch(const event *seen);

/* The function that is being analysed. */
CXCursor event_function(const event *seen);

/* A copy that nothing has waited for. */
typedef struct transfer {
    struct transfer *earlier;
    const call *made;
    copy_end host;
    unsigned count; /* in the list */
    bool is_reported;
} transfer;

transfer *transfers_in_flight(const event *seen);

/* Whether it is pageable, and nothing may have registered it. */
bool is_surely_pageable(subject *file, const block *target);

/* Appends an error. Where the event is in a helper and the cause is outside it, the error is at the
 * helper's call, with a note at the event. `$` in the format stands for the event's expression. */
__attribute__((format(printf, 5, 6))) json_t *flow_error(subject *file, const rule *broken,
                                                         const event *seen, site cause,
                                                         const char *format, ...);

/* Notes that say where a block came from, and where it was freed. */
void note_origin(json_t *finding, const block *target);
void note_freed(json_t *finding, const event *seen, site freed);

/* The call in the analysed function that the site is in, or the site itself. */
site outermost_site(site inner);

/* Analyses each host function that has to do with a GPU. The rules end with NULL. */
void follow_functions(subject *file, const rule *const *rules);

#endif
