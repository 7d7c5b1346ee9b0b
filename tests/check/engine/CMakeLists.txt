# The rule engine alone, driven through events.h, with fakes of the host and of reports.

file(GLOB engine_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/check/engine/*.c)
add_executable(check_engine_test ${engine_sources} ${PROJECT_SOURCE_DIR}/tools/check/tree.c
    fakes.c steps.c main.c frees_test.c launches_test.c mappings_test.c order_test.c
    refusals_test.c scale_test.c suspects_test.c transfers_test.c)
target_include_directories(check_engine_test PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_compile_definitions(check_engine_test PRIVATE _GNU_SOURCE)
target_link_libraries(check_engine_test PRIVATE PkgConfig::CMOCKA Threads::Threads)
ferry_strict(check_engine_test)
add_test(NAME check_engine COMMAND check_engine_test)
