# For the examples and the benchmark, whose kernels are C that nvcc can compile too.

# Adds sources that nvcc compiles if it is here, and the C compiler if not.
function(ferry_kernels target)
    target_sources(${target} PRIVATE ${ARGN})
    if(FERRY_HAVE_CUDA)
        set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
    endif()
endfunction()

# ferry_program(name KERNELS source... [SOURCES source...])
function(ferry_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "KERNELS;SOURCES")
    add_executable(${name} ${arg_SOURCES})
    ferry_kernels(${name} ${arg_KERNELS})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/examples)
    target_link_libraries(${name} PRIVATE ferry::ferry $<TARGET_NAME_IF_EXISTS:PkgConfig::CJSON>)
    ferry_strict(${name})
endfunction()

# A description that leaves out a pointer then fails the build.
function(lint_if_possible)
    if(TARGET ferry-source)
        foreach(target IN LISTS ARGN)
            ferry_lint_descriptions(${target})
        endforeach()
    endif()
endfunction()

# Runs a command as the tests `name.cpu` and `name.cuda`. The second is skipped without a GPU.
function(ferry_program_test name)
    add_test(NAME ${name}.cpu COMMAND ${ARGN})
    set_tests_properties(${name}.cpu PROPERTIES ENVIRONMENT EXAMPLE_DEVICE=cpu)
    if(FERRY_HAVE_CUDA)
        add_test(NAME ${name}.cuda COMMAND ${ARGN})
        set_tests_properties(${name}.cuda PROPERTIES
            ENVIRONMENT EXAMPLE_DEVICE=cuda LABELS gpu SKIP_RETURN_CODE 77)
    endif()
endfunction()

# ferry_add_test_on_driver(name folder program [ARGS argument...] [THROUGH command...])
# Runs the target `program` so that it finds the driver in `folder`. On Windows ferry looks only in
# the system's folder and beside the program, so a copy of the program goes into `folder`.
function(ferry_add_test_on_driver name folder program)
    cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "ARGS;THROUGH")
    set(file $<TARGET_FILE:${program}>)
    if(WIN32)
        cmake_path(GET folder FILENAME driver)
        if(NOT TARGET ${program}_beside_${driver})
            add_custom_target(${program}_beside_${driver} ALL VERBATIM
                COMMAND ${CMAKE_COMMAND} -E copy_if_different ${file} ${folder}/)
        endif()
        set(file ${folder}/$<TARGET_FILE_NAME:${program}>)
    endif()
    add_test(NAME ${name} COMMAND ${arg_THROUGH} ${CMAKE_CROSSCOMPILING_EMULATOR} ${file} ${arg_ARGS})
    set_property(TEST ${name} PROPERTY ENVIRONMENT
        "LD_LIBRARY_PATH=${folder}:$ENV{LD_LIBRARY_PATH}" OCL_ICD_VENDORS=${no_vendors})
endfunction()

# Sets NAME_vendors to a folder for OCL_ICD_VENDORS that offers these OpenCL drivers, and no other.
function(ferry_opencl_vendors name)
    set(folder ${PROJECT_BINARY_DIR}/vendors/${name}/) # some loaders need the last slash
    file(MAKE_DIRECTORY ${folder})
    foreach(library IN LISTS ARGN)
        file(WRITE ${folder}${library}.icd "${library}\n")
    endforeach()
    set(${name}_vendors ${folder} PARENT_SCOPE)
endfunction()
