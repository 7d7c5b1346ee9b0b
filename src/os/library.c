#include "os/library.h"

fy_function fy_library_require(fy_library *library, const char *name, const char **missing)
{
    const fy_function function = fy_library_function(library, name);
    if (!function && !*missing)
        *missing = name;
    return function;
}
