cmake_minimum_required(VERSION 3.21)
project(linted C)

find_package(ferry REQUIRED)
add_executable(program "my main.c" include/list.h)
ferry_lint_descriptions(program)
target_include_directories(program PRIVATE include)
target_compile_definitions(program PRIVATE "LINK=struct list *")
target_link_libraries(program PRIVATE ferry::ferry)
