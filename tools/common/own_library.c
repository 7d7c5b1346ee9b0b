#include "common/command.h"

#include <stdlib.h>
#include <string.h>

/* The build tree has the same shape as an installed one. */
char *own_library_path(const char *name)
{
    char *self = realpath("/proc/self/exe", NULL);
    if (!self)
        give_up("cannot find where this command is installed: /proc is not mounted");
    char *path = format_text("%.*s/%s/%s", (int)(strrchr(self, '/') - self), self,
                             LIBRARIES_FROM_COMMAND, name);
    free(self);
    return path;
}
