# The ferry command, and the libraries that it loads. They are built into a tree of the same shape
# as the installed one, so the command finds them the same way in both.

include(CMakeDependentOption)
cmake_dependent_option(FERRY_INFO_ONLY "Build the command with ferry info alone" OFF "NOT WIN32" ON)

set(own_libraries ${CMAKE_INSTALL_LIBDIR}/ferry)
file(RELATIVE_PATH libraries_from_command
     ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/ferry)
cmake_path(SET own_libraries_here NORMALIZE ${PROJECT_BINARY_DIR}/bin/${libraries_from_command})

# A library that the command loads, or has another program load.
function(ferry_tool_library target)
    add_library(${target} MODULE ${ARGN})
    target_link_libraries(${target} PRIVATE tools_common)
    set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${own_libraries_here})
    ferry_strict(${target})
    add_dependencies(ferry_command ${target})
    install(TARGETS ${target} LIBRARY DESTINATION ${own_libraries})
endfunction()

file(GLOB common_sources CONFIGURE_DEPENDS common/*.c)
if(FERRY_INFO_ONLY)
    list(FILTER common_sources EXCLUDE REGEX "/own_library\\.c$")
endif()
add_library(tools_common STATIC ${common_sources})
target_include_directories(tools_common PUBLIC .)
target_compile_definitions(tools_common
    PUBLIC _GNU_SOURCE PRIVATE LIBRARIES_FROM_COMMAND="${libraries_from_command}")
target_link_libraries(tools_common PUBLIC PkgConfig::JANSSON)
set_target_properties(tools_common PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
ferry_strict(tools_common)
ferry_standard_printf(tools_common PUBLIC)

# info asks the back ends more than the public calls do, so it links the library statically.
file(GLOB info_sources CONFIGURE_DEPENDS info/*.c)
add_executable(ferry_command main.c ${info_sources})
target_include_directories(ferry_command PRIVATE ../src)
target_link_libraries(ferry_command PRIVATE tools_common ferry::static ${CMAKE_DL_LIBS})
set_target_properties(ferry_command PROPERTIES
    OUTPUT_NAME ferry RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
ferry_strict(ferry_command)
install(TARGETS ferry_command)

if(FERRY_INFO_ONLY)
    target_sources(ferry_command PRIVATE info_only.c)
else()
    target_sources(ferry_command PRIVATE source_commands.c)
    add_subdirectory(check)
    add_subdirectory(source)
endif()
