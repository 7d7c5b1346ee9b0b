#include "source/flags/clang_line.h"

#include "common/command.h"
#include "source/flags/toolkit.h"
#include "source/stand_ins.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

static bool begins(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static language language_by_ending(const char *path)
{
    static const char *const cxx[] = {".cpp", ".cc", ".cxx", ".c++", ".hpp", ".hh", ".hxx", ".h++"};
    const char *ending = strrchr(path, '.');
    if (!ending)
        return LANGUAGE_C;
    if (strcasecmp(ending, ".cl") == 0 || strcasecmp(ending, ".clh") == 0 ||
        (ending - path >= 3 && strcasecmp(ending - 3, ".cl.h") == 0))
        return LANGUAGE_OPENCL;
    if (strcasecmp(ending, ".cu") == 0 || strcasecmp(ending, ".cuh") == 0)
        return LANGUAGE_CUDA_HOST;
    for (size_t i = 0; i < sizeof cxx / sizeof *cxx; i++)
        if (strcasecmp(ending, cxx[i]) == 0)
            return LANGUAGE_CXX;
    return strcmp(ending, ".C") == 0 ? LANGUAGE_CXX : LANGUAGE_C;
}

/* What "-x NAME" or "-xNAME" names, or LANGUAGE_BY_NAME for any other flag. */
static language language_by_flag(char *const *flag)
{
    const char *name = !begins(*flag, "-x") ? NULL : flag[0][2] ? flag[0] + 2 : flag[1];
    if (!name)
        return LANGUAGE_BY_NAME;
    if (strcmp(name, "c") == 0 || strcmp(name, "c-header") == 0)
        return LANGUAGE_C;
    if (begins(name, "c++"))
        return LANGUAGE_CXX;
    if (strcmp(name, "cuda") == 0 || strcmp(name, "cu") == 0)
        return LANGUAGE_CUDA_HOST;
    return strcmp(name, "cl") == 0 ? LANGUAGE_OPENCL : LANGUAGE_BY_NAME;
}

language source_language(const source *from)
{
    if (from->language)
        return from->language;
    language found = language_by_ending(from->path);
    if (found == LANGUAGE_C || found == LANGUAGE_CXX)
        for (char *const *flag = from->flags; flag && *flag; flag++)
            if (language_by_flag(flag))
                found = language_by_flag(flag);
    return found;
}

bool hides_its_language(const char *path)
{
    const char *ending = strrchr(path, '.');
    return ending && strcasecmp(ending, ".h") == 0 && language_by_ending(path) == LANGUAGE_C;
}

bool is_cuda(language parsed_as)
{
    return parsed_as == LANGUAGE_CUDA_HOST || parsed_as == LANGUAGE_CUDA_DEVICE;
}

static bool is_host(const char *triple)
{
    struct utsname host;
    const char *system = strstr(triple, "-linux-gnu");
    return system && strcmp(system, "-linux-gnu") == 0 && uname(&host) == 0 &&
           begins(triple, host.machine) && triple[strlen(host.machine)] == '-';
}

bool needs_stand_ins(const source *from)
{
    return source_language(from) == LANGUAGE_OPENCL || (from->target && !is_host(from->target));
}

static void add(words *line, const char *word)
{
    words_take(line, strdup(word));
}

static void add_pair(words *line, const char *option, char *value)
{
    add(line, option);
    words_take(line, value);
}

/* What follows `start` in the last flag that begins with it, or NULL. */
static const char *value_of(char *const *flag, const char *start)
{
    const char *value = NULL;
    for (; flag && *flag; flag++)
        if (begins(*flag, start))
            value = *flag + strlen(start);
    return value;
}

static char *toolkit_for(const source *from)
{
    return cuda_toolkit(value_of(from->flags, "--cuda-path="));
}

bool lacks_toolkit(const source *from)
{
    char *toolkit = toolkit_for(from);
    const bool lacks = is_cuda(source_language(from)) && !is_cuda_toolkit(toolkit);
    free(toolkit);
    return lacks;
}

static void add_cuda_of_nvcc(words *line, const char *toolkit, bool for_device)
{
    words_add_all(line,
                  "--cuda-host-only -nocudainc -DFERRY_CUDA_ARCH=750 -D__CUDA_ARCH_LIST__=750");
    if (for_device)
        add(line, "-DFERRY_DEVICE_PASS");
    /* Without this, clang puts device overloads of its own before <new> and <algorithm>. */
    add(line, "-nobuiltininc");
    add_pair(line, "-isystem", strdup(LIBCLANG_RESOURCES "/include"));
    if (strcmp(toolkit, "/usr") != 0) /* that must stay after the C++ library's folder */
        add_pair(line, "-isystem", format_text("%s/include", toolkit));
    add_pair(line, "-include", own_library_path("include/ferry_as_nvcc.h"));
}

static void add_cuda(words *line, const source *from, bool for_device)
{
    char *toolkit = toolkit_for(from);
    /* Told of no version, clang would launch kernels with a call that CUDA no longer has. */
    words_add_all(line,
                  "-x cuda -nocudalib --no-cuda-version-check -Xclang -target-sdk-version=9.2");
    words_take(line, format_text("--cuda-path=%s", toolkit));
    if (value_of(from->flags, GPU_OF_CLANG))
        add(line, for_device ? "--cuda-device-only" : "--cuda-host-only");
    else
        add_cuda_of_nvcc(line, toolkit, for_device);
    free(toolkit);
}

static void add_language(words *line, const source *from)
{
    const language parsed_as = source_language(from);
    if (parsed_as == LANGUAGE_CXX) {
        words_add_all(line, "-x c++");
    } else if (parsed_as == LANGUAGE_OPENCL) {
        /* Drivers define the macro, and clang does not. */
        words_add_all(line, "-x cl -cl-std=CL1.2 -D__OPENCL_VERSION__=120");
        if (!from->target)
            words_add_all(line, "-target spir64");
    } else if (is_cuda(parsed_as)) {
        add_cuda(line, from, parsed_as == LANGUAGE_CUDA_DEVICE);
    } else {
        words_add_all(line, "-x c");
        if (LIBCLANG_MAJOR >= 19) /* for counted_by, when the count follows its pointer */
            add(line, "-fexperimental-late-parse-attributes");
    }
}

/* One list of flags serves both a host's header and a kernel. */
static bool suits(const char *flag, const source *from)
{
    const language parsed_as = source_language(from);
    if (begins(flag, "-cl-"))
        return parsed_as == LANGUAGE_OPENCL;
    if (begins(flag, "--target=") || begins(flag, "-m") || strcmp(flag, "-pthread") == 0)
        return !needs_stand_ins(from);
    if (begins(flag, GPU_OF_CLANG) || begins(flag, "-fgpu-"))
        return is_cuda(parsed_as);
    if (!begins(flag, "-std="))
        return !begins(flag, "--cuda-path=") && !begins(flag, "-Werror");
    if (strstr(flag, "++"))
        return parsed_as != LANGUAGE_C && parsed_as != LANGUAGE_OPENCL;
    return parsed_as == LANGUAGE_C;
}

static void add_users(words *line, const source *from)
{
    for (char *const *flag = from->flags; flag && *flag; flag++) {
        if (language_by_flag(flag))
            flag += strcmp(*flag, "-x") == 0;
        else if (suits(*flag, from))
            add(line, *flag);
    }
}

words clang_line_for(const source *from)
{
    words line = {0};
    add_pair(&line, "-resource-dir", strdup(LIBCLANG_RESOURCES));
    add(&line, "-ferror-limit=0"); /* each marks a place that cannot be trusted */
    add_language(&line, from);
    if (from->target)
        add_pair(&line, "-target", strdup(from->target));
    if (needs_stand_ins(from)) {
        words_add_all(&line, "-ffreestanding -nostdinc -isystem " STAND_IN_FOLDER);
        add_pair(&line, "-isystem", strdup(LIBCLANG_RESOURCES "/include"));
        /* Other libraries' headers are portable. The stand-in for features.h bars libc's. */
        words_add_all(&line, "-idirafter /usr/local/include -idirafter /usr/include");
    }
    add_users(&line, from);
    return line;
}
