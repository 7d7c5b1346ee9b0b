/* Copies that go round the cache. Pinned memory that only the link will read is then written once,
 * and not first read, and later written back. */
#ifndef FY_STREAM_COPY_H
#define FY_STREAM_COPY_H

#include "os/pages.h"

#include <string.h>

void fy_stream_copy(char *to, const char *from, size_t size);

/* Must come between a thread's streamed copies and anyone's reading them. */
void fy_stream_fence(void);

/* A whole copy, fenced, that is streamed or not. */
static inline void fy_copy_bytes(char *to, const char *from, size_t size, bool streamed)
{
    if (!streamed) {
        memcpy(to, from, size);
        return;
    }
    fy_stream_copy(to, from, size);
    fy_stream_fence();
}

#endif
