# The OpenCL adapter is part of the preloaded library. It needs OpenCL's headers, but no loader.

find_path(FERRY_OPENCL_INCLUDE_DIR CL/cl.h HINTS ${JANSSON_INCLUDEDIR} ${CMOCKA_INCLUDEDIR})
if(FERRY_OPENCL_INCLUDE_DIR)
    target_include_directories(ferry-check SYSTEM PRIVATE ${FERRY_OPENCL_INCLUDE_DIR})
else()
    message(STATUS "ferry: ferry check will not see OpenCL: it needs opencl-c-headers")
    file(GLOB adapter *.c)
    set_source_files_properties(${adapter} TARGET_DIRECTORY ferry-check
        PROPERTIES HEADER_FILE_ONLY ON)
endif()
