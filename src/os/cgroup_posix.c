#include "os/cgroup.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NO_LIMIT UINT64_MAX

/* The file's number at `place`, from 0. The kernel writes "max" or -1 where there is no limit. */
static uint64_t read_number(const char *group, const char *name, int place)
{
    char path[PATH_MAX];
    char text[64] = "";
    FILE *file =
        snprintf(path, sizeof path, "%s/%s", group, name) < PATH_MAX ? fopen(path, "re") : NULL;
    if (!file)
        return NO_LIMIT;
    const char *word = fgets(text, sizeof text, file);
    (void)fclose(file);
    if (word && place > 0)
        word = strchr(word, ' ');
    char *end = NULL;
    const uint64_t number = word ? strtoull(word, &end, 10) : 0;
    return end == word ? NO_LIMIT : number;
}

static void lower(uint64_t *limit, uint64_t to)
{
    if (to < *limit)
        *limit = to;
}

static void limit_cores(fy_cgroup_limits *limits, uint64_t quota, uint64_t period)
{
    if (quota != NO_LIMIT && period != NO_LIMIT && quota > 0 && period > 0)
        lower(&limits->cores, (quota - 1) / period + 1);
}

static void limit_memory(fy_cgroup_limits *limits, uint64_t most, uint64_t used)
{
    lower(&limits->memory, most);
    if (most != NO_LIMIT && used != NO_LIMIT)
        lower(&limits->memory_left, most > used ? most - used : 0);
}

static void read_version_2(fy_cgroup_limits *limits, const char *group)
{
    limit_cores(limits, read_number(group, "cpu.max", 0), read_number(group, "cpu.max", 1));
    limit_memory(limits, read_number(group, "memory.max", 0),
                 read_number(group, "memory.current", 0));
}

static void read_version_1_cpu(fy_cgroup_limits *limits, const char *group)
{
    limit_cores(limits, read_number(group, "cpu.cfs_quota_us", 0),
                read_number(group, "cpu.cfs_period_us", 0));
}

static void read_version_1_memory(fy_cgroup_limits *limits, const char *group)
{
    limit_memory(limits, read_number(group, "memory.limit_in_bytes", 0),
                 read_number(group, "memory.usage_in_bytes", 0));
}

static const struct hierarchy {
    const char *controller, *folder;
    void (*read)(fy_cgroup_limits *limits, const char *group);
} hierarchies[] = {
    {"", "", read_version_2},
    {"cpu", "/cpu", read_version_1_cpu},
    {"memory", "/memory", read_version_1_memory},
};

/* A group's ancestors limit it too. Going up also finds a container's own group where that is
 * mounted as the root, but named by its path on the host. */
static void read_lineage(fy_cgroup_limits *limits, const struct hierarchy *in, const char *mounts,
                         const char *path)
{
    char group[PATH_MAX];
    if (snprintf(group, sizeof group, "%s%s%s", mounts, in->folder, path) >= PATH_MAX)
        return;
    char *below_mount = group + strlen(mounts) + strlen(in->folder);
    for (char *end = below_mount + strlen(below_mount); end; end = strrchr(below_mount, '/')) {
        *end = '\0';
        in->read(limits, group);
    }
}

/* A line is "number:controller,controller:path", with no controllers in version 2. */
static void read_membership(fy_cgroup_limits *limits, char *line, const char *mounts)
{
    (void)strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    const char *path = strsep(&line, "\n");
    while (path && controllers) {
        const char *controller = strsep(&controllers, ",");
        for (size_t i = 0; i < sizeof hierarchies / sizeof *hierarchies; i++)
            if (strcmp(controller, hierarchies[i].controller) == 0)
                read_lineage(limits, &hierarchies[i], mounts, path);
    }
}

fy_cgroup_limits fy_read_cgroup_limits(const char *membership, const char *mounts)
{
    fy_cgroup_limits limits = {NO_LIMIT, NO_LIMIT, NO_LIMIT};
    FILE *file = fopen(membership, "re");
    if (!file)
        return limits;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file))
        read_membership(&limits, line, mounts);
    (void)fclose(file);
    return limits;
}
