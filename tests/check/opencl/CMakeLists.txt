# ferry check on real OpenCL drivers, and its look at OpenCL C.

add_executable(check_cl_source source_test.c ${PROJECT_SOURCE_DIR}/tools/check/opencl/source.c)
target_include_directories(check_cl_source PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(check_cl_source PRIVATE PkgConfig::CMOCKA)
ferry_strict(check_cl_source)
add_test(NAME check.cl_source COMMAND check_cl_source)

include(${PROJECT_SOURCE_DIR}/examples/opencl/Launch.cmake)
# A program with a sanitizer lets no other library load before that.
if(NOT TARGET opencl_launch OR NOT TARGET ferry-check OR FERRY_SANITIZE)
    return()
endif()

set(ferry $<TARGET_FILE:ferry_command>)
ferry_opencl_vendors(pocl libpocl.so.2)
ferry_opencl_vendors(nvidia libnvidia-opencl.so.1)

add_custom_target(check_opencl_programs)
function(ferry_opencl_program name source)
    add_executable(${name} ${source})
    target_include_directories(${name} SYSTEM PRIVATE ${FERRY_OPENCL_INCLUDE_DIR})
    target_compile_definitions(${name} PRIVATE _GNU_SOURCE ${ARGN})
    target_compile_options(${name} PRIVATE -g -O0)
    if(name MATCHES "dlopen|dlsym")
        target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
    else()
        target_link_libraries(${name} PRIVATE ${FERRY_OPENCL_LOADER})
    endif()
    add_dependencies(check_opencl_programs ${name})
endfunction()

# Runs a command as the test `check.NAME.DRIVER` for each of `drivers`.
function(ferry_opencl_check_test name drivers)
    foreach(driver IN LISTS drivers)
        set(test check.${name}.${driver})
        set(environment OCL_ICD_VENDORS=${${driver}_vendors} FERRY_TEST_SHORT=1
                        POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/opencl/cache)
        add_test(NAME ${test} COMMAND ${ARGN})
        set_tests_properties(${test} PROPERTIES
            ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 120 LABELS check)
        if(driver STREQUAL nvidia)
            set_property(TEST ${test} APPEND PROPERTY LABELS gpu)
        endif()
    endforeach()
endfunction()

# ferry check, given the further arguments, must succeed with not even a warning.
function(ferry_opencl_clean_test name)
    ferry_opencl_check_test(${name} pocl ${ferry} check ${ARGN})
    set_tests_properties(check.${name}.pocl PROPERTIES FAIL_REGULAR_EXPRESSION ": warning: ")
endfunction()

file(GLOB faults CONFIGURE_DEPENDS faults/*.c)
foreach(source IN LISTS faults)
    cmake_path(GET source STEM name)
    ferry_opencl_program(check_${name} ${source})
    ferry_opencl_program(check_${name}_fixed ${source} FIXED)
    ferry_opencl_check_test(${name} "pocl;nvidia" ${PROJECT_SOURCE_DIR}/tests/check/fault.sh
        ${ferry} ${source} $<TARGET_FILE:check_${name}> $<TARGET_FILE:check_${name}_fixed>)
endforeach()
# A kernel that faults can stall every other process on the card.
foreach(name argument_released_before_launch clone_keeps_released_argument host_pointer_in_struct
             svm_freed_in_flight svm_listed_freed_in_flight)
    set_tests_properties(check.cl_${name}.nvidia PROPERTIES RUN_SERIAL ON)
endforeach()

foreach(name correct dlsym kernels)
    ferry_opencl_program(check_cl_${name} ${name}_test.c)
    ferry_strict(check_cl_${name})
endforeach()
ferry_opencl_check_test(cl_dlsym pocl ${ferry} check -- $<TARGET_FILE:check_cl_dlsym>)
set_tests_properties(check.cl_dlsym.pocl PROPERTIES PASS_REGULAR_EXPRESSION "dlsym is unchanged")
ferry_opencl_clean_test(cl_correct $<TARGET_FILE:check_cl_correct>)
ferry_opencl_clean_test(cl_kernels $<TARGET_FILE:check_cl_kernels>)

if(FERRY_BUILD_EXAMPLES)
    ferry_opencl_clean_test(search_tree $<TARGET_FILE:search_tree_opencl>)
endif()
foreach(mode address offset)
    foreach(topic links pull copy)
        ferry_opencl_clean_test(${topic}_${mode}
            $<TARGET_FILE:conformance> opencl_${mode} ${topic})
    endforeach()
endforeach()
