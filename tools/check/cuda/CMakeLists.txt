# The CUDA adapter. It needs CUPTI's headers to build, and opens the libraries as it runs.

find_package(CUDAToolkit 12.4 QUIET)
if(CUDAToolkit_FOUND)
    set(cupti_roots ${CUDAToolkit_BIN_DIR}/../extras/CUPTI ${CUDAToolkit_BIN_DIR}/..)
    find_path(FERRY_CUPTI_INCLUDE cupti.h
        HINTS ${CUDAToolkit_INCLUDE_DIRS} ${cupti_roots} PATH_SUFFIXES include)
    set(cupti_name libcupti.so.${CUDAToolkit_VERSION_MAJOR})
    find_library(FERRY_CUPTI_LIBRARY NAMES ${cupti_name} cupti
        HINTS ${CUDAToolkit_LIBRARY_DIR} ${cupti_roots} PATH_SUFFIXES lib64 lib)
endif()
if(NOT FERRY_CUPTI_INCLUDE OR NOT FERRY_CUPTI_LIBRARY OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
    message(STATUS "ferry: no CUPTI of CUDA 12.4 or later, so ferry check will not see CUDA calls")
    return()
endif()
cmake_path(GET FERRY_CUPTI_LIBRARY PARENT_PATH cupti_folder)

add_library(cupti_headers INTERFACE)
target_include_directories(cupti_headers SYSTEM INTERFACE
    ${FERRY_CUPTI_INCLUDE} ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(cupti_headers INTERFACE CUPTI_NAME="${cupti_name}")
set_target_properties(cupti_headers PROPERTIES CUPTI_NAME ${cupti_name})

file(GLOB sources CONFIGURE_DEPENDS *.c)
ferry_check_library(ferry-check-cuda ${sources} ${PROJECT_SOURCE_DIR}/tools/check/tree.c)
target_link_libraries(ferry-check-cuda PRIVATE cupti_headers)
target_compile_definitions(ferry-check-cuda PRIVATE CUPTI_FOLDER="${cupti_folder}")
set_target_properties(ferry-check-cuda PROPERTIES C_VISIBILITY_PRESET hidden)
# now: in a child that has lost the preloaded engine, fail to load instead of crashing later.
target_link_options(ferry-check-cuda PRIVATE LINKER:-z,now LINKER:-z,nodelete)
