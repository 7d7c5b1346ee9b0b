# Warnings and sanitizers.

function(ferry_strict target)
    if(NOT CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
        return()
    endif()
    set(host -Wall -Wextra -Wpedantic -Wshadow -Wconversion)
    # nvcc's generated host code fails the other three.
    set(cuda -Xcompiler=-Wall,-Wextra)
    # gcc notes that version 11 aligned 64-bit atomics anew. None is in ferry's interface.
    if(CMAKE_SIZEOF_VOID_P EQUAL 4)
        list(APPEND host -Wno-psabi)
    endif()
    if(FERRY_WERROR)
        list(APPEND host -Werror)
        list(APPEND cuda -Werror=all-warnings)
    endif()
    target_compile_options(${target} PRIVATE
        "$<$<COMPILE_LANGUAGE:C,CXX>:${host}>"
        "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>"
        "$<$<COMPILE_LANGUAGE:CUDA>:${cuda}>")
endfunction()

# Whatever the build type, a build that looks for faults keeps the asserts.
if(FERRY_SANITIZE)
    add_compile_options(-fsanitize=${FERRY_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer -g -UNDEBUG)
    # With a sanitizer, gcc says that an empty std::optional's value is used (its bug 80635).
    add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-maybe-uninitialized>)
    add_link_options(-fsanitize=${FERRY_SANITIZE})
endif()
