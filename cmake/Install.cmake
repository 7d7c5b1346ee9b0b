# Headers, both libraries, and find_package and pkg-config files that work wherever the prefix is
# moved.

include(CMakePackageConfigHelpers)

set(ferry_config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ferry)

install(TARGETS ferry ferry_static EXPORT ferry-targets)
install(DIRECTORY include/ TYPE INCLUDE FILES_MATCHING PATTERN "*.h" PATTERN "*.hpp")
install(FILES LICENSE TYPE DOC)
install(DIRECTORY docs/ TYPE DOC)
install(EXPORT ferry-targets NAMESPACE ferry:: DESTINATION ${ferry_config_dir})

write_basic_package_version_file(ferry-config-version.cmake COMPATIBILITY SameMajorVersion)
file(RELATIVE_PATH ferry_config_to_bin
     ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/ferry ${CMAKE_INSTALL_FULL_BINDIR})
configure_file(cmake/ferry-config.cmake.in package/ferry-config.cmake @ONLY)
install(FILES cmake/ferry-generate.cmake cmake/ferry-lint.cmake
              ${PROJECT_BINARY_DIR}/package/ferry-config.cmake
              ${PROJECT_BINARY_DIR}/ferry-config-version.cmake
        DESTINATION ${ferry_config_dir})

file(RELATIVE_PATH ferry_pc_to_include
     ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(TRANSFORM ferry_system_libraries PREPEND -l OUTPUT_VARIABLE ferry_pc_libraries)
list(JOIN ferry_pc_libraries " " ferry_pc_libraries)
configure_file(cmake/ferry.pc.in ferry.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ferry.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
