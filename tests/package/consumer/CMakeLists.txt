cmake_minimum_required(VERSION 3.21)
project(consumer C)

find_package(ferry 0.1 REQUIRED)

add_executable(cmake_shared consumer.c)
target_link_libraries(cmake_shared PRIVATE ferry::ferry)

add_executable(cmake_static consumer.c)
target_link_libraries(cmake_static PRIVATE ferry::static)
