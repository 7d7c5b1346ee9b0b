#include "source/layout/views.h"

#include "common/command.h"

#include <stdlib.h>
#include <string.h>

#define CUDA_DEVICE "nvptx64"

static bool is_for(const char *target, const char *architecture)
{
    return target && strncmp(target, architecture, strlen(architecture)) == 0;
}

static bool is_kernel(language written_in)
{
    return written_in == LANGUAGE_OPENCL || written_in == LANGUAGE_CUDA_HOST;
}

/* A header that asks whether it is in a kernel is read as the kernel's compiler would read it. Any
 * other stays in its own language, which allows more, under the device's rules of layout. */
static source source_for(const request *asked, int file, const char *target)
{
    if (target && strcmp(target, "host") == 0)
        target = asked->host;
    source from = {.path = asked->files[file],
                   .language = asked->languages[file],
                   .target = target,
                   .flags = asked->flags[file]};
    if (is_for(target, "spir") && from.language == LANGUAGE_C &&
        source_mentions(&from, "__OPENCL_"))
        from.language = LANGUAGE_OPENCL;
    if (is_for(target, CUDA_DEVICE) && from.language != LANGUAGE_OPENCL &&
        (from.language == LANGUAGE_CUDA_HOST || source_mentions(&from, "__CUDA"))) {
        from.language = LANGUAGE_CUDA_DEVICE;
        from.target = NULL;
    }
    return from;
}

static view view_of(const request *asked, int file, const char *target)
{
    view made = {.from = source_for(asked, file, target)};
    const char *machine = made.from.language == LANGUAGE_CUDA_DEVICE ? "the CUDA device"
                          : made.from.target                         ? made.from.target
                                                                     : "the host";
    made.label = must(strdup(machine));
    return made;
}

static size_t one_file(const request *asked, const char **targets)
{
    const language written_in = asked->languages[0];
    size_t count = 0;
    if (asked->target_count < 2 || asked->host) {
        const bool has_spir64 = asked->target_count && is_for(asked->targets[0], "spir64");
        targets[count++] = written_in != LANGUAGE_OPENCL ? "host" : has_spir64 ? "spir" : "spir64";
    }
    for (size_t i = 0; i < asked->target_count; i++)
        targets[count++] = asked->targets[i];
    if (asked->target_count)
        return count;
    targets[count++] = written_in == LANGUAGE_CUDA_HOST ? CUDA_DEVICE : "spir";
    if (!is_kernel(written_in))
        targets[count++] = "spir64";
    return count;
}

static const char *usual_target(language written_in, bool is_first)
{
    if (written_in == LANGUAGE_OPENCL)
        return "spir64";
    return written_in == LANGUAGE_CUDA_HOST && !is_first ? CUDA_DEVICE : "host";
}

/* Two files on one machine are told apart by their names. */
static void add_file_to_label(view *each)
{
    char *longer = format_text("%s (%s)", each->label, each->from.path);
    free(each->label);
    each->label = longer;
}

static size_t two_files(const request *asked, view *views)
{
    const language *languages = asked->languages;
    const int host = is_kernel(languages[0]) && !is_kernel(languages[1]);
    const int other = !host;
    size_t count = 0;
    views[count++] = view_of(asked, host, usual_target(languages[host], true));
    for (size_t i = 0; i < asked->target_count; i++)
        views[count++] = view_of(asked, other, asked->targets[i]);
    if (!asked->target_count)
        views[count++] = view_of(asked, other, usual_target(languages[other], false));
    if (strcmp(views[0].label, views[1].label) == 0) {
        add_file_to_label(&views[0]);
        add_file_to_label(&views[1]);
    }
    return count;
}

size_t choose_views(const request *asked, view views[MOST_VIEWS])
{
    if (asked->files[1])
        return two_files(asked, views);
    const char *targets[MOST_VIEWS];
    const size_t count = one_file(asked, targets);
    for (size_t i = 0; i < count; i++)
        views[i] = view_of(asked, 0, targets[i]);
    return count;
}
