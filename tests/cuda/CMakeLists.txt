# The CUDA back end: on a double of the driver, against cuda.h, and on a GPU.

function(ferry_cuda_test_target target)
    target_include_directories(${target} PRIVATE . ${PROJECT_SOURCE_DIR}/src)
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
    ferry_strict(${target})
endfunction()

# A library named like the driver, in a folder named like the target.
function(ferry_add_driver target)
    add_library(${target} SHARED ${ARGN})
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME cuda
        SOVERSION 1
        C_VISIBILITY_PRESET hidden
        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${target})
    ferry_cuda_test_target(${target})
endfunction()

# Builds NAME_test.c as cuda_NAME_test, with any further libraries.
function(ferry_add_cuda_program name)
    add_executable(cuda_${name}_test ${name}_test.c)
    target_link_libraries(cuda_${name}_test PRIVATE ferry::ferry PkgConfig::CMOCKA ${ARGN})
    ferry_cuda_test_target(cuda_${name}_test)
endfunction()

# Runs a command with the driver that is in `folder`.
function(ferry_add_driver_test name folder)
    add_test(NAME cuda_${name} COMMAND ${ARGN})
    set_tests_properties(cuda_${name} PROPERTIES
        ENVIRONMENT "LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/${folder}")
    set_property(TEST cuda_${name} APPEND PROPERTY ENVIRONMENT OCL_ICD_VENDORS=${no_vendors})
endfunction()

ferry_add_driver(cuda_double
    double/access.c double/context.c double/memory.c double/streams.c)
target_link_libraries(cuda_double PRIVATE pthread)

add_library(cuda_test_program STATIC program.c)
target_link_libraries(cuda_test_program PUBLIC ferry::ferry PkgConfig::CMOCKA cuda_double pthread)
ferry_cuda_test_target(cuda_test_program)

foreach(name blocks copy device memory ordering process where)
    ferry_add_cuda_program(${name} cuda_test_program)
    ferry_add_driver_test(${name} cuda_double cuda_${name}_test)
endforeach()

ferry_add_driver_test(process_split cuda_double cuda_process_test)
set_property(TEST cuda_process_split APPEND PROPERTY ENVIRONMENT DOUBLE_NO_UVA=1)

# Loads the driver itself, so it is not linked to it.
ferry_add_cuda_program(late_driver ${CMAKE_DL_LIBS})
add_dependencies(cuda_late_driver_test cuda_double)
ferry_add_driver_test(late_driver cuda_double cuda_late_driver_test)

# The loader stops at an empty file, so the driver is missing even on a machine that has one.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/cuda_missing/libcuda.so.1 "")
ferry_add_driver(cuda_old old_driver.c)
ferry_add_cuda_program(no_driver)
add_dependencies(cuda_no_driver_test cuda_old)
ferry_add_driver_test(no_driver cuda_missing cuda_no_driver_test "no CUDA driver")
ferry_add_driver_test(old_driver cuda_old cuda_no_driver_test "too old")

# An older cuda.h lacks some of the errors that ferry knows.
find_package(CUDAToolkit 12.8 QUIET)
if(CUDAToolkit_FOUND)
    ferry_add_cuda_program(declarations)
    target_include_directories(cuda_declarations_test SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
    add_test(NAME cuda_declarations COMMAND cuda_declarations_test)
endif()

if(FERRY_HAVE_CUDA)
    add_executable(cuda_gpu_test gpu_test.cu)
    target_link_libraries(cuda_gpu_test PRIVATE ferry::ferry pthread ${CMAKE_DL_LIBS})
    ferry_strict(cuda_gpu_test)
    add_test(NAME cuda_gpu COMMAND cuda_gpu_test)
    set_tests_properties(cuda_gpu PROPERTIES LABELS gpu SKIP_RETURN_CODE 77 RUN_SERIAL ON)
    # These provoke driver errors, which compute-sanitizer would report.
    foreach(case implicit_capture too_much reset fault)
        add_test(NAME cuda_gpu_${case} COMMAND cuda_gpu_test ${case})
        set_tests_properties(cuda_gpu_${case} PROPERTIES
            LABELS "gpu;destructive" SKIP_RETURN_CODE 77)
    endforeach()
endif()
