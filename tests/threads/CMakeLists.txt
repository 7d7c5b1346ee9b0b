if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT CMAKE_CROSSCOMPILING)
    add_executable(thread_count machine.c ${PROJECT_SOURCE_DIR}/src/os/thread_count.c)
    target_include_directories(thread_count PRIVATE
        ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
    target_compile_definitions(thread_count PRIVATE _GNU_SOURCE)
    ferry_strict(thread_count)
    add_test(NAME thread_count
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/shares.sh $<TARGET_FILE:thread_count>)
endif()
