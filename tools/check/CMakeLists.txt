# ferry check: its part of the command, and the library that it has the program load.

file(GLOB command_sources CONFIGURE_DEPENDS command/*.c)
target_sources(ferry_command PRIVATE ${command_sources})

# libbacktrace comes with gcc, in a folder that other compilers do not search for headers.
find_library(FERRY_LIBBACKTRACE libbacktrace.a HINTS ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES})
cmake_path(GET FERRY_LIBBACKTRACE PARENT_PATH gcc_folder)
find_file(FERRY_BACKTRACE_H backtrace.h HINTS ${gcc_folder}/include)
include(CheckFunctionExists)
check_function_exists(_dl_find_object FERRY_HAVE_DL_FIND_OBJECT)
if(NOT FERRY_LIBBACKTRACE OR NOT FERRY_BACKTRACE_H OR NOT FERRY_HAVE_DL_FIND_OBJECT)
    message(STATUS "ferry: ferry check is off: it needs gcc's libbacktrace, and glibc 2.35")
    return()
endif()
configure_file(${FERRY_BACKTRACE_H} include/backtrace.h COPYONLY)

# A library that is loaded into the checked program, which has no sanitizer and may have any names.
function(ferry_check_library target)
    add_library(${target} SHARED ${ARGN})
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tools)
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
    target_compile_options(${target} PRIVATE -fno-sanitize=all)
    target_link_options(${target} PRIVATE -fno-sanitize=all)
    set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${own_libraries_here})
    ferry_strict(${target})
    add_dependencies(ferry_command ${target})
    install(TARGETS ${target} LIBRARY DESTINATION ${own_libraries})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS preload/*.c engine/*.c opencl/*.c)
ferry_check_library(ferry-check ${sources} tree.c)
target_include_directories(ferry-check SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
target_link_libraries(ferry-check PRIVATE ${FERRY_LIBBACKTRACE})

# Thread variables and calls must not go through the dynamic linker, which itself calls malloc.
set(export_map ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_options(ferry-check PRIVATE -ftls-model=initial-exec -fno-semantic-interposition)
target_link_options(ferry-check PRIVATE
    -static-libgcc "LINKER:-z,now" "LINKER:--version-script=${export_map}")
set_target_properties(ferry-check PROPERTIES LINK_DEPENDS ${export_map})

add_subdirectory(opencl)
add_subdirectory(cuda)
