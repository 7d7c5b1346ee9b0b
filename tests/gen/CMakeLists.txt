set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(settings env FERRY=$<TARGET_FILE:ferry_command> CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER}
             TOP=${PROJECT_SOURCE_DIR})

foreach(topic example facts guesses counts instances enums refusals input)
    add_test(NAME gen_${topic} COMMAND ${settings} sh ${here}/command.sh ${topic})
    set_tests_properties(gen_${topic} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

foreach(topic ready hard rejected)
    add_test(NAME gen_classes_${topic} COMMAND ${settings} LIBRARY=$<TARGET_FILE:ferry>
             SANITIZE=${FERRY_SANITIZE} sh ${here}/classes.sh ${topic})
endforeach()

include(${PROJECT_SOURCE_DIR}/examples/opencl/Launch.cmake)
if(NOT TARGET opencl_launch)
    return()
endif()

add_executable(random_structs random_structs.c)
target_include_directories(random_structs PRIVATE ..)
ferry_strict(random_structs)

add_executable(run_case run_case.c)
target_compile_definitions(run_case PRIVATE _GNU_SOURCE)
target_link_libraries(run_case PRIVATE opencl_launch ${CMAKE_DL_LIBS})
ferry_strict(run_case)

set(run ${settings} RUN_CASE=$<TARGET_FILE:run_case> RANDOM_STRUCTS=$<TARGET_FILE:random_structs>
        sh ${here}/kernel_case.sh)
ferry_launch_test(gen_features "pocl;pocl_offset;oclgrind;oclgrind_32" ${run} features)
ferry_launch_test(gen_no_double "pocl" ${run} no_double)
ferry_launch_test(gen_random "pocl" ${run} random 1 2)
