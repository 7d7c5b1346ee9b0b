find_package(Threads REQUIRED)
include_directories(.)
add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)

ferry_program(ferry_bench
    KERNELS raw.c memory/relaunch.c memory/runtime.c shapes/digest.c trip/kernels.c
    SOURCES main.c children.c opencl.c random.c report.c stopwatch.c workload.c
            calls/argument_taker.c calls/blocks.c calls/bytes.c calls/command.c calls/devices.c
            calls/mirrors.c
            memory/command.c memory/copies.c memory/holding.c memory/lookups.c memory/mirrors.c
            memory/pairs.c
            shapes/cliffs.c shapes/command.c shapes/demo.c shapes/first.c shapes/session.c
            shapes/fragments.c shapes/hash_table.c shapes/jagged.c shapes/json.c shapes/mixed.c
            shapes/node_copies.c shapes/nodes.c shapes/octree.c shapes/scene.c shapes/slabs.c
            shapes/sparse.c shapes/trie.c shapes/xml.c
            trip/command.c trip/graph.c trip/tree.c)
target_link_libraries(ferry_bench PRIVATE m Threads::Threads)
foreach(command shapes first cliffs trip calls memory demo)
    ferry_program_test(bench.${command} ferry_bench ${command} --quick)
endforeach()

# build_against.sh may have put this folder into an older tree.
if(PROJECT_VERSION VERSION_GREATER_EQUAL 0.2)
    target_sources(ferry_bench PRIVATE steps/changes.c steps/command.c steps/exchange.c steps/loop.c)
    ferry_kernels(ferry_bench steps/kernels.c steps/particles.c)
    target_compile_definitions(ferry_bench PRIVATE HAVE_STEPS)
    ferry_program_test(bench.steps ferry_bench steps --quick)
    target_sources(ferry_bench PRIVATE cpp/command.cpp)
    ferry_program_test(bench.cpp ferry_bench cpp --quick)
endif()

include(${PROJECT_SOURCE_DIR}/examples/opencl/Launch.cmake)
if(TARGET opencl_launch)
    target_compile_definitions(ferry_bench PRIVATE HAVE_OPENCL)
    target_link_libraries(ferry_bench PRIVATE opencl_launch)
    ferry_launch_test(bench.shapes pocl ferry_bench shapes --quick --device opencl trie xml)
    ferry_launch_test(bench.calls pocl ferry_bench calls --quick --device opencl)
    ferry_launch_test(bench.opencl pocl ferry_bench opencl --quick --device cpu)
endif()

if(TARGET mpi_ranks)
    ferry_kernels(ferry_bench mpi.c)
    target_compile_definitions(ferry_bench PRIVATE HAVE_MPI)
    target_link_libraries(ferry_bench PRIVATE mpi_ranks)
endif()
if(ferry_mpirun)
    add_test(NAME bench.mpi
             COMMAND ${ferry_mpirun} 2 $<TARGET_FILE:ferry_bench> mpi --quick --device cpu)
endif()

find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(Python3_FOUND AND NOT CMAKE_CROSSCOMPILING)
    add_test(NAME bench.scripts COMMAND Python3::Interpreter
        ${CMAKE_CURRENT_SOURCE_DIR}/scripts_test.py $<TARGET_FILE:ferry_bench>)
endif()

add_subdirectory(check)
