#!/bin/sh
# usage: shares.sh PROGRAM
set -eu
program=$1

# expect THREADS CORES LAUNCHER_CORES [VARIABLE=VALUE]...
expect() {
    wanted=$1 cores=$2 launcher_cores=$3
    shift 3
    threads=$(env -i "$@" "$program" "$cores" "$launcher_cores")
    [ "$threads" != "$wanted" ] || return 0
    echo "error: $threads threads, not $wanted, on $cores of $launcher_cores cores with: $*" >&2
    exit 1
}

expect 16 16 16
expect 32 64 64
expect 4 16 16 OMPI_COMM_WORLD_LOCAL_SIZE=4
expect 5 16 16 MPI_LOCALNRANKS=3
expect 1 16 16 LOCAL_WORLD_SIZE=100
expect 2 16 16 LOCAL_WORLD_SIZE=8 SLURM_STEP_TASKS_PER_NODE=1
expect 9 16 16 LOCAL_WORLD_SIZE=8 FERRY_THREADS=9

# In a container, whose ranks share its quota.
expect 2 64 64 QUOTA=2
expect 4 4 4 QUOTA=8
expect 3 64 64 QUOTA=12 LOCAL_WORLD_SIZE=4
expect 9 64 64 QUOTA=2 FERRY_THREADS=9

# Bound to its own share, to less, and to a socket with others.
expect 4 4 16 OMPI_COMM_WORLD_LOCAL_SIZE=4
expect 2 2 16 OMPI_COMM_WORLD_LOCAL_SIZE=4
expect 4 8 16 OMPI_COMM_WORLD_LOCAL_SIZE=4

expect 4 16 16 'SLURM_STEP_TASKS_PER_NODE=4(x2),2,8' SLURM_NODEID=1
expect 8 16 16 'SLURM_STEP_TASKS_PER_NODE=4(x2),2,8' SLURM_NODEID=2
expect 2 16 16 'SLURM_STEP_TASKS_PER_NODE=4(x2),2,8' SLURM_NODEID=3
expect 16 16 16 'SLURM_STEP_TASKS_PER_NODE=4(x2),2,8' SLURM_NODEID=4
expect 16 16 16 'SLURM_STEP_TASKS_PER_NODE=(x,' LOCAL_WORLD_SIZE=-2 MPI_LOCALNRANKS=many
