# What ferry does when the host or a driver fails it, and what it leaves behind.

# Any further arguments are libraries.
function(ferry_faults_target target)
    target_include_directories(${target} PRIVATE
        ${PROJECT_SOURCE_DIR}/include ${CMOCKA_INCLUDE_DIRS})
    target_link_libraries(${target} PRIVATE ${ARGN})
    ferry_cuda_test_target(${target})
endfunction()

function(ferry_add_faults_test name program)
    ferry_add_test_on_driver(faults_${name} ${double_folder} faults_${program}_test ARGS ${ARGN})
    set_tests_properties(faults_${name} PROPERTIES TIMEOUT 600)
endfunction()

add_library(faults_scene OBJECT scene.c)
set_target_properties(faults_scene PROPERTIES POSITION_INDEPENDENT_CODE ON)
ferry_faults_target(faults_scene)

# The static library, with its requests to the system going through the ledger.
add_library(faults_ledger OBJECT injector.c ledger.c rig.c)
ferry_faults_target(faults_ledger)
target_link_libraries(faults_ledger PUBLIC ferry::static test_host)
foreach(call malloc calloc aligned_alloc realloc free mmap munmap tsearch fopen pthread_create)
    target_link_options(faults_ledger INTERFACE LINKER:--wrap=${call})
endforeach()

add_library(faults_doubles OBJECT rigs_double.c)
ferry_faults_target(faults_doubles)
target_link_libraries(faults_doubles PUBLIC ferry::static cuda_double opencl_double)

add_executable(faults_sweep_test sweep_test.c loop.c steps.c trial.c)
ferry_faults_target(faults_sweep_test faults_ledger faults_doubles faults_scene)

# Each rig tries one request in so many. `faults_sweep_test RIG` tries them all.
if(FERRY_SANITIZE MATCHES thread)
    set(strides cuda:101 opencl_offset:61)
elseif(FERRY_SANITIZE)
    set(strides cpu:5 cpu_unpooled:7 cuda:29 cuda_attached:61 opencl_address:17 opencl_offset:19)
else()
    set(strides cpu:2 cpu_unpooled:3 cpu_audited:5 cuda:5 cuda_split:23 cuda_attached:17
        cuda_per_thread:29 opencl_address:3 opencl_offset:5 opencl_skewed:11 opencl_attached:11)
endif()
foreach(pair IN LISTS strides)
    string(REGEX MATCH "(.+):(.+)" pair ${pair})
    ferry_add_faults_test(sweep_${CMAKE_MATCH_1} sweep ${CMAKE_MATCH_1} ${CMAKE_MATCH_2})
endforeach()

add_executable(faults_tables_test tables_test.c
    ../random/graph.c ../random/shapes.c ../random/wiring.c)
ferry_faults_target(faults_tables_test ferry::static PkgConfig::CMOCKA test_host)
target_link_options(faults_tables_test PRIVATE
    LINKER:--wrap=fy_arena_take LINKER:--wrap=fy_cursor_take)
if(FERRY_SANITIZE)
    add_test(NAME faults_tables COMMAND faults_tables_test 13 97)
else()
    add_test(NAME faults_tables COMMAND faults_tables_test 1 97)
endif()

add_executable(faults_flat_test flat_test.c)
ferry_faults_target(faults_flat_test faults_ledger faults_doubles faults_scene)
foreach(rig cpu cuda opencl_address opencl_offset)
    ferry_add_faults_test(flat_${rig} flat ${rig})
endforeach()

add_executable(faults_pages_test pages_test.c)
ferry_faults_target(faults_pages_test ferry::static)
add_test(NAME faults_pages COMMAND faults_pages_test)

# The shared library stays loaded, and a copy inside a plug-in goes with that.
add_executable(faults_unload_test unload_test.c)
ferry_faults_target(faults_unload_test test_host ${CMAKE_DL_LIBS})
foreach(library ferry static)
    add_library(faults_plugin_${library} MODULE plugin.c)
    ferry_faults_target(faults_plugin_${library} faults_scene ferry::${library})
    add_dependencies(faults_unload_test faults_plugin_${library})
    add_test(NAME faults_unload_${library}
        COMMAND faults_unload_test $<TARGET_FILE:faults_plugin_${library}>)
endforeach()

# A sanitizer's own locks may be taken at a fork, and drivers leak, as far as it can tell.
if(FERRY_SANITIZE)
    return()
endif()

add_executable(faults_fork_test fork_test.c)
ferry_faults_target(faults_fork_test faults_scene ferry::ferry test_host)
add_test(NAME faults_fork COMMAND faults_fork_test)

# With no double in the program, ferry loads the system's OpenCL.
add_executable(faults_flat_pocl_test flat_test.c rigs_real.c)
ferry_faults_target(faults_flat_pocl_test faults_ledger faults_scene)
ferry_opencl_vendors(pocl libpocl.so.2)
foreach(mode address offset)
    ferry_add_opencl_test(faults_flat_pocl_${mode} ${pocl_vendors} "faults_flat_pocl_test;${mode}")
endforeach()
