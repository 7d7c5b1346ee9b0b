#include "source/flags/toolkit.h"

#include "common/command.h"

#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool is_cuda_toolkit(const char *folder)
{
    char *header = format_text("%s/include/cuda_runtime.h", folder);
    const bool has_header = access(header, R_OK) == 0;
    free(header);
    return has_header;
}

char *cuda_toolkit_of(const char *nvcc)
{
    char *whole = realpath(nvcc, NULL);
    const char *folder = whole ? dirname(dirname(whole)) : NULL;
    char *toolkit = folder && is_cuda_toolkit(folder) ? must(strdup(folder)) : NULL;
    free(whole);
    return toolkit;
}

static char *toolkit_on_path(void)
{
    char *toolkit = NULL;
    for (const char *rest = getenv("PATH"); rest && *rest && !toolkit; rest += *rest == ':') {
        const size_t length = strcspn(rest, ":");
        char *nvcc = format_text("%.*s/nvcc", (int)length, rest);
        toolkit = cuda_toolkit_of(nvcc);
        free(nvcc);
        rest += length;
    }
    return toolkit;
}

char *cuda_toolkit(const char *named)
{
    const char *const choices[] = {named, getenv("CUDA_PATH"), getenv("CUDA_HOME")};
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
        if (choices[i] && *choices[i])
            return must(strdup(choices[i]));
    char *found = toolkit_on_path();
    return found ? found : must(strdup("/usr/local/cuda"));
}

char *gcc_headers(void)
{
    glob_t found;
    if (glob("/usr/lib*/gcc/*-linux*/*/include/omp.h", 0, NULL, &found) != 0)
        return NULL;
    const char *newest = found.gl_pathv[0];
    for (size_t i = 1; i < found.gl_pathc; i++)
        if (strverscmp(found.gl_pathv[i], newest) > 0)
            newest = found.gl_pathv[i];
    char *path = must(strndup(newest, strlen(newest) - strlen("/omp.h")));
    globfree(&found);
    return path;
}
