# ferry info as a program of its own, for machines that the rest of the command is not built for.

if(NOT TARGET PkgConfig::JANSSON OR WIN32)
    return()
endif()

set(tools ${PROJECT_SOURCE_DIR}/tools)
file(GLOB sources CONFIGURE_DEPENDS ${tools}/common/*.c ${tools}/info/*.c)
add_executable(ferry_info ${sources})
target_include_directories(ferry_info PRIVATE ${tools} ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(ferry_info PRIVATE _GNU_SOURCE info_main=main LIBRARIES_FROM_COMMAND=".")
target_link_libraries(ferry_info PRIVATE ferry::static PkgConfig::JANSSON)
ferry_strict(ferry_info)

ferry_add_test_on_driver(info_on_double ${double_folder} ferry_info)
set_tests_properties(info_on_double PROPERTIES
    PASS_REGULAR_EXPRESSION "cuda:0 .*-arch=sm_86.*cuda:1 .*cpu ")

ferry_add_test_on_driver(info_on_split_double ${double_folder} ferry_info ARGS --json)
set_tests_properties(info_on_split_double PROPERTIES
    PASS_REGULAR_EXPRESSION "\"unified_addressing\": false")
set_property(TEST info_on_split_double APPEND PROPERTY ENVIRONMENT DOUBLE_NO_UVA=1)
