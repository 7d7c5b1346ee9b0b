#include "os/library.h"

#include <dlfcn.h>
#include <stddef.h>

fy_library *fy_library_load(const char *name, const char **why)
{
    fy_library *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    *why = library ? NULL : dlerror();
    return library;
}

fy_function fy_library_function(fy_library *library, const char *name)
{
    /* ISO C has no cast from an object pointer to a function pointer. */
    const union {
        void *object;
        fy_function function;
    } symbol = {.object = dlsym(library, name)};
    return symbol.function;
}
