#include "memory/copies/stream_copy.h"

#ifdef __SSE2__
#include <emmintrin.h>

enum { LINE = 64, READ_AHEAD = 2048 };

void fy_stream_copy(char *to, const char *from, size_t size)
{
    size_t done = fy_min(size, (0 - (uintptr_t)to) % LINE);
    memcpy(to, from, done);
    for (; size - done >= LINE; done += LINE) {
        __builtin_prefetch((const void *)((uintptr_t)from + done + READ_AHEAD), 0, 2);
        for (size_t i = 0; i < LINE; i += sizeof(__m128i))
            _mm_stream_si128((void *)(to + done + i),
                             _mm_loadu_si128((const void *)(from + done + i)));
    }
    memcpy(to + done, from + done, size - done);
}

void fy_stream_fence(void)
{
    _mm_sfence();
}
#else
void fy_stream_copy(char *to, const char *from, size_t size)
{
    memcpy(to, from, size);
}

void fy_stream_fence(void)
{
}
#endif
