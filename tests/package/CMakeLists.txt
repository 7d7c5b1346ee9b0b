# A sanitized library cannot be linked into an ordinary program.
if(NOT FERRY_SANITIZE)
    add_test(NAME package
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR})
    set(tools CC=${CMAKE_C_COMPILER} CMAKE=${CMAKE_COMMAND} CMAKE_GENERATOR=${CMAKE_GENERATOR})
    set_tests_properties(package PROPERTIES ENVIRONMENT "${tools}")
endif()

# check.sh builds the consumer for real. This shows it to the warnings and to clang-tidy.
add_library(package_consumer OBJECT consumer/consumer.c)
target_link_libraries(package_consumer PRIVATE ferry::ferry)
ferry_strict(package_consumer)
