/* Prints the default thread count on a pretended machine.
 * usage: thread_count CORES LAUNCHER_CORES */
#include "os/parallel.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

static long own_cores, launcher_cores;

int fy_core_count(void)
{
    return (int)own_cores;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
int sched_getaffinity(pid_t process, size_t size, cpu_set_t *mask)
{
    (void)process;
    CPU_ZERO_S(size, mask);
    for (size_t core = 0; core < (size_t)launcher_cores; core++)
        CPU_SET_S(core, size, mask);
    return 0;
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
