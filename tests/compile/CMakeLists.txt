# What must compile cleanly, and what must not compile.

separate_arguments(c_flags NATIVE_COMMAND "${CMAKE_C_FLAGS}")
separate_arguments(cxx_flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS}")
set(headers -I${PROJECT_SOURCE_DIR}/include)
set(check -fsyntax-only ${headers} -pedantic -Wall -Wextra -Wshadow -Wconversion -Werror)
# Standard C cannot mark as unused the hidden parameters of a body that follows no link.
set(no_extensions -DFERRY_NO_EXTENSIONS -Wno-unused-parameter)

set(c11 ${CMAKE_C_COMPILER} ${c_flags} -std=c11 ${check})
set(c11_no_extensions ${c11} ${no_extensions})
set(cxx17 ${CMAKE_CXX_COMPILER} ${cxx_flags} -x c++ -std=c++17 ${check})
set(cxx17_no_extensions ${cxx17} ${no_extensions})
set(dialects c11 c11_no_extensions cxx17 cxx17_no_extensions)

if(FERRY_HAVE_CUDA)
    # nvcc cannot stop at the syntax; -cuda stops before the host compiler.
    set(nvcc ${CMAKE_CUDA_COMPILER} -x cu -std=c++17 ${headers} -Werror all-warnings
        -cuda -o ${CMAKE_CURRENT_BINARY_DIR}/every_macro.ii)
    list(APPEND dialects nvcc)
endif()

foreach(dialect IN LISTS dialects)
    add_test(NAME header_${dialect} COMMAND ${${dialect}} ${CMAKE_CURRENT_SOURCE_DIR}/every_macro.c)
endforeach()

# nvcc on Windows compiles with Microsoft's compiler, whose language clang can speak.
find_program(CLANG NAMES clang clang-22 clang-19 clang-16)
if(CLANG)
    set(cl ${CLANG} --driver-mode=cl /Zs /W4 /WX /permissive- -Wpedantic -Wgnu ${headers}
        /clang:-ffreestanding /imsvc ${CMAKE_CURRENT_SOURCE_DIR}/msvc /FIferry_opencl.h)
    foreach(machine x86_64 i686)
        set(target --target=${machine}-pc-windows-msvc -- ${CMAKE_CURRENT_SOURCE_DIR}/every_macro.c)
        add_test(NAME header_cl_c11_${machine}
                 COMMAND ${cl} /TC /std:c11 -Wno-unused-parameter ${target})
        add_test(NAME header_cl_cxx17_${machine} COMMAND ${cl} /TP /std:c++17 ${target})
    endforeach()
endif()

# Sets the macro `where` of misuse.c to `wrong`, and to `right` as a control, in each of the
# dialects that follow, or else in all three.
function(ferry_refuse name where wrong right message)
    set(dialects ${ARGN})
    if(NOT dialects)
        set(dialects c11 c11_no_extensions cxx17)
    endif()
    foreach(dialect IN LISTS dialects)
        add_test(NAME misuse_${name}_${dialect} COMMAND ${CMAKE_COMMAND}
            "-DCOMPILE=${${dialect}};${CMAKE_CURRENT_SOURCE_DIR}/misuse.c"
            "-DWRONG=${where}=${wrong}" "-DRIGHT=${where}=${right}" "-DMESSAGE=${message}"
            -P ${CMAKE_CURRENT_SOURCE_DIR}/refuse.cmake)
    endforeach()
endfunction()

set(message "the field does not point to the named type")
ferry_refuse(one_of_wrong_type IN_BODY
    "FERRY_ONE(s->numbers, leaf)" "FERRY_ONE(s->leaf, leaf)" "${message}")
ferry_refuse(many_of_pointers IN_BODY
    "FERRY_MANY(s->table, leaf, 2)" "FERRY_MANY(s->table[0], leaf, 2)" "${message}")
ferry_refuse(one_of_embedded IN_BODY
    "FERRY_ONE(s->embedded, leaf)" "FERRY_INCLUDE(&s->embedded, leaf, 1)" "the field ")

set(message "the field is not a pointer")
ferry_refuse(many_of_inline_array IN_BODY
    "FERRY_MANY(s->leaves, leaf, 4)" "FERRY_MANY(s->leaf, leaf, 4)" "${message}")
ferry_refuse(array_of_inline_array IN_BODY
    "FERRY_ARRAY(s->inline_numbers, 4)" "FERRY_ARRAY(s->numbers, 4)" "${message}")
ferry_refuse(scratch_of_inline_array IN_BODY
    "FERRY_SCRATCH(s->inline_numbers, 4)" "FERRY_SCRATCH(s->numbers, 4)" "${message}")
