#include "os/machine.h"

#include "os/cgroup.h"

#include <limits.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

/* Not /proc/self, which says little once the first thread has ended. */
static fy_cgroup_limits read_limits(void)
{
    return fy_read_cgroup_limits("/proc/thread-self/cgroup", "/sys/fs/cgroup");
}

static uint64_t bytes_within(long pages, uint64_t limit)
{
    const uint64_t bytes = pages > 0 ? (uint64_t)pages * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
    return bytes < limit ? bytes : limit;
}

/* Each large allocation asks, and the limit takes a dozen files to find. */
uint64_t fy_memory_total(void)
{
    static _Atomic uint64_t total;
    if (atomic_load(&total) == 0)
        atomic_store(&total, bytes_within(sysconf(_SC_PHYS_PAGES), read_limits().memory));
    return atomic_load(&total);
}

uint64_t fy_memory_free(void)
{
    return bytes_within(sysconf(_SC_AVPHYS_PAGES), read_limits().memory_left);
}

int fy_core_quota(void)
{
    const uint64_t cores = read_limits().cores;
    return cores < INT_MAX ? (int)cores : INT_MAX;
}

static int cores_of(pid_t process)
{
    cpu_set_t cores[8];
    if (sched_getaffinity(process, sizeof cores, cores) != 0)
        return 1;
    return CPU_COUNT_S(sizeof cores, cores);
}

int fy_core_count(void)
{
    return cores_of(0);
}

int fy_parent_core_count(void)
{
    return cores_of(getppid());
}
