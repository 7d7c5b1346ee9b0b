# The CUDA back end: on a double of the driver, and against cuda.h.

function(ferry_cuda_test_target target)
    target_include_directories(${target} PRIVATE
        . .. ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
    ferry_strict(${target})
endfunction()

# A library named like the driver, in a folder named like the target.
function(ferry_add_driver target)
    add_library(${target} SHARED ${ARGN})
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target})
    file(MAKE_DIRECTORY ${folder})
    set_target_properties(${target} PROPERTIES
        LIBRARY_OUTPUT_DIRECTORY ${folder}
        RUNTIME_OUTPUT_DIRECTORY ${folder}
        ARCHIVE_OUTPUT_DIRECTORY ${folder})
    if(WIN32)
        set_target_properties(${target} PROPERTIES OUTPUT_NAME nvcuda PREFIX "")
        # ferry looks up cuInit, as in the real driver. A 32-bit test links to cuInit@4.
        target_link_options(${target} PRIVATE LINKER:--add-stdcall-alias -static-libgcc)
    else()
        set_target_properties(${target} PROPERTIES
            OUTPUT_NAME cuda SOVERSION 1 C_VISIBILITY_PRESET hidden)
    endif()
    ferry_cuda_test_target(${target})
endfunction()

# Builds NAME_test.c as cuda_NAME_test, with any further libraries.
function(ferry_add_cuda_program name)
    add_executable(cuda_${name}_test ${name}_test.c)
    target_link_libraries(cuda_${name}_test PRIVATE ferry::ferry PkgConfig::CMOCKA ${ARGN})
    ferry_cuda_test_target(cuda_${name}_test)
endfunction()

# Runs a program, with any further arguments, on the driver that is in `folder`.
function(ferry_add_driver_test name folder program)
    ferry_add_test_on_driver(cuda_${name} ${CMAKE_CURRENT_BINARY_DIR}/${folder} ${program}
        ARGS ${ARGN})
endfunction()

set(double_folder ${CMAKE_CURRENT_BINARY_DIR}/cuda_double PARENT_SCOPE)
ferry_add_driver(cuda_double
    double/access.c double/context.c double/memory.c double/modules.c double/streams.c
    ../support/double/system_${test_system}.c)
target_link_libraries(cuda_double PRIVATE Threads::Threads)

add_library(cuda_test_program STATIC program.c)
target_link_libraries(cuda_test_program PUBLIC
    ferry::ferry PkgConfig::CMOCKA cuda_double test_host)
ferry_cuda_test_target(cuda_test_program)

foreach(name blocks copy device memory ordering process where)
    ferry_add_cuda_program(${name} cuda_test_program)
    ferry_add_driver_test(${name} cuda_double cuda_${name}_test)
endforeach()

ferry_add_driver_test(process_split cuda_double cuda_process_test)
set_property(TEST cuda_process_split APPEND PROPERTY ENVIRONMENT DOUBLE_NO_UVA=1)

# Loads the driver itself, so it is not linked to it.
ferry_add_cuda_program(late_driver test_host)
add_dependencies(cuda_late_driver_test cuda_double)
ferry_add_driver_test(late_driver cuda_double cuda_late_driver_test)

# The loader stops at an empty file, so the driver is missing even on a machine that has one.
foreach(driver libcuda.so.1 nvcuda.dll)
    file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/cuda_missing/${driver} "")
endforeach()
ferry_add_driver(cuda_old old_driver.c)
ferry_add_cuda_program(no_driver)
add_dependencies(cuda_no_driver_test cuda_old)
ferry_add_driver_test(no_driver cuda_missing cuda_no_driver_test "no CUDA driver")
ferry_add_driver_test(old_driver cuda_old cuda_no_driver_test "too old")

# An older cuda.h lacks some of the errors that ferry knows.
find_package(CUDAToolkit 12.8 QUIET)
if(CUDAToolkit_FOUND AND NOT CMAKE_CROSSCOMPILING)
    ferry_add_cuda_program(declarations)
    target_include_directories(cuda_declarations_test SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
    add_test(NAME cuda_declarations COMMAND cuda_declarations_test)
endif()
