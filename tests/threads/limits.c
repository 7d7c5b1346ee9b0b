/* Prints the limits of pretended control groups: cores, memory and memory left.
 * usage: cgroup_limits MEMBERSHIP MOUNTS */
#include "os/cgroup.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void print(uint64_t limit, char after)
{
    if (limit >= UINT64_C(1) << 62)
        printf("none%c", after);
    else
        printf("%" PRIu64 "%c", limit, after);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    const fy_cgroup_limits limits = fy_read_cgroup_limits(argv[1], argv[2]);
    print(limits.cores, ' ');
    print(limits.memory, ' ');
    print(limits.memory_left, '\n');
    return 0;
}
