#ifndef CHECK_RANK_H
#define CHECK_RANK_H

#include <stdlib.h>

/* What mpirun or srun calls this process, or -1. */
static inline int own_rank(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                        "SLURM_PROCID"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *value = getenv(names[i]);
        if (value)
            return (int)strtol(value, NULL, 10);
    }
    return -1;
}

#endif
