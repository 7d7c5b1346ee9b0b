# What ferry learns from Linux: how many threads to use, a container's limits, and what it may read.
# And how it behaves among a program's own threads.

if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR CMAKE_CROSSCOMPILING)
    return()
endif()

function(ferry_add_system_program name)
    add_executable(${name} ${ARGN})
    target_include_directories(${name} PRIVATE
        ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
    target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
    ferry_strict(${name})
endfunction()

ferry_add_system_program(thread_count machine.c ${PROJECT_SOURCE_DIR}/src/os/thread_count.c)
add_test(NAME thread_count
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/shares.sh $<TARGET_FILE:thread_count>)

ferry_add_system_program(cgroup_limits limits.c ${PROJECT_SOURCE_DIR}/src/os/cgroup_posix.c)
add_test(NAME cgroup_limits
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/limits.sh $<TARGET_FILE:cgroup_limits>)

find_package(Threads REQUIRED)
foreach(name main_thread_gone locking_description)
    ferry_add_system_program(${name} ${name}.c)
    target_link_libraries(${name} PRIVATE ferry::static Threads::Threads)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 120)
endforeach()
if(FERRY_SANITIZE)
    target_compile_definitions(locking_description PRIVATE FERRY_TEST_SANITIZED)
endif()
