#include "os/machine.h"

#include <limits.h>
#include <windows.h>

static MEMORYSTATUSEX memory_status(void)
{
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    (void)GlobalMemoryStatusEx(&status);
    return status;
}

uint64_t fy_memory_total(void)
{
    return memory_status().ullTotalPhys;
}

uint64_t fy_memory_free(void)
{
    return memory_status().ullAvailPhys;
}

/* A new thread takes the process's affinity, not its maker's. The mask covers one group of cores,
 * and is 0 if the process is in several. */
int fy_core_count(void)
{
    DWORD_PTR allowed = 0;
    DWORD_PTR present = 0;
    if (!GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present))
        return 1;
    return allowed ? __builtin_popcountll(allowed)
                   : (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

int fy_parent_core_count(void)
{
    return 1;
}

int fy_core_quota(void)
{
    return INT_MAX;
}
