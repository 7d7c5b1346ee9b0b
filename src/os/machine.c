#include "os/machine.h"

#include <unistd.h>

static uint64_t in_bytes(long pages)
{
    return pages > 0 ? (uint64_t)pages * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}

uint64_t fy_memory_total(void)
{
    return in_bytes(sysconf(_SC_PHYS_PAGES));
}

uint64_t fy_memory_free(void)
{
    return in_bytes(sysconf(_SC_AVPHYS_PAGES));
}
