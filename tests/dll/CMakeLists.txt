# The library as a Windows DLL.

add_test(NAME dll.exports COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/exports.sh ${CMAKE_OBJDUMP}
         $<TARGET_FILE:ferry> $<TARGET_FILE:ferry_static> ${PROJECT_SOURCE_DIR}/include)

add_executable(dll_unload_test unload_test.c)
target_include_directories(dll_unload_test PRIVATE ${PROJECT_SOURCE_DIR}/include)
add_dependencies(dll_unload_test ferry)
ferry_strict(dll_unload_test)
add_test(NAME dll.unload COMMAND dll_unload_test $<TARGET_FILE_NAME:ferry>
         WORKING_DIRECTORY $<TARGET_FILE_DIR:ferry>)
set_tests_properties(dll.unload PROPERTIES TIMEOUT 60 ENVIRONMENT "FERRY_THREADS=4;FERRY_LEAKS=1")
