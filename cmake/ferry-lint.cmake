# ferry_lint_descriptions(target [SOURCES file...])
#
# Fails the target's build if one of its descriptions leaves out a pointer.
function(ferry_lint_descriptions target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" SOURCES)
    if(NOT TARGET ${target} OR DEFINED arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "usage: ferry_lint_descriptions(target [SOURCES file...])")
    endif()
    if(NOT TARGET ferry::command)
        message(FATAL_ERROR "ferry_lint_descriptions needs the ferry command: "
                            "build ferry with FERRY_BUILD_TOOLS=ON")
    endif()
    get_target_property(type ${target} TYPE)
    if(type MATCHES "^(OBJECT|INTERFACE)_LIBRARY$|^UTILITY$")
        message(FATAL_ERROR "ferry_lint_descriptions needs a target that is linked: name one that "
                            "uses ${target}, and give the files as SOURCES")
    endif()
    if(NOT arg_SOURCES)
        set(arg_SOURCES "$<FILTER:$<TARGET_PROPERTY:${target},SOURCES>,INCLUDE,[.](c|C|cc|cpp|cxx|cu)$>")
    endif()

    # The link follows any change to a source or a header, and is tried again after a failure.
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS ON)
    add_custom_command(
        TARGET ${target} PRE_LINK
        COMMAND ferry::command lint --only undescribed-pointer -p "${CMAKE_BINARY_DIR}"
                "${arg_SOURCES}"
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
        VERBATIM COMMAND_EXPAND_LISTS)
endfunction()
