#include "check/command/frames.h"

#include "common/command.h"
#include "common/finding.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_FRAMES = 4 }; /* a place, and three callers */

/* ---- Whose frame is it? ---------------------------------------------------------------------- */

static const char *const others_modules[] = {
    "libferry-check*", "libferry.so*", "libcuda.so*",   "libcudart.so*",
    "libcupti.so*",    "libnvidia-*",  "libOpenCL.so*", "libpocl*",
    "liboclgrind*",    "libc.so*",     "libstdc++.so*", "libc++*.so*",
    "libgcc_s.so*",    "ld-linux*",    "linux-vdso*",   NULL};

static const char *const others_files[] = {"/usr/include/*",
                                           "/usr/lib/gcc/*",
                                           "*/include/c++/*",
                                           "*/targets/*-linux/include/*",
                                           "*/cuda/include/*",
                                           "*/cuda-[0-9]*/include/*",
                                           "*/cuda/bin/../include/*",
                                           "*.cudafe1.stub.c",
                                           NULL};

static const char *const others_functions[] = {"*__device_stub_*", "*__cudaLaunchKernel*", "_start",
                                               NULL};

/* Static cudart, which has no debug info. All that it calls is its own too. */
static const char *const runtime_functions[] = {"cuda[A-Z]*", "__cuda*", "libcudart_static_*",
                                                NULL};

static bool matches_any(const char *const *patterns, const char *text)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, text, 0) == 0)
            return true;
    return false;
}

static bool is_others(const record *frame)
{
    return matches_any(others_modules, basename(frame->module)) ||
           matches_any(others_files, frame->file) || matches_any(others_functions, frame->name);
}

/* For each kernel nvcc writes a host function, which has the kernel's line and calls a stub with
 * the kernel's mangled name in its own. The launch is in that function's caller. */
static bool is_launcher(const record *frame, const record *stub)
{
    if (!stub || !*frame->name)
        return false;
    char *mangled = strncmp(frame->name, "_Z", 2) == 0
                        ? format_text("%s", frame->name + 2)
                        : format_text("%zu%.*s", strcspn(frame->name, "<"),
                                      (int)strcspn(frame->name, "<"), frame->name);
    const bool found = strstr(stub->name, mangled) != NULL;
    free(mangled);
    return found;
}

static size_t choose_frames(const record *frames, size_t count, bool need_lines,
                            const record *chosen[SHOWN_FRAMES])
{
    size_t first = 0, taken = 0;
    for (size_t i = 0; i < count; i++)
        if (!frames[i].line && matches_any(runtime_functions, frames[i].name))
            first = i + 1;
    const record *stub = NULL;
    for (const record *frame = frames + first; frame < frames + count && taken < SHOWN_FRAMES;
         frame++) {
        if (!stub && strstr(frame->name, "__device_stub_"))
            stub = frame;
        if (is_others(frame))
            continue;
        if (!is_launcher(frame, stub) && (frame->line || !need_lines))
            chosen[taken++] = frame;
        stub = NULL;
    }
    return taken;
}

/* ---- Describing ------------------------------------------------------------------------------ */

/* The C++ library is loaded only for C++ names, so that the command does not depend on it. */
char *function_name(const record *frame)
{
    static char *(*demangle)(const char *, char *, size_t *, int *);
    const bool is_mangled = strncmp(frame->name, "_Z", 2) == 0;
    void *library = is_mangled && !demangle ? dlopen("libstdc++.so.6", RTLD_LAZY) : NULL;
    if (library)
        *(void **)&demangle = dlsym(library, "__cxa_demangle");
    char *name = is_mangled && demangle ? demangle(frame->name, NULL, NULL, NULL) : NULL;
    return name ? name : must(strdup(frame->name));
}

/* A frame without a line has its module for a file. */
static location location_of(const record *frame)
{
    if (frame->line)
        return (location){.file = frame->file, .line = (unsigned)frame->line};
    return (location){.file = *frame->module ? frame->module : NULL};
}

static void identify_by(described *made, location where, const char *text)
{
    char *longer =
        format_text("%s\n%s:%u %s", made->identity, where.file ? where.file : "", where.line, text);
    free(made->identity);
    made->identity = longer;
}

static void add_caller(described *made, const record *frame)
{
    char *name = function_name(frame);
    finding_note(made->finding, location_of(frame), "called from %s", *name ? name : "here");
    free(name);
}

/* The finding itself, or a note, with the frames that follow it. */
static void add_remark(described *made, const record *remark, size_t frames)
{
    const record *shown[SHOWN_FRAMES];
    size_t count = choose_frames(remark + 1, frames, true, shown);
    if (!count)
        count = choose_frames(remark + 1, frames, false, shown);
    const location where = count ? location_of(shown[0]) : NOWHERE;
    char *name = count && !where.line ? function_name(shown[0]) : NULL;
    const bool is_leak = remark->type != RECORD_NOTE && remark->blocks;
    const char *words = is_leak ? "" : remark->text;
    char *text = name && *name ? format_text("in %s: %s", name, words) : format_text("%s", words);
    made->lacks_lines |= count && !where.line;
    if (remark->type == RECORD_NOTE) {
        finding_note(made->finding, where, "%s", text);
    } else {
        made->finding =
            finding_new(remark->type == RECORD_ERROR ? SEVERITY_ERROR : SEVERITY_WARNING,
                        remark->name, where, "%s", text);
        /* Without a line, only the words tell two places in one function apart. */
        identify_by(made, where, where.line ? "" : text);
        if (is_leak) {
            identify_by(made, NOWHERE, remark->text);
            identify_by(made, NOWHERE, remark->noun);
        }
        for (size_t i = 1; i < count; i++) {
            if (!is_leak)
                identify_by(made, location_of(shown[i]), shown[i]->name);
            add_caller(made, shown[i]);
        }
    }
    free(text);
    free(name);
}

described describe_finding(const record *records, size_t count)
{
    described made = {.identity = format_text("%d %s", records->type, records->name)};
    for (size_t remark = 0, next = 1; remark < count; remark = next++) {
        while (next < count && records[next].type == RECORD_FRAME)
            next++;
        add_remark(&made, &records[remark], next - remark - 1);
    }
    return made;
}
