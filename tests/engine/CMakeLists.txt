# Parts of src/mirror that no public call shows on its own.

foreach(name loops fast_path writer)
    add_executable(engine_${name}_test ${name}_test.c)
    target_link_libraries(engine_${name}_test PRIVATE ferry::static PkgConfig::CMOCKA)
    ferry_cuda_test_target(engine_${name}_test)
    add_test(NAME engine.${name} COMMAND engine_${name}_test)
endforeach()
