#include "source/flags/translate.h"

#include "common/command.h"
#include "source/flags/clang_line.h"
#include "source/flags/options.h"
#include "source/flags/toolkit.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEEPEST_NESTING = 16 };

/* Every libclang that ferry builds with knows these GPUs. */
enum { OLDEST_GPU_OF_CLANG = 50, NEWEST_GPU_OF_CLANG = 86 };

char *path_from(const char *directory, const char *path)
{
    return directory && *path != '/' ? format_text("%s/%s", directory, path) : must(strdup(path));
}

static void add_joined(translation *state, const char *option, char *value)
{
    words_take(&state->flags, format_text("%s%s", option, value));
    free(value);
}

/* It is found beside the build, or else on the include path. It goes past clang's driver, which
 * would take a precompiled header of gcc's in its place. */
static void add_header(translation *state, const char *name)
{
    char *path = path_from(state->directory, name);
    words_add_all(&state->flags, "-Xclang -include -Xclang");
    words_take(&state->flags, strdup(access(path, F_OK) == 0 ? path : name));
    free(path);
}

static void add_source_of_precompiled(translation *state, const char *name)
{
    const char *ending = strrchr(name, '.');
    char *header = must(strndup(name, ending ? (size_t)(ending - name) : 0));
    char *path = path_from(state->directory, header);
    if (*header && access(path, F_OK) == 0)
        add_header(state, header);
    free(path);
    free(header);
}

static void note_gpu(translation *state, const char *value)
{
    const char *number = strchr(value, '_');
    char *suffix = NULL;
    const long gpu = number ? strtol(number + 1, &suffix, 10) : 0;
    if (gpu <= 0 || gpu >= 1000)
        return;
    unsigned at = 0;
    while (at < state->gpu_count && state->gpus[at] < gpu)
        at++;
    if ((at == state->gpu_count || state->gpus[at] != gpu) && state->gpu_count < MOST_GPUS) {
        memmove(&state->gpus[at + 1], &state->gpus[at], (state->gpu_count++ - at) * sizeof(int));
        state->gpus[at] = (int)gpu;
    }
    if (at + 1 == state->gpu_count)
        state->is_gpu_specific = *suffix == 'a';
}

static void translate_text(translation *state, const char *text, const char *separators)
{
    if (state->depth == DEEPEST_NESTING) {
        state->problem = must(strdup("the compiler's options include themselves"));
        return;
    }
    words given = words_split(text, separators);
    state->depth++;
    translate(state, given.items);
    state->depth--;
    words_free(&given);
}

/* These are for the host's compiler, which may have options that clang lacks. */
static void translate_list(translation *state, const char *list)
{
    const bool keep_unknown = state->keep_unknown;
    state->keep_unknown = false;
    translate_text(state, list, ", ");
    state->keep_unknown = keep_unknown;
}

static void translate_file(translation *state, const char *name)
{
    char *path = path_from(state->directory, name);
    char *text = read_text(path);
    if (text)
        translate_text(state, text, " \t\r\n");
    else
        state->problem =
            format_text("cannot read the compiler's options in %s: %s", path, strerror(errno));
    free(text);
    free(path);
}

static void apply(translation *state, const valued_option *option, const char *value)
{
    switch (option->means) {
    case MEANS_TEXT:
        add_joined(state, option->for_clang, must(strdup(value)));
        break;
    case MEANS_PATH:
        add_joined(state, option->for_clang, path_from(state->directory, value));
        break;
    case MEANS_HEADER:
        add_header(state, value);
        break;
    case MEANS_PRECOMPILED_HEADER:
        add_source_of_precompiled(state, value);
        break;
    case MEANS_GPU:
    case MEANS_GPU_OF_CLANG:
        state->from_clang |= option->means == MEANS_GPU_OF_CLANG;
        note_gpu(state, value);
        break;
    case MEANS_TOOLKIT:
        free(state->toolkit);
        state->toolkit = path_from(state->directory, value);
        break;
    case MEANS_LIST_OF_FLAGS:
        translate_list(state, value);
        break;
    case MEANS_FILE_OF_FLAGS:
        translate_file(state, value);
        break;
    }
}

/* nvcc reads -Ia,b as two folders and -DA,B as two macros. */
static void apply_to_each(translation *state, const valued_option *option, const char *value)
{
    const meaning means = option->means;
    const bool is_list = means == MEANS_PATH || means == MEANS_HEADER ||
                         means == MEANS_FILE_OF_FLAGS ||
                         (means == MEANS_TEXT && !strpbrk(value, "\"'("));
    if (!state->from_nvcc || !is_list || !strchr(value, ',')) {
        apply(state, option, value);
        return;
    }
    words values = words_split(value, ",");
    for (size_t i = 0; i < values.count && !state->problem; i++)
        apply(state, option, values.items[i]);
    words_free(&values);
}

