# What ferry check reads: suppression files, the messages of checked processes, and OpenCL C.

set(command ${PROJECT_SOURCE_DIR}/tools/check/command)
set(matching ${command}/frames.c ${command}/suppressions.c)

ferry_fuzz_target(suppressions SOURCES ${matching} LIBRARIES tools_common ${CMAKE_DL_LIBS})
ferry_fuzz_target(messages SOURCES ${matching} ${command}/log.c ${command}/message.c
    ${command}/summary.c LIBRARIES tools_common ${CMAKE_DL_LIBS} REPLAYS 1000)
ferry_fuzz_target(kernels SOURCES ${PROJECT_SOURCE_DIR}/tools/check/opencl/source.c)
