# Checks that the command COMPILE accepts the definition RIGHT, and refuses WRONG with MESSAGE.
set(ENV{LC_ALL} C)

execute_process(COMMAND ${COMPILE} "-D${RIGHT}" RESULT_VARIABLE failed ERROR_VARIABLE output)
if(failed)
    message(FATAL_ERROR "The control ${RIGHT} does not compile:\n${output}")
endif()

execute_process(COMMAND ${COMPILE} "-D${WRONG}" RESULT_VARIABLE failed ERROR_VARIABLE output)
if(NOT failed)
    message(FATAL_ERROR "${WRONG} compiles")
endif()

# A refusal by the language itself has no message of ferry's, so its cause is matched instead.
if(MESSAGE MATCHES "^compiler: (.*)")
    if(NOT output MATCHES "error: [^\n]*(${CMAKE_MATCH_1})")
        message(FATAL_ERROR "${WRONG} is refused for another reason:\n${output}")
    endif()
    return()
endif()

# Any other error may quote the line of the header that holds the message.
string(REGEX MATCHALL "error: static[^\n]*" assertions "${output}")
string(FIND "${assertions}" "ferry: ${MESSAGE}" position)
if(position EQUAL -1)
    message(FATAL_ERROR "${WRONG} is refused without \"ferry: ${MESSAGE}\":\n${output}")
endif()
