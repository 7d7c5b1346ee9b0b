# Both examples require the host's answer to the last bit, so neither side may fuse a * b + c.
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;-Xcompiler=-ffp-contract=off>"
                    "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>")

ferry_program(ray_tracer KERNELS ray_tracer.cpp)
ferry_program_test(example.ray_tracer ray_tracer picture.ppm 80 4)
lint_if_possible(ray_tracer)

pkg_check_modules(TINYOBJ QUIET IMPORTED_TARGET tinyobjloader)
if(NOT TINYOBJ_FOUND)
    message(STATUS "ferry: the example obj_model is off: it needs libtinyobjloader-dev")
    return()
endif()
ferry_program(obj_model KERNELS obj_model.cpp)
target_link_libraries(obj_model PRIVATE PkgConfig::TINYOBJ)
ferry_program_test(example.obj_model obj_model ${CMAKE_CURRENT_SOURCE_DIR}/hut.obj)
lint_if_possible(obj_model)
