foreach(example two_nodes search_tree jagged_rows json_document watchdog)
    ferry_program(${example} KERNELS ${example}.c)
    ferry_program_test(example.${example} ${example})
endforeach()
