# The scripts build the consumer for real. This shows it to the warnings and to clang-tidy.
add_library(package_consumer OBJECT consumer/consumer.c)
target_link_libraries(package_consumer PRIVATE ferry::ferry)
ferry_strict(package_consumer)

# A sanitized library cannot be linked into an ordinary program.
if(FERRY_SANITIZE)
    return()
endif()

# package_test(name script [program that it needs...])
function(package_test name script)
    foreach(program IN LISTS ARGN)
        find_program(FERRY_PROGRAM_${program} ${program})
        if(NOT FERRY_PROGRAM_${program})
            message(STATUS "ferry: the test package.${name} is off: it needs ${program}")
            return()
        endif()
    endforeach()
    set(environment
        CC=${CMAKE_C_COMPILER} CMAKE=${CMAKE_COMMAND} CPACK=${CMAKE_CPACK_COMMAND}
        CMAKE_GENERATOR=${CMAKE_GENERATOR} LIBDIR=${CMAKE_INSTALL_LIBDIR}
        "PARTS=$<TARGET_NAME_IF_EXISTS:ferry-source> $<TARGET_NAME_IF_EXISTS:ferry-check>")
    add_test(NAME package.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${PROJECT_BINARY_DIR})
    set_tests_properties(package.${name} PROPERTIES
        ENVIRONMENT "${environment}" LABELS package TIMEOUT 300)
endfunction()

package_test(library check.sh)
package_test(fetch fetch.sh git)
if(TARGET ferry_command)
    package_test(deb deb.sh dpkg-shlibdeps file)
endif()
if(TARGET ferry-source)
    package_test(command command.sh groff zsh)
    package_test(generate generate.sh)
    package_test(lint lint.sh)
endif()
