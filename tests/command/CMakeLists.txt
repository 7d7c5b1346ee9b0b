# The command's frame, and ferry info. Each test matches all of a run's output and its exit status.

function(ferry_command_test name arguments expected)
    ferry_add_test_on_driver(command.${name} ${double_folder} ferry_command
        THROUGH sh -c "\"$@\" ${arguments}\necho \"exit $?\"" sh)
    set_tests_properties(command.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

ferry_command_test(version --version "^ferry ${PROJECT_VERSION}\nexit 0")
ferry_command_test(help --help "info .*Examples:.*exit 0")
ferry_command_test(unknown_command frobnicate "no command 'frobnicate'.*exit 2")
ferry_command_test(unknown_option "info --jsno" "no option --jsno.*exit 2")
ferry_command_test(full_disk "--help >/dev/full" "could not all be written.*exit 2")

ferry_command_test(info.double info
    "cuda:0 .*addressing +yes.*watchdog +off.*-arch=sm_86.*cuda:1 .*watchdog +on.*cpu .*opencl +no device.*GPU maker.*exit 0")
ferry_command_test(info.json "info --json" "\"unified_addressing\": false.*\"missing\".*exit 0")
set_property(TEST command.info.json APPEND PROPERTY ENVIRONMENT DOUBLE_NO_UVA=1)

find_program(OCLGRIND oclgrind)
if(OCLGRIND AND NOT FERRY_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
    add_test(NAME command.info.narrow_pointers COMMAND ${OCLGRIND} --build-options
             "-triple spir-unknown-unknown" $<TARGET_FILE:ferry_command> info)
    set_tests_properties(command.info.narrow_pointers PROPERTIES PASS_REGULAR_EXPRESSION
        "global 4, constant 4, local 4, private 4 bytes. the driver claims 8.*SVM +none.*offsets")
endif()
if(FERRY_HAVE_CUDA)
    add_test(NAME command.info.cuda COMMAND ferry_command info)
    set_tests_properties(command.info.cuda PROPERTIES LABELS "gpu;opencl"
        SKIP_REGULAR_EXPRESSION "cuda +no device" PASS_REGULAR_EXPRESSION "cuda:0 .*-arch=sm_[0-9]+")
endif()
