# The manual's code, taken from its pages by blocks.awk and included by the programs here.

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages} blocks.awk)

# Now, and not in the build, since clang-tidy needs the blocks too.
set(blocks ${CMAKE_CURRENT_BINARY_DIR}/blocks)
file(REMOVE_RECURSE ${blocks})
file(MAKE_DIRECTORY ${blocks})
execute_process(COMMAND awk -v out=${blocks} -v cuda=${FERRY_HAVE_CUDA}
                        -f ${CMAKE_CURRENT_SOURCE_DIR}/blocks.awk ${pages}
                COMMAND_ERROR_IS_FATAL ANY)
include_directories(${blocks})

# The audit finds a pointer that a recipe forgot, which the cpu device would follow all the same.
function(ferry_recipe_test name source)
    ferry_program(docs_${name} KERNELS ${source})
    ferry_program_test(docs.${name} docs_${name})
    add_test(NAME docs.${name}.audit COMMAND docs_${name})
    set_tests_properties(docs.${name}.audit PROPERTIES ENVIRONMENT "EXAMPLE_DEVICE=cpu;FERRY_AUDIT=1")
endfunction()

ferry_recipe_test(linked linked.c)
ferry_recipe_test(flat flat.c)
ferry_recipe_test(steps steps.c)

ferry_program(docs_launches KERNELS launches.c)
add_test(NAME docs.launches COMMAND docs_launches)
if(FERRY_HAVE_CUDA)
    set_tests_properties(docs.launches PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
endif()

if(CMAKE_CROSSCOMPILING)
    return()
endif()

ferry_recipe_test(classes classes.cpp)
ferry_recipe_test(cpp cpp.cpp)

include(${PROJECT_SOURCE_DIR}/examples/opencl/Launch.cmake)
if(TARGET opencl_launch)
    add_library(docs_opencl OBJECT opencl.c)
    target_link_libraries(docs_opencl PRIVATE opencl_launch)
    ferry_strict(docs_opencl)
endif()

function(ferry_docs_test name script)
    add_test(NAME docs.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(docs.${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

ferry_docs_test(covered covered.sh ${blocks})
ferry_docs_test(api api.sh)
ferry_docs_test(links links.sh)
if(TARGET ferry-source)
    file(GLOB sessions RELATIVE ${blocks} ${blocks}/*.session)
    foreach(session IN LISTS sessions)
        ferry_docs_test(${session} replay.sh $<TARGET_FILE_DIR:ferry_command> ${blocks}/${session})
    endforeach()
endif()
