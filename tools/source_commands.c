#include "source_commands.h"

#include <dlfcn.h>
#include <stdlib.h>

command_main *load_source_command(const char *name)
{
    char *path = own_library_path("libferry-source.so");
    void *library = dlopen(path, RTLD_NOW);
    free(path);
    if (!library)
        give_up("'ferry %s' needs libclang, both here and where ferry was built: %s", name,
                dlerror());
    char *symbol = format_text("%s_main", name);
    command_main *run = NULL;
    *(void **)&run = dlsym(library, symbol);
    free(symbol);
    if (!run)
        give_up("ferry's source library is of another version: %s", dlerror());
    return run;
}
