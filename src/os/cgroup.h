/* The limits that Linux's control groups put on this process, as in a container or a batch job. */
#ifndef FY_CGROUP_H
#define FY_CGROUP_H

#include <stdint.h>

/* Each is UINT64_MAX, or far more than any machine has, if nothing limits it. */
typedef struct fy_cgroup_limits {
    uint64_t cores; /* the quota of processor time, rounded up */
    uint64_t memory, memory_left;
} fy_cgroup_limits;

/* Reads versions 1 and 2. `membership` is a file like /proc/self/cgroup, and `mounts` a folder like
 * /sys/fs/cgroup. */
fy_cgroup_limits fy_read_cgroup_limits(const char *membership, const char *mounts);

#endif
