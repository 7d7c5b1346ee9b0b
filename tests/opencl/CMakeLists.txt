# The OpenCL back end: against CL/cl.h, with no driver, on a double, and the conformance suite on each
# driver.

find_path(FERRY_OPENCL_INCLUDE_DIR CL/cl.h HINTS ${CMOCKA_INCLUDE_DIRS} ${CMOCKA_INCLUDEDIR})
if(FERRY_OPENCL_INCLUDE_DIR AND NOT CMAKE_CROSSCOMPILING)
    add_library(opencl_declarations_test OBJECT declarations_test.c)
    target_include_directories(opencl_declarations_test PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_include_directories(opencl_declarations_test SYSTEM PRIVATE ${FERRY_OPENCL_INCLUDE_DIR})
    ferry_strict(opencl_declarations_test)
endif()

add_executable(opencl_no_driver_test no_driver_test.c)
target_link_libraries(opencl_no_driver_test PRIVATE ferry::ferry)
ferry_strict(opencl_no_driver_test)
add_test(NAME opencl_no_driver COMMAND opencl_no_driver_test "no OpenCL")
set_tests_properties(opencl_no_driver PROPERTIES ENVIRONMENT OCL_ICD_VENDORS=${no_vendors})

# Wine's OpenCL.dll is found before any other, and passes a 64-bit program on to Linux's drivers.
if(WIN32)
    if(CMAKE_SIZEOF_VOID_P EQUAL 8 AND NOT FERRY_BUILD_EXAMPLES)
        add_subdirectory(${PROJECT_SOURCE_DIR}/examples/opencl example)
    endif()
    return()
endif()

# The system's loader stops at an empty file.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/missing/libOpenCL.so.1 "")
add_test(NAME opencl_no_loader COMMAND opencl_no_driver_test "no OpenCL loader")
set_tests_properties(opencl_no_loader PROPERTIES
    ENVIRONMENT LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/missing)

add_library(opencl_double SHARED
    double/commands.c double/kernels.c double/objects.c double/queries.c
    ../support/double/system_posix.c)
set_target_properties(opencl_double PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(opencl_double PRIVATE Threads::Threads)
ferry_cuda_test_target(opencl_double)

add_executable(opencl_double_test double_test.c)
target_link_libraries(opencl_double_test PRIVATE
    ferry::ferry PkgConfig::CMOCKA opencl_double test_host)
ferry_cuda_test_target(opencl_double_test)
foreach(mode address offset)
    add_test(NAME opencl_double_${mode} COMMAND opencl_double_test)
    set_tests_properties(opencl_double_${mode} PROPERTIES ENVIRONMENT FERRY_OPENCL_LINKS=${mode})
endforeach()

# Drivers leak and race, as far as a sanitizer can tell. A cross build has none for its machine.
if(FERRY_SANITIZE OR CMAKE_CROSSCOMPILING)
    return()
endif()

# Runs `command` on the driver in the folder `vendors`. Further arguments are test properties. One
# process takes all topics, since a driver is slow to start.
function(ferry_add_opencl_test name vendors command)
    add_test(NAME ${name} COMMAND ${command})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77 ${ARGN})
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT
        OCL_ICD_VENDORS=${vendors} POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)
endfunction()

ferry_opencl_vendors(nvidia libnvidia-opencl.so.1)
ferry_opencl_vendors(pocl libpocl.so.2)
foreach(mode address offset)
    ferry_add_opencl_test(conformance_on_nvidia_${mode} ${nvidia_vendors}
        "conformance;opencl_${mode}" LABELS gpu)
    set_property(TEST conformance_on_nvidia_${mode} APPEND PROPERTY LABELS opencl)
    ferry_add_opencl_test(conformance_on_pocl_${mode} ${pocl_vendors}
        "conformance;opencl_${mode}" ENVIRONMENT FERRY_TEST_SHORT=1)
endforeach()

# Oclgrind exits with success whatever it has found, so its words are what fails a test.
function(ferry_add_oclgrind_tests name program)
    set(run ${FERRY_OCLGRIND} --global-mem-size 268435456 $<TARGET_FILE:${program}>)
    set(diagnostic "Oclgrind|OCLGRIND|Invalid (read|write)|unaligned|Kernel: ")
    foreach(target oclgrind oclgrind_32)
        ferry_add_opencl_test(${name}_on_${target} ${no_vendors} "${run};${target}"
            ENVIRONMENT FERRY_TEST_SHORT=1 FAIL_REGULAR_EXPRESSION ${diagnostic})
    endforeach()
endfunction()

find_program(FERRY_OCLGRIND oclgrind)
if(FERRY_OCLGRIND)
    ferry_add_oclgrind_tests(conformance conformance)
endif()
