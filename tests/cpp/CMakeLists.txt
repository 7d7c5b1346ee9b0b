# ferry.hpp.

set(sources main.cpp aggregates.cpp containers.cpp derived.cpp describe.cpp nestings.cpp)
add_executable(cpp_test ${sources})
target_include_directories(cpp_test PRIVATE ..)
target_link_libraries(cpp_test PRIVATE ferry::ferry PkgConfig::CMOCKA)
ferry_strict(cpp_test)
set_source_files_properties(nestings.cpp PROPERTIES COMPILE_OPTIONS -O0) # or it is slow to compile
if(MINGW) # Wine would not find the DLL
    target_link_options(cpp_test PRIVATE -static-libstdc++)
endif()

# Drivers leak and race, as far as a sanitizer can tell. A cross build has none for its machine.
set(vendors ${no_vendors})
if(NOT FERRY_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
    ferry_opencl_vendors(pocl libpocl.so.2)
    set(vendors ${pocl_vendors})
endif()
add_test(NAME cpp COMMAND cpp_test)
set_tests_properties(cpp PROPERTIES ENVIRONMENT OCL_ICD_VENDORS=${vendors})

if(CMAKE_CROSSCOMPILING)
    return()
endif()

# ---- Real kernels. In C++20 they call a container's own members too.

foreach(standard 17 20)
    ferry_program(cpp${standard}_kernels KERNELS kernels.cpp)
    set_target_properties(cpp${standard}_kernels PROPERTIES CXX_STANDARD ${standard})
    ferry_program_test(cpp${standard}.kernels cpp${standard}_kernels)
endforeach()
if(FERRY_HAVE_CUDA) # CMake 3.25.2 is the first to know nvcc's C++20
    set_property(TARGET cpp20_kernels PROPERTY CUDA_STANDARD)
    target_compile_options(cpp20_kernels PRIVATE -std=c++20 --expt-relaxed-constexpr)
endif()
add_test(NAME cpp17.kernels.audit COMMAND cpp17_kernels)
set_tests_properties(cpp17.kernels.audit PROPERTIES ENVIRONMENT "EXAMPLE_DEVICE=cpu;FERRY_AUDIT=1")

if(FERRY_SANITIZE)
    return()
endif()

# ---- The same tests with clang, libc++ and C++20.

set(check -I${PROJECT_SOURCE_DIR}/include -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror)
find_program(FERRY_CLANGXX clang++)
if(FERRY_CLANGXX)
    execute_process(COMMAND ${FERRY_CLANGXX} -stdlib=libc++ -x c++ -E -include version /dev/null
                    RESULT_VARIABLE lacks_libcxx OUTPUT_QUIET ERROR_QUIET)
endif()
if(FERRY_CLANGXX AND NOT lacks_libcxx)
    add_test(NAME cpp.libc++.build WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
             COMMAND ${FERRY_CLANGXX} -stdlib=libc++ -std=c++20 ${check} -I.. ${CMOCKA_CFLAGS} ${sources}
                     $<TARGET_FILE:ferry> -Wl,-rpath,$<TARGET_FILE_DIR:ferry> ${CMOCKA_LDFLAGS}
                     -o ${CMAKE_CURRENT_BINARY_DIR}/libcxx_test)
    add_test(NAME cpp.libc++ COMMAND ${CMAKE_CURRENT_BINARY_DIR}/libcxx_test)
    set_tests_properties(cpp.libc++.build PROPERTIES FIXTURES_SETUP libcxx)
    set_tests_properties(cpp.libc++ PROPERTIES
        FIXTURES_REQUIRED libcxx ENVIRONMENT OCL_ICD_VENDORS=${no_vendors})
else()
    message(STATUS "ferry: the tests with libc++ are off: they need clang and libc++-dev")
endif()

# ---- What must not compile.

set(misuse ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp)
set(compile ${CMAKE_CXX_COMPILER} -std=c++17 -fsyntax-only ${check} ${misuse})
add_test(NAME cpp.cures COMMAND ${compile})

# Any further arguments are for the compiler.
function(ferry_refuse_cpp name mistake message)
    add_test(NAME cpp.misuse.${name} COMMAND ${CMAKE_COMMAND}
        "-DCOMPILE=${compile};-DMISTAKE=${mistake};${ARGN}" "-DMESSAGE=${message}"
        -P ${CMAKE_CURRENT_SOURCE_DIR}/refuse.cmake)
endfunction()

ferry_refuse_cpp(noexcept 1 "a line that fails ends describe()")
ferry_refuse_cpp(raw_pointer 2 "a raw pointer does not say")
ferry_refuse_cpp(map 3 "this class is closed")
ferry_refuse_cpp(function 4 "this class is closed")
ferry_refuse_cpp(vector_of_bool 5 "vector<bool> has no array")
ferry_refuse_cpp(vector_of_pointers 6 "a vector of raw pointers")
ferry_refuse_cpp(owned_array 7 "a smart pointer to an array")
ferry_refuse_cpp(incomplete 8 "a pointer leads to void or")
ferry_refuse_cpp(array_of_void 9 "the elements have no known size")
ferry_refuse_cpp(inline_array 10 "the field is not a pointer")
ferry_refuse_cpp(temporary_field 11 "the field is a temporary")
ferry_refuse_cpp(pointer_as_count 12 "the count is not an integer")
ferry_refuse_cpp(string_of_int 13 "the field does not point to a char type")
ferry_refuse_cpp(forgotten_pointer 14 "a raw pointer does not say")
ferry_refuse_cpp(reference 15 "a reference member")
ferry_refuse_cpp(inherited_describe 16 "this class is closed")
ferry_refuse_cpp(undescribed_derived 17 "a class with virtual functions and data")
ferry_refuse_cpp(base_not_virtual 18 "the base has no virtual function")
ferry_refuse_cpp(base_not_first 19 "FERRY_DERIVED takes the base first")
ferry_refuse_cpp(ferry_type 20 "the type is not trivially copyable, send it with ferry.hpp")
ferry_refuse_cpp(no_rtti 23 "classes with virtual functions are told apart" -fno-rtti)
ferry_refuse_cpp(root_address 25 "send takes the object")
ferry_refuse_cpp(temporary_root 26 "a temporary would be gone")
ferry_refuse_cpp(result_with_pointers 27 "a result holds plain data only")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    ferry_refuse_cpp(old_strings 24 "the old ABI's strings" -D_GLIBCXX_USE_CXX11_ABI=0)
    ferry_refuse_cpp(anonymous_union 28 "this class is closed")
endif()

set(compile ${CMAKE_CXX_COMPILER} -fsyntax-only -x c++ ${PROJECT_SOURCE_DIR}/include/ferry.hpp)
ferry_refuse_cpp(cxx14 0 "ferry.hpp needs C++17" -std=c++14)

if(FERRY_HAVE_CUDA)
    set(compile ${CMAKE_CUDA_COMPILER} -x cu -std=c++17 -I${PROJECT_SOURCE_DIR}/include ${misuse}
        -cuda -o ${CMAKE_CURRENT_BINARY_DIR}/misuse.ii)
    ferry_refuse_cpp(final_class 21 "the device's vtable for a final class")
    ferry_refuse_cpp(virtual_base 22 "a virtual base")
endif()
