/* A device for each MPI rank. */
#ifndef RANKS_H
#define RANKS_H

#include "kernel.h"

#include <mpi.h>

struct place {
    int rank, ranks;
};

/* ferry has threads, but they never call MPI. A failed call of MPI ends the job by itself. */
static inline struct place start_mpi(int *argc, char ***argv)
{
    int threading = MPI_THREAD_SINGLE;
    struct place place = {0, 1};
    require(MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &threading) == MPI_SUCCESS,
            "MPI did not start");
    require(threading >= MPI_THREAD_FUNNELED, "this MPI allows no threads beside it");
    MPI_Comm_rank(MPI_COMM_WORLD, &place.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &place.ranks);
    return place;
}

static inline int rank_on_this_machine(void)
{
    MPI_Comm machine;
    int rank = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &rank);
    MPI_Comm_free(&machine);
    return rank;
}

/* The ranks of a machine take its GPUs in turn. Every rank must call this. */
static inline ferry_device *choose_rank_device(const char *kind)
{
    const int rank = rank_on_this_machine();
#ifdef __CUDACC__
    int gpus = 0;
    if ((!kind || !*kind || strcmp(kind, "cuda") == 0) && !why_no_gpu()) {
        char name[24];
        require_cuda(cudaGetDeviceCount(&gpus));
        require_cuda(cudaSetDevice(rank % gpus));
        snprintf(name, sizeof name, "cuda:%d", rank % gpus);
        return (ferry_device *)require_made(ferry_open(name));
    }
#else
    (void)rank;
#endif
    return choose_device(kind);
}

static inline ferry_device *open_rank_device(void)
{
    return choose_rank_device(getenv("EXAMPLE_DEVICE"));
}

#endif
