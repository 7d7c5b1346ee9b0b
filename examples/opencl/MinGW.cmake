# MinGW has neither OpenCL's headers nor an import library for OpenCL.dll. This makes both from the
# build machine's headers, which cannot be used in place: its C library's are beside them.

set(sdk ${CMAKE_CURRENT_BINARY_DIR}/opencl-sdk)
file(COPY ${FERRY_OPENCL_INCLUDE_DIR}/CL DESTINATION ${sdk} FOLLOW_SYMLINK_CHAIN)

file(STRINGS ${sdk}/CL/cl.h functions REGEX "^cl[A-Za-z0-9]+ *\\(")
string(REGEX MATCHALL "(^|;)cl[A-Za-z0-9]+" functions "${functions}")
list(JOIN functions "\n" functions)
file(WRITE ${sdk}/OpenCL.def "LIBRARY OpenCL.dll\nEXPORTS\n${functions}\n")
execute_process(COMMAND ${CMAKE_DLLTOOL} --input-def OpenCL.def --output-lib libOpenCL.a
                WORKING_DIRECTORY ${sdk} COMMAND_ERROR_IS_FATAL ANY)

set(FERRY_OPENCL_INCLUDE_DIR ${sdk})
set(FERRY_OPENCL_LOADER ${sdk}/libOpenCL.a)
