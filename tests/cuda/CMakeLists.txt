# A library named like the driver, in a folder of its own for LD_LIBRARY_PATH to choose.
function(add_driver target)
    add_library(${target} SHARED ${ARGN})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                          LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${target})
    target_include_directories(${target} PUBLIC . ${PROJECT_SOURCE_DIR}/src)
    target_compile_definitions(${target} PUBLIC _GNU_SOURCE)
endfunction()

find_package(Threads REQUIRED)
add_driver(cuda_double double/context.c double/memory.c double/streams.c)
target_link_libraries(cuda_double PUBLIC Threads::Threads)
