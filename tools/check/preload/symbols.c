#include "check/preload/symbols.h"

#include "check/preload/stacks.h"

#include <backtrace.h>
#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <link.h>
#include <pthread.h>
#include <string.h>
#include <ucontext.h>

typedef struct lookup {
    stack_id stack;
    frame_visitor *visit;
    void *data;
    const char *module;
    uintptr_t address; /* for symbol_at */
    const char *symbol;
} lookup;

/* The lock guards all of these. */
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static struct backtrace_state *debug_info;
static unsigned long long loads_read;
static lookup current;

/* A module without debug info is not an error here. */
static void ignore_error(void *data, const char *message, int number)
{
    (void)data, (void)message, (void)number;
}

static int count_loads(struct dl_phdr_info *module, size_t size, void *loads)
{
    (void)size;
    *(unsigned long long *)loads = module->dlpi_adds;
    return 1;
}

/* libbacktrace reads the modules that are loaded when it is first asked, and no later ones. Left to
 * itself it opens /proc/self/exe, which is gone once the first thread has ended. */
static void read_new_modules(void)
{
    unsigned long long loads = 0;
    dl_iterate_phdr(count_loads, &loads);
    if (!debug_info || loads != loads_read)
        debug_info = backtrace_create_state("/proc/thread-self/exe", 0, ignore_error, NULL);
    loads_read = loads;
}

static void take_symbol(void *name, uintptr_t address, const char *symbol, uintptr_t start,
                        uintptr_t size)
{
    (void)address, (void)start, (void)size;
    *(const char **)name = symbol;
}

static int take_line(void *was_seen, uintptr_t address, const char *file, int line,
                     const char *function)
{
    *(bool *)was_seen = true;
    if (!function)
        backtrace_syminfo(debug_info, address, take_symbol, ignore_error, (void *)&function);
    const source_frame frame = {function ? function : "", file ? file : "", current.module, line};
    current.visit(&frame, current.data);
    return 0;
}

static const char *module_at(uintptr_t address)
{
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0)
        return "";
    const char *path = found.dlfo_link_map->l_name;
    return *path ? path : program_invocation_name;
}

static void look_up_frames(void)
{
    read_new_modules();
    const uintptr_t *addresses = NULL;
    const size_t depth = debug_info ? stack_frames(current.stack, &addresses) : 0;
    for (size_t i = 0; i < depth; i++) {
        const uintptr_t call = addresses[i] - 1;
        bool was_seen = false;
        current.module = module_at(call);
        backtrace_pcinfo(debug_info, call, take_line, ignore_error, &was_seen);
        if (!was_seen)
            take_line(&was_seen, call, NULL, 0, NULL);
    }
}

/* Reading debug info takes more stack than a signal handler or a small thread may have. */
static void run_on_large_stack(void (*job)(void))
{
    static char memory[1 << 20];
    static ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = memory, .ss_size = sizeof memory};
    callee.uc_link = &caller;
    makecontext(&callee, job, 0);
    swapcontext(&caller, &callee);
}

static lookup run_lookup(void (*job)(void), lookup wanted)
{
    if (pthread_mutex_lock(&lock) != 0)
        return wanted;
    const int programs_errno = errno;
    current = wanted;
    run_on_large_stack(job);
    wanted = current;
    errno = programs_errno;
    pthread_mutex_unlock(&lock);
    return wanted;
}

void visit_frames(stack_id stack, frame_visitor *visit, void *data)
{
    if (stack)
        run_lookup(look_up_frames, (lookup){.stack = stack, .visit = visit, .data = data});
}

static void look_up_symbol(void)
{
    read_new_modules();
    if (debug_info)
        backtrace_syminfo(debug_info, current.address, take_symbol, ignore_error,
                          (void *)&current.symbol);
}

const char *symbol_at(uintptr_t address)
{
    return run_lookup(look_up_symbol, (lookup){.address = address}).symbol;
}

void symbols_forked(void)
{
    if (pthread_mutex_trylock(&lock) != 0)
        debug_info = NULL; /* a thread that the child lacks was part way through */
    lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
}

static int has_in_path(struct dl_phdr_info *module, size_t size, void *part)
{
    (void)size;
    return strstr(module->dlpi_name, part) != NULL;
}

bool module_is_loaded(const char *part_of_path)
{
    return dl_iterate_phdr(has_in_path, (void *)part_of_path);
}

/* ---- Pools ----------------------------------------------------------------------------------- */

static const struct {
    const char *name, *module;
} pools[] = {
    {"PyTorch", "*/libc10*"},
    {"PyTorch", "*/libtorch*"},
    {"CuPy", "*/cupy/*"},
    {"CuPy", "*/cupy_backends/*"},
    {"TensorFlow", "*/libtensorflow*"},
    {"JAX", "*/jaxlib/*"},
    {"JAX", "*/jax_plugins/*"},
    {"RMM", "*/librmm*"},
    {"PyOpenCL", "*/pyopencl/*"},
    {"cuBLAS", "*/libcublas*"},
    {"cuDNN", "*/libcudnn*"},
    {"NCCL", "*/libnccl*"},
    {"ferry", "*/libferry.so*"},
};

/* The outermost wins: cuBLAS's workspace is PyTorch's, if PyTorch asked for it. */
static void match_pool(const source_frame *frame, void *data)
{
    const char **name = data;
    for (size_t i = 0; i < sizeof pools / sizeof *pools; i++)
        if (fnmatch(pools[i].module, frame->module, 0) == 0)
            *name = pools[i].name;
    /* Linked statically. The checker's own functions have the same prefix. */
    if (strncmp(frame->function, "fy_", 3) == 0 && !strstr(frame->module, "/libferry-check"))
        *name = "ferry";
}

const char *stack_pool_name(stack_id stack)
{
    const char *name = NULL;
    visit_frames(stack, match_pool, (void *)&name);
    return name;
}