ferry_refuse(keep_of_inline_array IN_BODY
    "FERRY_KEEP(s->inline_numbers)" "FERRY_KEEP(s->word)" "${message}")
ferry_refuse(inside_of_char IN_BODY "FERRY_INSIDE(s->flag)" "FERRY_INSIDE(s->text)" "${message}")
ferry_refuse(out_of_char IN_BODY "FERRY_OUT(s->flag)" "FERRY_OUT(s->leaf)" "${message}")
ferry_refuse(set_of_char IN_BODY "FERRY_SET(s->flag, 0)" "FERRY_SET(s->word, 0)" "${message}")
ferry_refuse(keep_of_char IN_BODY "FERRY_KEEP(s->flag)" "FERRY_KEEP(s->opaque)" "${message}")

# These have a pointer's size, so standard C cannot tell.
ferry_refuse(string_of_inline_array IN_BODY
    "FERRY_STRING(s->inline_text)" "FERRY_STRING(s->text)" "${message}" c11 cxx17)
ferry_refuse(bytes_of_integer IN_BODY
    "FERRY_BYTES(s->word, 1)" "FERRY_BYTES(s->opaque, 1)" "${message}" c11 cxx17)

ferry_refuse(string_of_int IN_BODY
    "FERRY_STRING(s->numbers)" "FERRY_STRING(s->text)" "the field does not point to a char type")

set(message "a void * has no element size")
ferry_refuse(array_of_void IN_BODY
    "FERRY_ARRAY(s->opaque, 4)" "FERRY_BYTES(s->opaque, 4)" "${message}")
ferry_refuse(scratch_of_void IN_BODY
    "FERRY_SCRATCH(s->opaque, 4)" "FERRY_SCRATCH(s->text, 4)" "${message}")

ferry_refuse(resident_of_void IN_BODY
    "FERRY_RESIDENT(s->opaque, 4)" "FERRY_RESIDENT(s->text, 4)" "${message}")

set(message "a result holds plain data only")
ferry_refuse(result_of_objects IN_BODY
    "FERRY_RESULT FERRY_MANY(s->leaf, leaf, 2)" "FERRY_RESULT FERRY_ARRAY(s->leaf, 2)" "${message}")
ferry_refuse(result_of_string IN_BODY
    "FERRY_RESULT FERRY_STRING(s->text)" "FERRY_INPUT FERRY_STRING(s->text)" "${message}")

foreach(pair CONSTANT:INPUT CONSTANT:RESULT INPUT:RESULT RESULT:CONSTANT RESULT:INPUT)
    string(REGEX MATCH "(.+):(.+)" pair ${pair})
    string(TOLOWER ${CMAKE_MATCH_2}_in_${CMAKE_MATCH_1} name)
    ferry_refuse(${name} IN_BODY
        "FERRY_${CMAKE_MATCH_1} FERRY_${CMAKE_MATCH_2} FERRY_VALUE(s->number)"
        "FERRY_${CMAKE_MATCH_2} FERRY_VALUE(s->number)"
        "this block contradicts the one around it" c11 cxx17)
endforeach()

set(message "the root does not point to the named type")
ferry_refuse(root_of_wrong_type IN_CALLER
    "ferry_send(device, s, leaf)" "ferry_send(device, s->leaf, leaf)" "${message}")
ferry_refuse(roots_of_pointers IN_CALLER
    "ferry_send_with(device, s->table, leaf, 4, NULL)"
    "ferry_send_with(device, s->leaves, leaf, 4, NULL)" "${message}")

ferry_refuse(type_with_destructor DESCRIBED owner leaf "the type is not trivially copyable" cxx17)
ferry_refuse(elements_with_destructor IN_BODY
    "FERRY_ARRAY(s->owners, 1)" "FERRY_ARRAY(s->leaf, 1)"
    "the elements are not trivially copyable" cxx17)

# In C, gcc before 14 and clang only warn of a wrong pointer type; -Werror makes that an error here.
foreach(call ferry_alloc ferry_alloc_pinned)
    ferry_refuse(${call}_into_array IN_ALLOCATOR
        "s->inline_numbers = ${call}(device, int, 4)" "s->numbers = ${call}(device, int, 4)"
        "compiler: array type|incompatible types in assignment")
    ferry_refuse(${call}_of_wrong_type IN_ALLOCATOR
        "s->numbers = ${call}(device, float, 4)" "s->table = ${call}(device, struct leaf *, 4)"
        "compiler: incompatible pointer type|cannot convert")
endforeach()
