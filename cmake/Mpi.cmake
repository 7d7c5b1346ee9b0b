# For programs that include mpi/ranks.h: the target mpi_ranks, and ferry_mpirun if tests can run them.

if(FERRY_SANITIZE OR CMAKE_CROSSCOMPILING) # MPI leaks and races, as far as a sanitizer can tell
    return()
endif()
find_package(MPI QUIET COMPONENTS C)
if(NOT MPI_C_FOUND)
    message(STATUS "ferry: MPI programs are off: they need libopenmpi-dev")
    return()
endif()

add_library(mpi_ranks INTERFACE)
target_link_libraries(mpi_ranks INTERFACE MPI::MPI_C)
# nvcc compiles C++, in which mpi.h would bring in bindings that need another library.
target_compile_definitions(mpi_ranks INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

execute_process(COMMAND ${MPIEXEC_EXECUTABLE} --version OUTPUT_VARIABLE launcher ERROR_QUIET)
if(launcher MATCHES "Open ?(MPI|RTE)")
    set(ferry_mpirun env MPIRUN=${MPIEXEC_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/mpirun-here.sh)
endif()
