foreach(example two_nodes search_tree jagged_rows json_document watchdog)
    ferry_program(${example} KERNELS ${example}.c)
    ferry_program_test(example.${example} ${example})
endforeach()

include(opencl/Launch.cmake)
if(TARGET opencl_launch)
    # The kernel's text goes into the program as a list of bytes.
    set(bytes "")
    foreach(part opencl/tree.cl.h opencl/search_tree.cl)
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${part})
        file(READ ${part} digits HEX)
        string(REGEX REPLACE ".." "0x\\0," digits ${digits})
        string(APPEND bytes "${digits}\n")
    endforeach()
    file(CONFIGURE OUTPUT search_tree.cl.inc CONTENT "${bytes}")

    add_executable(search_tree_opencl opencl/search_tree.c)
    target_include_directories(search_tree_opencl PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(search_tree_opencl PRIVATE opencl_launch)
    ferry_strict(search_tree_opencl)
    ferry_launch_test(example.search_tree_opencl
        "pocl;pocl_offset;oclgrind;oclgrind_32;nvidia;nvidia_offset"
        $<TARGET_FILE:search_tree_opencl>)
endif()
