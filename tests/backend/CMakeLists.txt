# Calls of the back ends' table that no public call shows on its own.

add_executable(backend_changes_test changes_test.c
    ../support/opencl.c ../support/target.c ../support/test.c)
target_link_libraries(backend_changes_test PRIVATE ferry::static PkgConfig::CMOCKA test_host)
ferry_cuda_test_target(backend_changes_test)
add_dependencies(backend_changes_test cuda_double)

add_test(NAME changes_on_cpu COMMAND backend_changes_test cpu)
add_test(NAME changes_on_cuda COMMAND backend_changes_test cuda)
set_tests_properties(changes_on_cuda PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
ferry_add_test_on_driver(changes_on_double ${double_folder} backend_changes_test ARGS double)

if(WIN32 OR FERRY_SANITIZE OR CMAKE_CROSSCOMPILING)
    return()
endif()

ferry_opencl_vendors(nvidia libnvidia-opencl.so.1)
ferry_opencl_vendors(pocl libpocl.so.2)
foreach(mode address offset)
    set(command backend_changes_test opencl_${mode})
    ferry_add_opencl_test(changes_on_nvidia_${mode} ${nvidia_vendors} "${command}" LABELS gpu)
    ferry_add_opencl_test(changes_on_pocl_${mode} ${pocl_vendors} "${command}")
    # LD_PRELOAD cannot take a path with a space.
    ferry_add_opencl_test(changes_on_opencl_double_${mode} ${no_vendors}
        "backend_changes_test;opencl_double_${mode}"
        WORKING_DIRECTORY $<TARGET_FILE_DIR:opencl_double>
        ENVIRONMENT LD_PRELOAD=./$<TARGET_FILE_NAME:opencl_double>)
endforeach()
if(FERRY_OCLGRIND)
    ferry_add_oclgrind_tests(changes backend_changes_test)
endif()
