#!/bin/sh
# Open MPI's mpirun for tests: on this machine alone, as any user, with any number of ranks.
# usage: mpirun-here.sh RANKS PROGRAM [ARGUMENT]...
set -eu

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
# Shared memory and loopback only, so that it needs neither ssh nor a network.
export OMPI_MCA_plm_rsh_agent=false OMPI_MCA_oob_tcp_if_include=127.0.0.0/8
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_coll=^hcoll,ucc
# Containers forbid one process to read another's memory.
export OMPI_MCA_btl_vader_single_copy_mechanism=none
# Probing GPUs and displays is slow while other tests use them.
export HWLOC_COMPONENTS=-gl,-opencl,-cuda,-nvml

# Runs that share a session folder can remove it under each other.
OMPI_MCA_orte_tmpdir_base=$(mktemp -d)
export OMPI_MCA_orte_tmpdir_base
trap 'rm -rf "$OMPI_MCA_orte_tmpdir_base"' EXIT

"${MPIRUN:-mpirun}" --timeout 100 --oversubscribe --bind-to none -n "$@" </dev/null
