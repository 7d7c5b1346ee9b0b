# The conformance suite: one program, run on every back end. See main.c for how to run it by hand.

set(topics links includes slots calls pull reshape retrace guard neighbours directions kept
    constants tracking layout alignment errors audit scale process
    devices alloc frees where copy leaks pool)
list(TRANSFORM topics REPLACE ".+" "conformance/\\0.c" OUTPUT_VARIABLE topic_sources)
list(APPEND topics random slices twin steps)

find_package(Threads REQUIRED)
add_subdirectory(support)
add_subdirectory(random)
add_executable(conformance main.c ${topic_sources}
    random/random.c random/slices.c twin/kernels.c twin/steps.c twin/twin.c twin/world.c
    opencl/opencl_arguments.c opencl/opencl_devices.c
    support/churn.c support/kernel.c support/opencl.c support/target.c
    support/test.c)
target_include_directories(conformance PRIVATE . ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(conformance PRIVATE _GNU_SOURCE)
target_link_libraries(conformance PRIVATE
    ferry::ferry PkgConfig::CMOCKA test_host random_graphs)
ferry_strict(conformance)

list(TRANSFORM topics REPLACE ".+" "X(\\0)" OUTPUT_VARIABLE topic_list)
list(JOIN topic_list " " topic_list)
file(CONFIGURE OUTPUT topics.h CONTENT "#define TOPICS(X) ${topic_list}\n")

# Listing devices would start every OpenCL driver, so tests of the other back ends see none.
ferry_opencl_vendors(no)

# Any further arguments are test properties.
function(ferry_add_conformance target)
    foreach(topic IN LISTS topics)
        add_test(NAME ${topic}_on_${target} COMMAND conformance ${target} ${topic})
        set_tests_properties(${topic}_on_${target} PROPERTIES TIMEOUT 600 ${ARGN})
        set_property(TEST ${topic}_on_${target} APPEND PROPERTY
            ENVIRONMENT OCL_ICD_VENDORS=${no_vendors})
    endforeach()
endfunction()

ferry_add_conformance(cpu)
ferry_add_conformance(cuda LABELS gpu SKIP_RETURN_CODE 77)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$") # others have only the plain code
    add_test(NAME plain_code_on_cpu COMMAND conformance cpu)
    set_tests_properties(plain_code_on_cpu PROPERTIES
        TIMEOUT 600
        ENVIRONMENT "FERRY_TEST_PLAIN=1;FERRY_TEST_SHORT=1;OCL_ICD_VENDORS=${no_vendors}")
endif()

find_program(FERRY_VALGRIND valgrind)
if(FERRY_VALGRIND AND NOT FERRY_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
    foreach(topic links slots calls pull reshape retrace guard directions kept tracking layout twin)
        add_test(NAME ${topic}_under_valgrind
            COMMAND ${FERRY_VALGRIND} -q --error-exitcode=1 $<TARGET_FILE:conformance> cpu ${topic})
        set_tests_properties(${topic}_under_valgrind PROPERTIES
            TIMEOUT 600 ENVIRONMENT "FERRY_TEST_SHORT=1;OCL_ICD_VENDORS=${no_vendors}")
    endforeach()
endif()

add_subdirectory(cuda)
add_dependencies(conformance cuda_double)
foreach(topic IN LISTS topics)
    ferry_add_test_on_driver(${topic}_on_double ${double_folder} conformance ARGS double ${topic})
    set_tests_properties(${topic}_on_double PROPERTIES TIMEOUT 600)
endforeach()

if(FERRY_HAVE_CUDA)
    add_subdirectory(gpu)
endif()
if(NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(compile)
    add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers/layers.sh ${PROJECT_SOURCE_DIR}/src)
endif()
if(TARGET ferry_command)
    add_subdirectory(command)
endif()
add_subdirectory(opencl)
add_subdirectory(backend)
add_subdirectory(engine)

if(TARGET ferry-source)
    add_subdirectory(gen)
    add_subdirectory(layout)
    add_subdirectory(lint)
endif()

if(TARGET ferry-check)
    add_subdirectory(check)
endif()

if(MINGW)
    add_subdirectory(dll)
endif()

add_subdirectory(cpp)
add_subdirectory(fuzz)
add_subdirectory(docs)

if(NOT WIN32 AND NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(faults)
endif()
