foreach(example two_nodes search_tree jagged_rows json_document watchdog)
    ferry_program(${example} KERNELS ${example}.c)
    ferry_program_test(example.${example} ${example})
    lint_if_possible(${example})
endforeach()

ferry_program(simulation KERNELS simulation/main.c)
ferry_program_test(example.simulation simulation)
ferry_program_test(example.simulation.split simulation --split)
lint_if_possible(simulation)

add_subdirectory(cpp)
add_subdirectory(opencl)

if(TARGET mpi_ranks)
    ferry_program(mpi_degrees KERNELS mpi/degrees.c)
    target_link_libraries(mpi_degrees PRIVATE mpi_ranks)
    ferry_program(mpi_simulation KERNELS mpi/simulation.c)
    target_link_libraries(mpi_simulation PRIVATE mpi_ranks)
    lint_if_possible(mpi_degrees mpi_simulation)
endif()
if(ferry_mpirun)
    ferry_program_test(mpi.example ${ferry_mpirun} 3 $<TARGET_FILE:mpi_degrees>)
    ferry_program_test(mpi.simulation ${ferry_mpirun} 3 $<TARGET_FILE:mpi_simulation>)

    set(check_logs ${CMAKE_CURRENT_SOURCE_DIR}/mpi/check_logs.sh $<TARGET_FILE:ferry_command>)
    if(TARGET ferry-check AND TARGET opencl_launch)
        ferry_launch_test(mpi.logs pocl
            ${check_logs} $<TARGET_FILE:search_tree_opencl> ${ferry_mpirun})
    endif()
    if(TARGET ferry-check-cuda AND FERRY_HAVE_CUDA)
        add_test(NAME mpi.logs.cuda
                 COMMAND ${check_logs} $<TARGET_FILE:mpi_degrees> ${ferry_mpirun})
        set_tests_properties(mpi.logs.cuda PROPERTIES
            ENVIRONMENT EXAMPLE_DEVICE=cuda LABELS "gpu;check" SKIP_RETURN_CODE 77)
    endif()
endif()
