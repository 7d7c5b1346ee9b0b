# Any further arguments are the script's.
function(ferry_add_lint_test name script)
    add_test(NAME lint_${name}
             COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/${script} $<TARGET_FILE:ferry_command> ${ARGN})
    set_tests_properties(lint_${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# A file with no "expect:" line is there for a case to use.
file(GLOB cases CONFIGURE_DEPENDS LIST_DIRECTORIES false cases/[a-z]*)
list(APPEND cases ${PROJECT_SOURCE_DIR}/tests/check/cuda/faults/cuda_missing_address_of.cu)
foreach(case IN LISTS cases)
    file(STRINGS ${case} expectation REGEX "// expect: ")
    if(expectation)
        cmake_path(GET case FILENAME name)
        string(MAKE_C_IDENTIFIER ${name} name)
        ferry_add_lint_test(${name} run_case.sh ${case})
    endif()
endforeach()

foreach(topic usage database nvcc compilers dialect borrowed folders partial isolation order silence
              reports unparsed encodings lone_files)
    ferry_add_lint_test(${topic} command/command.sh ${topic})
endforeach()

ferry_add_lint_test(own_tree own_tree.sh ${PROJECT_SOURCE_DIR} ${CMAKE_BINARY_DIR})
ferry_add_lint_test(large large.sh)

find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(Python3_FOUND AND NOT CMAKE_CROSSCOMPILING)
    add_test(NAME lint_random_functions
             COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/random_functions.py
                     $<TARGET_FILE:ferry_command>)
endif()
