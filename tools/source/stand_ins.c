#include "source/stand_ins.h"

#define FILE_OF(path, text)          \
    {                                \
        path, text, sizeof(text) - 1 \
    }
#define HEADER(name, text) \
    FILE_OF(STAND_IN_FOLDER "/" name, "#pragma once\n#include <stddef.h>\n" text)

/* It can be pointed to and named in a prototype, but a struct that holds one fails to parse. */
#define UNKNOWN(name) "typedef struct " UNKNOWN_ON_TARGET " " #name ";\n"
#define TYPES "#include <sys/types.h>\n"
#define IN_STD(name) "namespace std { using ::" #name "; }\n"
#define BOTH_IN_STD(name) IN_STD(name) IN_STD(u##name)

#define CXX(name) FILE_OF(STAND_IN_FOLDER "/" #name, "#include <ferry_std>\n")
#define TEMPLATE(name) "template <class...> class " #name ";\n"

/* clang-format off */
const struct CXUnsavedFile stand_ins[] = {
    HEADER("features.h", "#error this header of the C library is " UNKNOWN_ON_TARGET "\n"),
    HEADER("sys/types.h",
           "#include <stdint.h>\n"
           "typedef __PTRDIFF_TYPE__ ssize_t;\n"
           "typedef unsigned char u_char;\n"
           "typedef unsigned short u_short, ushort;\n"
           "typedef unsigned int u_int, uint;\n"
           "typedef unsigned long u_long, ulong;\n"
           UNKNOWN(off_t) UNKNOWN(time_t) UNKNOWN(clock_t) UNKNOWN(pid_t) UNKNOWN(mode_t)),
    HEADER("assert.h",
           "#define assert(condition) ((void)0)\n"
           "#if !defined __cplusplus && __STDC_VERSION__ < 202311L\n"
           "#define static_assert _Static_assert\n"
           "#endif\n"),
    HEADER("complex.h", "#ifndef __cplusplus\n#define complex _Complex\n#endif\n"),
    HEADER("inttypes.h", "#include <stdint.h>\n"),
    HEADER("math.h",
           "#ifndef __OPENCL_C_VERSION__\n"
           "#define M_PI 3.14159265358979323846\n"
           "#define INFINITY __builtin_inff()\n"
           "#define NAN __builtin_nanf(\"\")\n"
           "#define HUGE_VAL __builtin_huge_val()\n"
           "#endif\n"),
    HEADER("pthread.h",
           TYPES UNKNOWN(pthread_t) UNKNOWN(pthread_mutex_t) UNKNOWN(pthread_cond_t)
           UNKNOWN(pthread_rwlock_t) UNKNOWN(pthread_attr_t)),
    HEADER("setjmp.h", UNKNOWN(jmp_buf)),
    HEADER("signal.h", UNKNOWN(sig_atomic_t) UNKNOWN(sigset_t)),
    HEADER("stdio.h", TYPES "#include <stdarg.h>\n" UNKNOWN(FILE) UNKNOWN(fpos_t)),
    HEADER("stdlib.h", TYPES),
    HEADER("sys/stat.h", TYPES),
    HEADER("sys/time.h", TYPES),
    HEADER("time.h", TYPES),
    HEADER("unistd.h", TYPES),
    HEADER("wchar.h", "typedef __WINT_TYPE__ wint_t;\n" UNKNOWN(mbstate_t)),
    HEADER("ctype.h", ""),
    HEADER("errno.h", ""),
    HEADER("fcntl.h", TYPES),
    HEADER("locale.h", ""),
    HEADER("malloc.h", ""),
    HEADER("memory.h", ""),
    HEADER("string.h", ""),
    HEADER("strings.h", ""),

    HEADER("cassert", "#include <assert.h>\n"),
    HEADER("cfloat", "#include <float.h>\n"),
    HEADER("climits", "#include <limits.h>\n"),
    HEADER("cmath", "#include <math.h>\n"),
    HEADER("cstddef",
           IN_STD(size_t) IN_STD(ptrdiff_t) "namespace std { enum class byte : unsigned char {}; }\n"),
    HEADER("cstdint",
           "#include <stdint.h>\n" BOTH_IN_STD(int8_t) BOTH_IN_STD(int16_t) BOTH_IN_STD(int32_t)
           BOTH_IN_STD(int64_t) BOTH_IN_STD(intptr_t) IN_STD(size_t)),
    HEADER("cstdio", "#include <stdio.h>\n" IN_STD(size_t) IN_STD(FILE)),
    HEADER("cstdlib", "#include <stdlib.h>\n" IN_STD(size_t)),
    HEADER("cstring", IN_STD(size_t)),

    /* The standard fixes the layout of the first three. A class that holds another is refused. */
    HEADER("ferry_std",
           "#include <cstddef>\n#include <cstdint>\n#include <cstdlib>\n#include <climits>\n"
           "namespace std {\n"
           "template <class T, size_t N> struct array { T elements[N]; };\n"
           "template <class A, class B> struct pair { A first; B second; };\n"
           "template <class T> struct complex { T parts[2]; };\n"
           TEMPLATE(vector) TEMPLATE(list) TEMPLATE(deque) TEMPLATE(map) TEMPLATE(set)
           TEMPLATE(unordered_map) TEMPLATE(unordered_set) TEMPLATE(unique_ptr)
           TEMPLATE(shared_ptr) TEMPLATE(optional) TEMPLATE(tuple) TEMPLATE(function)
           "class string; class ostream; class istream;\n"
           "}\n"),
    CXX(algorithm), CXX(any), CXX(array), CXX(atomic), CXX(bit), CXX(bitset), CXX(cctype),
    CXX(cerrno), CXX(charconv), CXX(chrono), CXX(cinttypes), CXX(compare), CXX(complex),
    CXX(concepts), CXX(condition_variable), CXX(csignal), CXX(cstdarg), CXX(ctime), CXX(cwchar),
    CXX(deque), CXX(exception), CXX(execution), CXX(expected), CXX(filesystem), CXX(format),
    CXX(forward_list), CXX(fstream), CXX(functional), CXX(future), CXX(initializer_list),
    CXX(iomanip), CXX(ios), CXX(iosfwd), CXX(iostream), CXX(istream), CXX(iterator), CXX(limits),
    CXX(list), CXX(locale), CXX(map), CXX(memory), CXX(memory_resource), CXX(mutex), CXX(new),
    CXX(numbers), CXX(numeric), CXX(optional), CXX(ostream), CXX(queue), CXX(random), CXX(ranges),
    CXX(ratio), CXX(regex), CXX(set), CXX(shared_mutex), CXX(source_location), CXX(span),
    CXX(sstream), CXX(stack), CXX(stdexcept), CXX(streambuf), CXX(string), CXX(string_view),
    CXX(system_error), CXX(thread), CXX(tuple), CXX(type_traits), CXX(typeindex), CXX(typeinfo),
    CXX(unordered_map), CXX(unordered_set), CXX(utility), CXX(valarray), CXX(variant), CXX(vector),
    CXX(version),
};
/* clang-format on */

const unsigned stand_in_count = sizeof stand_ins / sizeof *stand_ins;
