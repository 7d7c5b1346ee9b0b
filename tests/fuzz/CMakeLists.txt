# Fuzz targets. With FERRY_FUZZ, libFuzzer drives them: see scripts/fuzz.sh. In any other build
# replay.c does, as a quick test.

add_custom_target(fuzzers)
if(NOT FERRY_FUZZ)
    add_library(fuzz_replay OBJECT replay.c)
    target_include_directories(fuzz_replay PRIVATE ..)
    ferry_strict(fuzz_replay)
endif()

# ferry_fuzz_target(name [SOURCES source...] [LIBRARIES library...] [REPLAYS count])
# Makes the program and the test fuzz_NAME from NAME.c. Each file in seeds/NAME is an input to start
# from, and one that once failed belongs there. The test runs those, and `count` variations.
function(ferry_fuzz_target name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" REPLAYS "SOURCES;LIBRARIES")
    if(NOT arg_REPLAYS)
        set(arg_REPLAYS 2000)
    endif()
    set(target fuzz_${name})
    add_executable(${target} ${name}.c ${arg_SOURCES})
    target_include_directories(${target} PRIVATE
        ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tools)
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
    target_link_libraries(${target} PRIVATE ${arg_LIBRARIES})
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzzers)
    ferry_strict(${target})
    add_dependencies(fuzzers ${target})

    if(FERRY_FUZZ)
        target_link_options(${target} PRIVATE -fsanitize=fuzzer)
        return()
    endif()
    target_link_libraries(${target} PRIVATE fuzz_replay)
    file(GLOB seeds CONFIGURE_DEPENDS seeds/${name}/*)
    add_test(NAME ${target} COMMAND ${target} ${arg_REPLAYS} ${seeds})
    set_tests_properties(${target} PROPERTIES TIMEOUT 120 ENVIRONMENT OCL_ICD_VENDORS=${no_vendors})
endfunction()

ferry_fuzz_target(graph REPLAYS 1 LIBRARIES random_graphs
    SOURCES ../support/kernel.c ../support/opencl.c ../support/target.c ../support/test.c)
ferry_fuzz_target(settings LIBRARIES ferry::static test_host)

if(NOT WIN32)
    ferry_fuzz_target(cgroup LIBRARIES ferry::static)
    target_link_options(fuzz_cgroup PRIVATE LINKER:--wrap=fopen)
endif()

if(TARGET source_objects)
    ferry_fuzz_target(flags LIBRARIES source_objects)
    target_link_options(fuzz_flags PRIVATE LINKER:--wrap=fopen)
    ferry_fuzz_target(launches LIBRARIES source_objects)
    ferry_fuzz_target(source REPLAYS 30 LIBRARIES source_objects)
endif()

if(TARGET ferry-check AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/check/CMakeLists.txt)
    add_subdirectory(check)
endif()
