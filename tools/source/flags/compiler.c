/* What the name of a compiler implies. */
#include "common/command.h"
#include "source/flags/toolkit.h"
#include "source/flags/translate.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/utsname.h>

static bool is_named(const char *program, const char *pattern)
{
    return fnmatch(pattern, basename(program), FNM_EXTMATCH) == 0;
}

/* As aarch64-linux-gnu-gcc does. */
static void add_implied_target(translation *state, const char *compiler)
{
    struct utsname host;
    const char *name = basename(compiler);
    const char *end = strstr(name, "-gcc") ? strstr(name, "-gcc") : strstr(name, "-g++");
    if (!end || !is_named(name, "*-@(linux-*|mingw32)-g*") || uname(&host) != 0)
        return;
    if (strstr(name, "mingw") || strncmp(name, host.machine, strlen(host.machine)) != 0)
        words_take(&state->flags, format_text("--target=%.*s", (int)(end - name), name));
}

void translate_command(translation *state, char *const *command)
{
    while (command && *command && is_named(*command, "@(?(s)ccache|distcc|icecc)"))
        command++;
    if (!command || !*command)
        return;
    state->from_nvcc = is_named(*command, "*nvcc*");
    state->from_clang = is_named(*command, "*clang*");
    if (state->from_nvcc && strchr(*command, '/'))
        state->toolkit = cuda_toolkit_of(*command);
    if (is_named(*command, "*@(++|cxx|CC|icpx|icpc|hipcc)*"))
        words_add_all(&state->flags, "-xc++");
    add_implied_target(state, *command);
    translate(state, command + 1);
}
