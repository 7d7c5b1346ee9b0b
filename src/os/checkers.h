/* Telling valgrind and the sanitizers what they cannot know. */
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
#else
#define fy_under_valgrind() false
#define fy_vouch_for(bytes, size) ((void)(bytes), (void)(size))
#define VALGRIND_DISABLE_ERROR_REPORTING
#define VALGRIND_ENABLE_ERROR_REPORTING
#endif

/* A sanitizer keeps freed pages readable, and reports a memcpy from them. It does so even if only
 * the program was built with it, so its functions are looked for when ferry is loaded. */
#ifdef __ELF__
#define FY_OF_A_SANITIZER __attribute__((weak, visibility("default")))
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*,readability-identifier-naming) */
FY_OF_A_SANITIZER int __asan_address_is_poisoned(const volatile void *address);
FY_OF_A_SANITIZER void AnnotateIgnoreReadsBegin(const char *file, int line);
FY_OF_A_SANITIZER void AnnotateIgnoreReadsEnd(const char *file, int line);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*,readability-identifier-naming) */
#define fy_is_known_freed(address) \
    (__asan_address_is_poisoned && __asan_address_is_poisoned(address))
#define fy_tell_tsan(annotation) ((annotation) ? (annotation)(__FILE__, __LINE__) : (void)0)
#else
#define fy_is_known_freed(address) false
#define fy_tell_tsan(annotation) ((void)0)
#endif

/* Brackets reads of memory that may have been freed. */
static inline void fy_begin_doubtful_reads(void)
{
    VALGRIND_DISABLE_ERROR_REPORTING;
    fy_tell_tsan(AnnotateIgnoreReadsBegin);
}

static inline void fy_end_doubtful_reads(void)
{
    fy_tell_tsan(AnnotateIgnoreReadsEnd);
    VALGRIND_ENABLE_ERROR_REPORTING;
}

/* Lets a whole function read such memory under the sanitizers. */
#define FY_DOUBTFUL_READS __attribute__((no_sanitize("address", "thread")))

#endif
