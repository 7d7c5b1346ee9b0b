/* What the library knows of the calling thread. */
#ifndef CHECK_THREAD_H
#define CHECK_THREAD_H

#include <stdbool.h>

typedef struct thread_state {
    unsigned driver_depth;
    bool has_erred;   /* since it last entered the driver */
    bool is_crashing; /* so it may hold any lock */
} thread_state;

extern _Thread_local thread_state this_thread;

#endif
