# The subcommands that read source, in one library that the command loads when it needs them.

include(${PROJECT_SOURCE_DIR}/cmake/Libclang.cmake)
if(NOT TARGET ferry_libclang)
    message(STATUS "ferry: the subcommands that read source are off: they need libclang-dev 17 or later")
    return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(source_objects OBJECT ${sources}) # the fuzzers link them too
target_link_libraries(source_objects PUBLIC tools_common ferry_libclang)
set_target_properties(source_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
ferry_strict(source_objects)
ferry_tool_library(ferry-source)
target_link_libraries(ferry-source PRIVATE source_objects)

# lint finds ferry's headers from where it is, so the build tree has them where an install does.
file(RELATIVE_PATH headers_from_libraries
     ${CMAKE_INSTALL_FULL_LIBDIR}/ferry ${CMAKE_INSTALL_FULL_INCLUDEDIR})
cmake_path(SET headers_here NORMALIZE ${own_libraries_here}/${headers_from_libraries})
if(NOT EXISTS ${headers_here})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${headers_here} SYMBOLIC RESULT linked)
endif()
target_include_directories(source_objects PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(source_objects PRIVATE HEADERS_FROM_LIBRARIES="${headers_from_libraries}")

# Headers for the user's files, not for ours.
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} include/*.h)
foreach(header IN LISTS headers)
    configure_file(${header} ${own_libraries_here}/${header} COPYONLY)
    install(FILES ${header} DESTINATION ${own_libraries}/include)
endforeach()

set(export_map ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(ferry-source PROPERTIES
    LINK_DEPENDS ${export_map} INSTALL_RPATH_USE_LINK_PATH ON)
target_link_options(ferry-source PRIVATE "LINKER:--version-script=${export_map}")