/* These only hand the next word on, to a part of the compiler that clang has too. */
static char *const *after_relay(char *const *flag)
{
    return flag + (*flag && (!strcmp(*flag, "-Xclang") || !strcmp(*flag, "-Xpreprocessor")));
}

static void translate_lone(translation *state, const char *flag)
{
    if (*flag == '@')
        translate_file(state, flag + 1);
    else if (flags_in_place_of(flag))
        words_add_all(&state->flags, flags_in_place_of(flag));
    else if (changes_meaning(flag) || (state->keep_unknown && !changes_nothing(flag)))
        words_take(&state->flags, strdup(flag));
}

/* Returns the next flag. */
static char *const *translate_one(translation *state, char *const *given)
{
    char *const *flag = given[1] ? after_relay(given) : given;
    const char *rest = NULL;
    const valued_option *option = valued_option_of(*flag, &rest);
    if (option && *rest) {
        apply_to_each(state, option, rest + (*rest == '='));
        return flag + 1;
    }
    if (!option && !changes_nothing_with_next(*flag)) {
        if (flag == given)
            translate_lone(state, *flag);
        return flag + 1;
    }
    char *const *value = after_relay(flag + 1);
    if (!*value) {
        state->problem = format_text("the compiler flag %s needs a value", *flag);
        return value;
    }
    if (option) {
        apply_to_each(state, option, *value);
    } else {
        char *joined = format_text("%s=%s", *flag, *value); /* as in -rdc true */
        translate_lone(state, joined);
        free(joined);
    }
    return value + 1;
}

void translate(translation *state, char *const *given)
{
    while (given && !state->problem && *given)
        given = translate_one(state, given);
}

static void add_gpu_of_clang(translation *state, int gpu)
{
    gpu = gpu < OLDEST_GPU_OF_CLANG ? OLDEST_GPU_OF_CLANG : gpu;
    gpu = gpu > NEWEST_GPU_OF_CLANG ? NEWEST_GPU_OF_CLANG : gpu;
    add_joined(state, GPU_OF_CLANG, format_text("sm_%d", gpu));
}

static void add_gpus_of_nvcc(translation *state, int newest)
{
    char *list = must(strdup(""));
    for (unsigned i = 0; i < state->gpu_count; i++) {
        char *longer = format_text("%s%s%d0", list, i ? "," : "", state->gpus[i]);
        free(list);
        list = longer;
    }
    add_joined(state, "-D__CUDA_ARCH_LIST__=", list);
    add_joined(state, "-DFERRY_CUDA_ARCH=", format_text("%d0", newest));
    if (state->is_gpu_specific)
        words_add_all(&state->flags, "-DFERRY_CUDA_ARCH_SPECIFIC");
}

/* Headers of ferry's pass on to these. With the whole folder on the path, clang's <stdatomic.h>
 * would pass on to gcc's too. */
static void add_headers_of_gcc(translation *state)
{
    char *folder = gcc_headers();
    if (!folder)
        return;
    add_joined(state, "-DFERRY_GCC_OMP_H=", format_text("\"%s/omp.h\"", folder));
    add_joined(state, "-DFERRY_GCC_OPENACC_H=", format_text("\"%s/openacc.h\"", folder));
    add_joined(state, "-DFERRY_GCC_QUADMATH_H=", format_text("\"%s/quadmath.h\"", folder));
    free(folder);
}

static void add_implicit_headers(translation *state)
{
    char *toolkit = cuda_toolkit(state->toolkit);
    add_joined(state, "-idirafter", own_library_path(HEADERS_FROM_LIBRARIES));
    add_joined(state, "-idirafter", format_text("%s/include", toolkit));
    add_joined(state, "-idirafter", format_text("%s/include/cccl", toolkit));
    add_joined(state, "-idirafter", own_library_path("include"));
    add_joined(state, "--cuda-path=", toolkit);
    add_headers_of_gcc(state);
    free(state->toolkit);
}

words translation_finish(translation *state, char *const *typed)
{
    state->directory = NULL;
    state->from_nvcc = false;
    state->keep_unknown = true;
    translate(state, typed);
    if (state->problem)
        give_up("%s", state->problem);
    const int newest = state->gpu_count ? state->gpus[state->gpu_count - 1] : 0;
    if (state->from_clang)
        add_gpu_of_clang(state, newest);
    else if (newest)
        add_gpus_of_nvcc(state, newest);
    add_implicit_headers(state);
    /* Some of clang's warnings are errors by default, in code that gcc and nvcc accept. */
    words_add_all(&state->flags, "-Wno-everything");
    return state->flags;
}
