# test_host: host.h for this system.

if(WIN32)
    set(test_system windows)
else()
    set(test_system posix)
endif()
set(test_system ${test_system} PARENT_SCOPE)

add_library(test_host STATIC host_${test_system}.c)
target_include_directories(test_host PUBLIC ..)
target_compile_definitions(test_host PRIVATE _GNU_SOURCE)
target_link_libraries(test_host PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
ferry_strict(test_host)
