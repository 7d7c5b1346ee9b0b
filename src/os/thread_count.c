/* How many threads a transfer uses. */
#include "os/machine.h"
#include "os/pages.h"
#include "os/parallel.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Memory bandwidth is used up well before this many. */
enum { MOST_BY_DEFAULT = 32 };

/* 0 if the variable holds no number. */
static long number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : 0;
}

/* Slurm lists the tasks of every node: "4(x2),3" is 4, 4 and 3. */
static long slurm_ranks(void)
{
    long node = number_in("SLURM_NODEID");
    const char *entry = getenv("SLURM_STEP_TASKS_PER_NODE");
    while (entry) {
        char *rest = NULL;
        const long tasks = strtol(entry, &rest, 10);
        const long nodes = strncmp(rest, "(x", 2) == 0 ? strtol(rest + 2, NULL, 10) : 1;
        if (node < nodes)
            return tasks;
        const char *comma = nodes > 0 ? strchr(rest, ',') : NULL;
        entry = comma ? comma + 1 : NULL;
        node -= comma ? nodes : 0;
    }
    return 0;
}

/* Launchers nest, so the innermost comes first: torchrun, Open MPI, MPICH, then Slurm. */
static long ranks_on_this_machine(void)
{
    static const char *const variables[] = {"LOCAL_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE",
                                            "MPI_LOCALNRANKS"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const long ranks = number_in(variables[i]);
        if (ranks > 0)
            return ranks;
    }
    return slurm_ranks();
}

static int fair_share(void)
{
    const long ranks = ranks_on_this_machine();
    const size_t quota = (size_t)fy_core_quota();
    if (ranks <= 1)
        return (int)fy_min(quota, MOST_BY_DEFAULT);
    /* Our cores may be only a part of what the launcher had to hand out, and the machine's may be
     * far more than a container or a job is allowed. */
    const size_t cores = fy_max((size_t)fy_parent_core_count(), (size_t)fy_core_count());
    const long share = (long)fy_min(cores, quota) / ranks;
    return share > 0 ? (int)fy_min((size_t)share, MOST_BY_DEFAULT) : 1;
}

int fy_thread_count(int asked)
{
    const long count = asked > 0 ? asked : number_in("FERRY_THREADS");
    if (count > 0)
        return (int)fy_min((size_t)count, FY_MAX_THREADS);

    static atomic_int share; /* settled at launch, so worked out once */
    if (atomic_load(&share) == 0)
        atomic_store(&share, fair_share());
    return (int)fy_min((size_t)fy_core_count(), (size_t)atomic_load(&share));
}
