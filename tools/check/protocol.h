/* How a checked process talks to the command. Both come from one build, and run on one machine.
 *
 * The environment names a private folder, with a socket and a file of counters. For each thing it
 * has to say, a process connects, sends some records and then RECORD_END, and waits for the index
 * of a counter. So it holds no descriptor that the program could close, and since the counters are
 * shared memory, they are right however the process ends.
 */
#ifndef CHECK_PROTOCOL_H
#define CHECK_PROTOCOL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define FOLDER_VARIABLE "FERRY_CHECK_FOLDER"
#define INJECTION_VARIABLE "CUDA_INJECTION64_PATH"
#define SOCKET_NAME "socket"
#define COUNTERS_NAME "counters"

typedef enum record_type {
    RECORD_FIRST_CALL,   /* the counter is for this process's GPU calls */
    RECORD_NOT_ATTACHED, /* text */
    RECORD_SUMMARY,      /* text */
    RECORD_ERROR,        /* name is the kind, and text; the counter is for its repeats */
    RECORD_WARNING,      /* the same */
    RECORD_NOTE,         /* text */
    RECORD_FRAME,        /* of the finding or note before it: name, file, line and module */
    RECORD_DOUBT,        /* like a warning, but shown as one only if the run fails */
    RECORD_UNCHECKED,    /* text; the counter is for how often */
    RECORD_END
} record_type;

/* Unknown text is empty. */
typedef struct record {
    record_type type;
    int process, rank, line;
    uint64_t blocks, bytes; /* that a leak has lost; its text is just the call that made them */
    char noun[32];          /* for one of those blocks */
    char name[512];
    union {
        char text[2048];
        struct {
            char file[1536], module[512];
        };
    };
} record;

enum { MOST_RECORDS = 2048 };

static inline bool is_finding(const record *first)
{
    return first->type == RECORD_ERROR || first->type == RECORD_WARNING ||
           first->type == RECORD_DOUBT;
}

typedef struct counter {
    _Alignas(64) _Atomic uint64_t value;
} counter;

enum {
    COUNTER_SPARE,  /* nobody reads it */
    COUNTER_LOADED, /* processes that loaded the library */
    FIXED_COUNTERS,
    COUNTERS = 1 << 18
};

#endif
