add_executable(model_test model_test.c)
target_compile_definitions(model_test PRIVATE SAMPLE="${CMAKE_CURRENT_SOURCE_DIR}/sample.h")
target_link_libraries(model_test PRIVATE source_objects PkgConfig::CMOCKA Threads::Threads)
ferry_strict(model_test)
add_test(NAME source_model COMMAND model_test)

foreach(topic targets pairs causes nesting headers library doubling input json cuda)
    add_test(NAME layout_${topic}
             COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/command.sh $<TARGET_FILE:ferry_command> ${topic})
    set_tests_properties(layout_${topic} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
