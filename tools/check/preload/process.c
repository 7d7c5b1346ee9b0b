/* The checked process's start, forks and end, and whether it was checked at all. */
#include "check/events.h"
#include "check/host.h"
#include "check/preload/channel.h"
#include "check/preload/crash.h"
#include "check/preload/findings.h"
#include "check/preload/heap.h"
#include "check/preload/symbols.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static counter *_Atomic gpu_calls, *_Atomic unchecked[BLIND_SPOTS];
static atomic_bool cuda_is_accounted_for;

void note_attached(const char *api)
{
    if (strcasecmp(api, "CUDA") == 0)
        cuda_is_accounted_for = true;
}

void note_not_attached(const char *api, const char *why)
{
    note_attached(api);
    char text[1024];
    snprintf(text, sizeof text, "could not attach to %s: %s", api, why);
    channel_say(RECORD_NOT_ATTACHED, text);
}

/* A malloc in the executable itself comes before any preloaded one. */
static void check_heap_is_followed(void)
{
    void *volatile block = malloc(1);
    uint64_t bits = 0;
    if (block && !heap_find((uintptr_t)block, &bits))
        report_summary("%s has a malloc of its own, so its heap was not checked",
                       program_invocation_short_name);
    free(block);
}

void note_gpu_call(void)
{
    counter *calls = gpu_calls;
    if (!calls) {
        gpu_calls = calls = channel_say(RECORD_FIRST_CALL, "");
        check_heap_is_followed();
    }
    count_one(calls);
}

void note_unchecked(blind_spot what)
{
    static const char *const texts[BLIND_SPOTS] = {
        [UNCHECKED_BOUNDS] = "the bounds of memory whose allocation was not seen",
        [UNCHECKED_FREED_POINTER] = "a leftover pointer in a struct that several kernels share",
        [UNCHECKED_GRAPH] = "what a graph does when it runs",
        [UNCHECKED_MAPPING] = "whether a command touches memory while it is mapped",
        [UNCHECKED_OBJECT] = "an object that an extension may have made",
        [UNCHECKED_ORDER] = "work whose order the program sets by means of its own",
    };
    counter *times = unchecked[what];
    if (!times)
        unchecked[what] = times = channel_say(RECORD_UNCHECKED, texts[what]);
    count_one(times);
}

/* NVIDIA's OpenCL driver loads libcuda for itself. */
static void check_cuda_was_followed(void)
{
    if (!cuda_is_accounted_for && !getenv(INJECTION_VARIABLE) && module_is_loaded("/libcuda.so") &&
        !module_is_loaded("/libnvidia-opencl.so"))
        note_not_attached("CUDA", "this ferry has no CUDA adapter; build it where the CUDA "
                                  "toolkit and CUPTI are installed");
}

static void at_exit(int status, void *unused)
{
    (void)status, (void)unused;
    engine_exit();
    check_cuda_was_followed();
}

static void in_child(void)
{
    gpu_calls = NULL;
    for (size_t i = 0; i < BLIND_SPOTS; i++)
        unchecked[i] = NULL;
    symbols_forked();
    findings_forked();
    engine_forked();
}

__attribute__((weak)) void __asan_init(void);
__attribute__((weak)) void __tsan_init(void);
__attribute__((weak)) void __msan_init(void);

__attribute__((constructor)) static void start(void)
{
    channel_open();
    if (__asan_init || __tsan_init || __msan_init)
        note_not_attached(program_invocation_short_name,
                          "its sanitizer takes over malloc; build it without -fsanitize");
    watch_for_crashes();
    pthread_atfork(NULL, NULL, in_child);
    /* This is registered before the dynamic linker's own handler, so it runs after every module's
     * destructors. One from atexit would run along with this library's. */
    on_exit(at_exit, NULL);
}
