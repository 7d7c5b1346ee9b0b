/* Telling valgrind what it cannot know. Without its header these do nothing. */
#ifndef FY_CHECKERS_H
#define FY_CHECKERS_H

#include <stdbool.h>
#include <stddef.h>

#if __has_include(<valgrind/memcheck.h>) && !defined(_WIN32)
#include <valgrind/memcheck.h>

static inline bool fy_under_valgrind(void)
{
    return RUNNING_ON_VALGRIND != 0;
}

/* These bytes count as initialised from now on, padding or not. */
static inline void fy_vouch_for(const void *bytes, size_t size)
{
    (void)VALGRIND_MAKE_MEM_DEFINED_IF_ADDRESSABLE(bytes, size);
}

/* Brackets reads of memory that may have been freed. */
static inline void fy_begin_doubtful_reads(void)
{
    VALGRIND_DISABLE_ERROR_REPORTING;
}

static inline void fy_end_doubtful_reads(void)
{
    VALGRIND_ENABLE_ERROR_REPORTING;
}
#else
#define fy_under_valgrind() false
#define fy_vouch_for(bytes, size) ((void)(bytes), (void)(size))
#define fy_begin_doubtful_reads() ((void)0)
#define fy_end_doubtful_reads() ((void)0)
#endif

/* AddressSanitizer keeps freed pages readable, and stops a memcpy from them. It does so even if
 * only the program was built with it. */
#ifdef __ELF__
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
 */
__attribute__((weak, visibility("default"))) int
__asan_address_is_poisoned(const volatile void *address);
#define fy_is_known_freed(address) \
    (__asan_address_is_poisoned && __asan_address_is_poisoned(address))
#else
#define fy_is_known_freed(address) false
#endif

/* Lets a whole function read such memory under the sanitizers. */
#define FY_DOUBTFUL_READS __attribute__((no_sanitize("address", "thread")))

#endif
