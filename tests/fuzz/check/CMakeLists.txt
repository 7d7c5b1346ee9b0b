# What ferry check reads: suppression files, and the messages of checked processes.

set(command ${PROJECT_SOURCE_DIR}/tools/check/command)
set(matching ${command}/frames.c ${command}/suppressions.c)

ferry_fuzz_target(suppressions SOURCES ${matching} LIBRARIES tools_common ${CMAKE_DL_LIBS})
ferry_fuzz_target(messages SOURCES ${matching} ${command}/log.c ${command}/message.c
    ${command}/summary.c LIBRARIES tools_common ${CMAKE_DL_LIBS} REPLAYS 1000)
