# For programs that include launch.h: the target opencl_launch, and tests on each driver.
include_guard(GLOBAL)

find_path(FERRY_OPENCL_INCLUDE_DIR CL/cl.h HINTS ${CJSON_INCLUDEDIR} ${CMOCKA_INCLUDEDIR})
if(MINGW AND FERRY_OPENCL_INCLUDE_DIR AND CMAKE_SIZEOF_VOID_P EQUAL 8)
    include(${CMAKE_CURRENT_LIST_DIR}/MinGW.cmake)
endif()
# A machine with only a driver has the loader under its versioned name.
find_library(FERRY_OPENCL_LOADER NAMES OpenCL libOpenCL.so.1
             PATHS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES} /usr/local/cuda/lib64)
find_program(FERRY_OCLGRIND oclgrind)
if(NOT FERRY_OPENCL_INCLUDE_DIR OR NOT FERRY_OPENCL_LOADER)
    message(STATUS "ferry: programs with OpenCL kernels are off: they need ocl-icd-opencl-dev")
    return()
endif()

add_library(opencl_launch INTERFACE)
target_include_directories(opencl_launch INTERFACE ${PROJECT_SOURCE_DIR}/examples)
target_include_directories(opencl_launch SYSTEM INTERFACE ${FERRY_OPENCL_INCLUDE_DIR})
target_link_libraries(opencl_launch INTERFACE ferry::ferry ${FERRY_OPENCL_LOADER})

# Runs a command as the test `name.DRIVER` for each of `drivers`: pocl, pocl_offset, nvidia,
# nvidia_offset, oclgrind, oclgrind_32.
function(ferry_launch_test name drivers)
    if(FERRY_SANITIZE) # drivers leak and race, as far as a sanitizer can tell
        return()
    endif()
    ferry_opencl_vendors(pocl libpocl.so.2)
    ferry_opencl_vendors(nvidia libnvidia-opencl.so.1)
    ferry_opencl_vendors(oclgrind)
    foreach(driver IN LISTS drivers)
        string(REGEX REPLACE "_.*" "" vendor ${driver})
        set(command ${ARGN})
        set(environment OCL_ICD_VENDORS=${${vendor}_vendors}
                        POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)
        if(vendor STREQUAL oclgrind)
            if(NOT FERRY_OCLGRIND OR CMAKE_CROSSCOMPILING)
                continue()
            endif()
            list(PREPEND command ${FERRY_OCLGRIND} --data-races)
        endif()
        if(driver MATCHES _offset)
            list(APPEND environment FERRY_OPENCL_LINKS=offset)
        elseif(driver MATCHES _32)
            list(APPEND environment "OCLGRIND_BUILD_OPTIONS=-triple spir-unknown-unknown")
        endif()
        add_test(NAME ${name}.${driver} COMMAND ${command})
        # Oclgrind exits with success whatever it has found.
        set_tests_properties(${name}.${driver} PROPERTIES
            ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 300
            FAIL_REGULAR_EXPRESSION "OCLGRIND|Invalid (read|write)|data race|Kernel: ")
        if(vendor STREQUAL nvidia)
            set_tests_properties(${name}.${driver} PROPERTIES LABELS "gpu;opencl")
        endif()
    endforeach()
endfunction()
