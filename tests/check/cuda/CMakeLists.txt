# The CUDA adapter: on a double of CUPTI everywhere, and on real programs where there is a GPU.

if(NOT TARGET ferry-check-cuda)
    return()
endif()
set(ferry $<TARGET_FILE:ferry_command>)

# One library is both CUPTI and the driver: the adapter finds it loaded, or under its second name.
add_library(cupti_double SHARED double.c)
target_link_libraries(cupti_double PUBLIC cupti_headers PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(cupti_double PROPERTIES
    OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/double)
ferry_strict(cupti_double)
get_target_property(cupti_name cupti_headers CUPTI_NAME)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/double)
file(CREATE_LINK libcuda.so.1 ${CMAKE_CURRENT_BINARY_DIR}/double/${cupti_name} SYMBOLIC)
set(on_double ENVIRONMENT LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/double)

get_target_property(adapter_sources ferry-check-cuda SOURCES)
add_executable(check_cuda_events_test events_test.c memory_test.c work_test.c recorder.c
    ${adapter_sources})
target_include_directories(check_cuda_events_test PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_compile_definitions(check_cuda_events_test PRIVATE _GNU_SOURCE CUPTI_FOLDER=".")
target_link_libraries(check_cuda_events_test PRIVATE cupti_double PkgConfig::CMOCKA)
ferry_strict(check_cuda_events_test)
add_test(NAME check.cuda.events COMMAND check_cuda_events_test)
set_tests_properties(check.cuda.events PROPERTIES ${on_double})

if(FERRY_SANITIZE) # a sanitizer has its own malloc
    return()
endif()

# Builds a fault program both ways, with any further libraries, as the test check.NAME.
function(ferry_cuda_fault source)
    cmake_path(GET source STEM name)
    foreach(target ${name} ${name}_fixed)
        add_executable(${target} ${source})
        target_link_libraries(${target} PRIVATE ${ARGN})
    endforeach()
    target_compile_definitions(${name}_fixed PRIVATE FIXED)
    add_test(NAME check.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/traced.sh
             ${ferry} ${source} $<TARGET_FILE:${name}> $<TARGET_FILE:${name}_fixed>)
endfunction()

# Findings must name exact lines.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
foreach(language C CUDA)
    set(CMAKE_${language}_FLAGS_${build_type} "")
    string(APPEND CMAKE_${language}_FLAGS " -g")
endforeach()

ferry_cuda_fault(${CMAKE_CURRENT_SOURCE_DIR}/played_leak.c cupti_double)
ferry_cuda_fault(${CMAKE_CURRENT_SOURCE_DIR}/played_contention.c cupti_double Threads::Threads)
ferry_cuda_fault(${CMAKE_CURRENT_SOURCE_DIR}/played_departure.c cupti_double Threads::Threads)
add_test(NAME check.cuda.refused COMMAND ferry_command check -- $<TARGET_FILE:played_leak> refuse)
set_tests_properties(check.played_leak check.played_contention check.played_departure
    check.cuda.refused PROPERTIES ${on_double} TIMEOUT 120)
set_tests_properties(check.cuda.refused PROPERTIES
    PASS_REGULAR_EXPRESSION "cuptiSubscribe failed .* without a profiler")

# The rest is some seventy runs of nvcc.
execute_process(COMMAND nvidia-smi --list-gpus OUTPUT_VARIABLE gpus ERROR_QUIET)
string(REGEX MATCH "^GPU" has_gpu "${gpus}")
option(FERRY_CHECK_GPU_TESTS "Build ferry check's CUDA programs even without a GPU" OFF)
if(NOT FERRY_HAVE_CUDA OR NOT (has_gpu OR FERRY_CHECK_GPU_TESTS))
    return()
endif()

find_library(FERRY_CUDA_DRIVER NAMES cuda libcuda.so.1 REQUIRED
    HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES} PATH_SUFFIXES stubs)
set(CMAKE_SKIP_BUILD_RPATH ON) # it might lead to the stub

file(GLOB faults CONFIGURE_DEPENDS faults/*.c faults/*.cu)
foreach(source IN LISTS faults)
    cmake_path(GET source STEM name)
    if(name MATCHES "^cudrv_|_handle$")
        ferry_cuda_fault(${source} cupti_headers ${FERRY_CUDA_DRIVER})
    else()
        ferry_cuda_fault(${source})
    endif()
    list(APPEND gpu_tests check.${name})
    # A kernel that faults can stall every other process on the card.
    if(name MATCHES "host_pointer|use_after|freed_in_argument")
        set_tests_properties(check.${name} PROPERTIES RUN_SERIAL ON)
    endif()
endforeach()

set(clean ${CMAKE_CURRENT_SOURCE_DIR}/clean.sh ${ferry})
foreach(topic graphs memory structs)
    add_executable(check_correct_${topic} correct/${topic}.cu)
    target_link_libraries(check_correct_${topic} PRIVATE ${FERRY_CUDA_DRIVER})
    add_test(NAME check.cuda_correct_${topic}
             COMMAND ${clean} $<TARGET_FILE:check_correct_${topic}>)
    list(APPEND gpu_tests check.cuda_correct_${topic})
endforeach()
foreach(script torch_step cupy_arrays)
    add_test(NAME check.${script} COMMAND ${clean} python3 ${CMAKE_CURRENT_SOURCE_DIR}/${script}.py)
    set_tests_properties(check.${script} PROPERTIES COST 10) # the slowest start first
    list(APPEND gpu_tests check.${script})
endforeach()
if(FERRY_BUILD_EXAMPLES)
    foreach(example two_nodes search_tree jagged_rows json_document watchdog)
        add_test(NAME check.example.${example} COMMAND ${clean} $<TARGET_FILE:${example}>)
        set_tests_properties(check.example.${example} PROPERTIES ENVIRONMENT EXAMPLE_DEVICE=cuda)
        list(APPEND gpu_tests check.example.${example})
    endforeach()
endif()
set_tests_properties(${gpu_tests} PROPERTIES LABELS "gpu;check" SKIP_RETURN_CODE 77 TIMEOUT 40)
