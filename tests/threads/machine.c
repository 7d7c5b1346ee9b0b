/* Prints the default thread count on a pretended machine.
 * usage: thread_count CORES LAUNCHER_CORES, with any quota of cores in QUOTA */
#include "os/machine.h"
#include "os/parallel.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static long own_cores, launcher_cores;

int fy_core_count(void)
{
    return (int)own_cores;
}

int fy_parent_core_count(void)
{
    return (int)launcher_cores;
}

int fy_core_quota(void)
{
    const char *quota = getenv("QUOTA");
    return quota ? (int)strtol(quota, NULL, 10) : INT_MAX;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    own_cores = strtol(argv[1], NULL, 10);
    launcher_cores = strtol(argv[2], NULL, 10);
    printf("%d\n", fy_thread_count(0));
    return 0;
}
