ferry_program(ferry_bench
    KERNELS digest.c raw.c
    SOURCES main.c measure.c report.c stopwatch.c table.c workload.c
            hash_table.c jagged.c json.c nodes.c scene.c)
target_compile_definitions(ferry_bench PRIVATE $<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
ferry_program_test(bench.quick ferry_bench --quick)

find_package(Threads REQUIRED)
ferry_program(ferry_bench_memory
    KERNELS raw.c memory/relaunch.c memory/runtime.c
    SOURCES stopwatch.c table.c memory/main.c memory/rows.c
            memory/copies.c memory/holding.c memory/lookups.c memory/pairs.c
            ${PROJECT_SOURCE_DIR}/tests/support/churn.c)
target_include_directories(ferry_bench_memory PRIVATE . ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(ferry_bench_memory PRIVATE $<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
target_link_libraries(ferry_bench_memory PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
ferry_program_test(bench.memory ferry_bench_memory --quick)

add_executable(ferry_bench_opencl opencl.c stopwatch.c table.c)
target_include_directories(ferry_bench_opencl PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_compile_definitions(ferry_bench_opencl PRIVATE _GNU_SOURCE)
target_link_libraries(ferry_bench_opencl PRIVATE ferry::ferry)
ferry_strict(ferry_bench_opencl)
if(NOT FERRY_SANITIZE)
    ferry_opencl_vendors(pocl libpocl.so.2)
    add_test(NAME bench.opencl COMMAND ferry_bench_opencl --quick)
    set_tests_properties(bench.opencl PROPERTIES
        ENVIRONMENT OCL_ICD_VENDORS=${pocl_vendors} SKIP_RETURN_CODE 77)
endif()

if(TARGET mpi_ranks)
    ferry_program(ferry_bench_mpi KERNELS mpi/main.c SOURCES stopwatch.c)
    target_include_directories(ferry_bench_mpi PRIVATE .)
    target_compile_definitions(ferry_bench_mpi PRIVATE $<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
    target_link_libraries(ferry_bench_mpi PRIVATE mpi_ranks)
endif()
if(ferry_mpirun)
    add_test(NAME bench.mpi COMMAND ${ferry_mpirun} 2 $<TARGET_FILE:ferry_bench_mpi> --quick)
    set_tests_properties(bench.mpi PROPERTIES ENVIRONMENT EXAMPLE_DEVICE=cpu)
endif()

add_subdirectory(check)
