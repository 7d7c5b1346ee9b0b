/* Copies that go round the cache. Pinned memory that only the link will read is then written once,
 * and not first read, and later written back. */
#ifndef FY_STREAM_COPY_H
#define FY_STREAM_COPY_H

#include "os/pages.h"

/* Smaller transfers stay in the cache, which is faster still. */
#define FY_WORTH_STREAMING (16 * FY_MIB)

void fy_stream_copy(char *to, const char *from, size_t size);

/* Must come between a thread's streamed copies and anyone's reading them. */
void fy_stream_fence(void);

#endif
