include(Launch.cmake)
if(NOT TARGET opencl_launch)
    return()
endif()

# The kernel's text goes into the program as a list of bytes.
set(bytes "")
foreach(part tree.cl.h search_tree.cl)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${part})
    file(READ ${part} digits HEX)
    string(REGEX REPLACE ".." "0x\\0," digits ${digits})
    string(APPEND bytes "${digits}\n")
endforeach()
file(CONFIGURE OUTPUT search_tree.cl.inc CONTENT "${bytes}")

add_executable(search_tree_opencl search_tree.c)
target_include_directories(search_tree_opencl PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(search_tree_opencl PRIVATE opencl_launch)
ferry_strict(search_tree_opencl)
lint_if_possible(search_tree_opencl)
ferry_launch_test(example.search_tree_opencl
    "pocl;pocl_offset;oclgrind;oclgrind_32;nvidia;nvidia_offset"
    ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:search_tree_opencl>)
