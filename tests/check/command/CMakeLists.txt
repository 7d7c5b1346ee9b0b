# The command and the process side of ferry check. A sanitizer would take malloc for itself.
if(FERRY_SANITIZE)
    return()
endif()

set(preload allocator heap host stacks system thread)
list(TRANSFORM preload REPLACE ".+" "${PROJECT_SOURCE_DIR}/tools/check/preload/\\0.c")
add_executable(check_host_test host_test.c new.cpp ${preload})
target_include_directories(check_host_test PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_compile_definitions(check_host_test PRIVATE _GNU_SOURCE)
target_compile_options(check_host_test PRIVATE -fno-builtin -fno-optimize-sibling-calls)
target_link_libraries(check_host_test PRIVATE PkgConfig::CMOCKA Threads::Threads)
ferry_strict(check_host_test)
add_test(NAME check.host COMMAND check_host_test)
set_tests_properties(check.host PROPERTIES LABELS check)

include(${PROJECT_SOURCE_DIR}/examples/opencl/Launch.cmake)
if(NOT TARGET opencl_launch)
    return()
endif()

foreach(debug_level 0 2)
    set(subject check_subject_g${debug_level})
    add_executable(${subject} subject.c)
    target_include_directories(${subject} SYSTEM PRIVATE ${FERRY_OPENCL_INCLUDE_DIR})
    target_compile_definitions(${subject} PRIVATE _GNU_SOURCE)
    target_compile_options(${subject} PRIVATE -g${debug_level} -O0)
    target_link_libraries(${subject} PRIVATE ${FERRY_OPENCL_LOADER} Threads::Threads)
    ferry_strict(${subject})
endforeach()

ferry_opencl_vendors(pocl libpocl.so.2)
foreach(case passes_through locates counts_repeats suppresses json logs follows crashes
             cannot_check bad_usage moved forwards_signals adds_up_leaks outlasts_a_stall
             doubts counts_unchecked outlives_main)
    add_test(NAME check.command.${case} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cases.sh ${case}
        $<TARGET_FILE:ferry_command> $<TARGET_FILE:ferry-check>
        $<TARGET_FILE:check_subject_g2> $<TARGET_FILE:check_subject_g0>)
    set_tests_properties(check.command.${case} PROPERTIES
        ENVIRONMENT OCL_ICD_VENDORS=${pocl_vendors} SKIP_RETURN_CODE 77 TIMEOUT 120 LABELS check)
endforeach()
