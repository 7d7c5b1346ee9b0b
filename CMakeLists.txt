cmake_minimum_required(VERSION 3.21)
project(ferry VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Moves pointer-linked C structures between a host and a device")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, RelWithDebInfo or Debug" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)

include(GNUInstallDirs)
include(cmake/Options.cmake)
include(cmake/Checks.cmake)
include(cmake/Library.cmake)
include(cmake/Install.cmake)

if(FERRY_BUILD_TESTS OR FERRY_BUILD_EXAMPLES OR FERRY_BUILD_BENCH)
    include(cmake/Cuda.cmake)
    enable_testing()
endif()
if(FERRY_BUILD_TESTS)
    enable_language(CXX)
    if(EXISTS ${PROJECT_SOURCE_DIR}/tests/CMakeLists.txt)
        add_subdirectory(tests)
    endif()
endif()
