/* The files of Linux's control groups. An input has a line for each file in `names`, which every
 * group then has unless the line is empty. The rest is /proc/self/cgroup. */
#include "os/cgroup.h"
#include "fuzz/fuzz.h"

#include <stdbool.h>

#define MEMBERSHIP "membership"
#define MOUNTS "/mounts"

enum { MEMORY_2, MEMORY_1, FILES = 7 };

static const char *const names[FILES] = {
    "memory.max", "memory.limit_in_bytes", "memory.current",   "memory.usage_in_bytes",
    "cpu.max",    "cpu.cfs_quota_us",      "cpu.cfs_period_us"};
static char *texts[FILES], *membership;

FILE *__real_fopen(const char *path, const char *mode);
FILE *__wrap_fopen(const char *path, const char *mode);

static FILE *open_text(char *text)
{
    return *text ? fmemopen(text, strlen(text), "r") : NULL;
}

/* The linker sends fopen here, so that an input cannot name one of the machine's files. */
FILE *__wrap_fopen(const char *path, const char *mode)
{
    if (!membership)
        return __real_fopen(path, mode);
    if (strcmp(path, MEMBERSHIP) == 0)
        return open_text(membership);
    FUZZ_REQUIRE(strncmp(path, MOUNTS, strlen(MOUNTS)) == 0);
    size_t file = 0;
    while (strcmp(basename(path), names[file]) != 0)
        FUZZ_REQUIRE(++file < FILES);
    return open_text(texts[file]);
}

/* Only the start of a long line is read, so any start will do. */
static bool starts_with_number(char *text, uint64_t number)
{
    for (size_t length = strlen(text); length; text[--length] = '\0')
        if (strtoull(text, NULL, 10) == number)
            return true;
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size), *rest = text;
    for (size_t i = 0; i < FILES; i++)
        texts[i] = fuzz_line(&rest);
    membership = rest;
    const fy_cgroup_limits limits = fy_read_cgroup_limits(MEMBERSHIP, MOUNTS);
    membership = NULL;

    FUZZ_REQUIRE(limits.cores >= 1);
    FUZZ_REQUIRE(limits.memory_left == UINT64_MAX || limits.memory != UINT64_MAX);
    FUZZ_REQUIRE(limits.memory == UINT64_MAX ||
                 starts_with_number(texts[MEMORY_2], limits.memory) ||
                 starts_with_number(texts[MEMORY_1], limits.memory));
    free(text);
    return 0;
}
