cmake_minimum_required(VERSION 3.21)
project(consumer C)

if(FERRY_URL)
    include(FetchContent)
    FetchContent_Declare(ferry GIT_REPOSITORY ${FERRY_URL} GIT_TAG main)
    FetchContent_MakeAvailable(ferry)
else()
    find_package(ferry 0.2 REQUIRED)
endif()

add_executable(cmake_shared consumer.c)
target_link_libraries(cmake_shared PRIVATE ferry::ferry)

add_executable(cmake_static consumer.c)
target_link_libraries(cmake_static PRIVATE ferry::static)
