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

add_test(NAME info_on_double COMMAND ferry_info)
set_tests_properties(info_on_double PROPERTIES
    PASS_REGULAR_EXPRESSION "cuda:0 .*-arch=sm_86.*cuda:1 .*cpu ")
set_property(TEST info_on_double APPEND PROPERTY ENVIRONMENT OCL_ICD_VENDORS=${no_vendors})
ferry_search_first($<TARGET_FILE_DIR:cuda_double> info_on_double)
