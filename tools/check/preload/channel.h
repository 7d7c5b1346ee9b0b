/* The checked process's end of protocol.h. */
#ifndef CHECK_CHANNEL_H
#define CHECK_CHANNEL_H

#include "check/protocol.h"

#include <stddef.h>

/* Before the program can change its environment. */
void channel_open(void);

/* Returns once the command has dealt with them. The last must be RECORD_END. Never NULL. */
counter *channel_send(record *records, size_t count);

/* A message of one record. */
counter *channel_say(record_type type, const char *text);

static inline void count_one(counter *of)
{
    atomic_fetch_add_explicit(&of->value, 1, memory_order_relaxed);
}

#endif
