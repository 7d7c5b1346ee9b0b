# Checks that the command COMPILE fails with one error, which is ferry's and begins with MESSAGE.
set(ENV{LC_ALL} C)
execute_process(COMMAND ${COMPILE} ERROR_VARIABLE output)

string(REPLACE ";" "," output "${output}")
string(REGEX MATCHALL "[0-9)]: error: [^\n]*" errors "${output}")
list(LENGTH errors count)
string(FIND "${errors}" "ferry: ${MESSAGE}" position)
if(NOT count EQUAL 1 OR position EQUAL -1)
    message(FATAL_ERROR "There should be one error, \"ferry: ${MESSAGE}\":\n${output}")
endif()
