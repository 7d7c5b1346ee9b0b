/* What is known at one point of a function. A state is a small value that shares its entries with
 * those it came from, so a branch costs nothing and a meeting costs what the paths changed. */
#ifndef TOOLS_LINT_FLOW_STATE_H
#define TOOLS_LINT_FLOW_STATE_H

#include "source/lint/flow/flow.h"

/* A pointer or an integer at a constant offset in a block. */
typedef struct cell {
    struct cell *next;
    block *within;
    long long offset, size;
    unsigned id;
} cell;

typedef enum life {
    LIFE_UNKNOWN,
    LIFE_LIVE,
    LIFE_FAILED, /* its allocation did, or its freeing */
    LIFE_FREED,
    LIFE_FREED_ON_A_PATH /* which is a path to here only while the state's `path` is the same */
} life;

/* What a cell holds, or with no cell what has become of a block. */
typedef struct entry {
    const cell *place;
    unsigned epoch; /* when it was made */
    union {
        value held;
        struct {
            life is;
            const site *freed;
            unsigned path, freed_when;
            int references, maps; /* negative if not known */
        };
    };
} entry;

typedef struct state {
    const struct node *entries;
    transfer *in_flight;
    block *unchecked; /* what the latest call allocated, which cudaGetLastError speaks of */
    unsigned epoch;   /* of the latest unknown code, which may have changed any exposed block */
    unsigned path;    /* changes at each branch, and changes back where all its arms meet */
    unsigned latest_free;
    unsigned failed_after; /* 0, or the time of the failure that this path handles */
    bool is_reached;
    bool may_have_failed; /* such a path has joined this one */
    bool may_leak;        /* memory may be left on purpose, or the path may be impossible */
} state;

typedef struct flow flow;

const entry *entry_in(const state *from, unsigned id);
void set_entry(flow *f, unsigned id, entry made);

/* What the cell holds: unknown if it was never set, or may have changed since. */
value held_in(const state *from, const cell *place);

/* Paths that come to one point. All zero when empty. */
typedef struct meeting {
    state *states;
    size_t count, room;
} meeting;

/* Moves the current state there, which leaves the current point unreached. */
void go_to(flow *f, meeting *point);

/* Where a branch began. */
typedef struct fork_point {
    unsigned path, departures;
} fork_point;

fork_point fork_here(const flow *f);

/* Makes the current state what holds on it and on all those paths, and empties the meeting. */
void meet(flow *f, meeting *point, fork_point since);

/* Makes the current state what holds on it and on the other. Says whether that is less than the
 * other knew. */
bool widen(flow *f, state other);

#endif
