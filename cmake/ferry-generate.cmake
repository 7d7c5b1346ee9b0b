# ferry_generate_opencl(target HEADER file OUTPUT file [TYPES name...] [FLAGS flag...] [DEPENDS file...])
#
# Adds a target that keeps OUTPUT up to date with `ferry gen --opencl HEADER`.
function(ferry_generate_opencl target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;OUTPUT" "TYPES;FLAGS;DEPENDS")
    if(NOT arg_HEADER OR NOT arg_OUTPUT OR DEFINED arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "usage: ferry_generate_opencl(target HEADER file OUTPUT file "
                            "[TYPES name...] [FLAGS flag...] [DEPENDS file...])")
    endif()
    if(NOT TARGET ferry::command)
        message(FATAL_ERROR "ferry_generate_opencl needs the ferry command: "
                            "build ferry with FERRY_BUILD_TOOLS=ON")
    endif()
    cmake_path(ABSOLUTE_PATH arg_HEADER BASE_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    cmake_path(ABSOLUTE_PATH arg_OUTPUT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    cmake_path(GET arg_OUTPUT PARENT_PATH folder)
    list(TRANSFORM arg_TYPES PREPEND --type=)

    # Through a second file, so that a failed run leaves nothing that looks up to date.
    add_custom_command(
        OUTPUT "${arg_OUTPUT}"
        COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
        COMMAND ferry::command gen --opencl "${arg_HEADER}" ${arg_TYPES} -- ${arg_FLAGS}
                > "${arg_OUTPUT}.new"
        COMMAND "${CMAKE_COMMAND}" -E rename "${arg_OUTPUT}.new" "${arg_OUTPUT}"
        DEPENDS ferry::command "${arg_HEADER}" ${arg_DEPENDS}
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
        VERBATIM COMMAND_EXPAND_LISTS)
    add_custom_target(${target} ALL DEPENDS "${arg_OUTPUT}")
endfunction()
