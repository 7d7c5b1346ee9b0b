/* Which of the program's memory an address is in: the heap's, a stack's or a module's. */
#include "check/preload/heap.h"
#include "check/preload/thread.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    MOST_STACK = 1 << 30,
    LEAST_MAPPED_BLOCK = 128 << 10 /* smaller ones stay with the allocator when they are freed */
};

static host_block main_stack;
static uintptr_t lowest_module = UINTPTR_MAX, first_break;

static int lower_to_module(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const uintptr_t start = module->dlpi_addr + module->dlpi_phdr[i].p_vaddr;
        if (module->dlpi_phdr[i].p_type == PT_LOAD && start < lowest_module)
            lowest_module = start;
    }
    return 0;
}

static void survey_once(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_STACK, &limit);
    const size_t size = limit.rlim_cur < MOST_STACK ? limit.rlim_cur : MOST_STACK;
    /* The kernel puts the program's name at the very top of the stack. */
    main_stack =
        (host_block){.kind = HOST_STACK, .start = getauxval(AT_EXECFN) - size, .size = size};
    dl_iterate_phdr(lower_to_module, NULL);
}

static void survey(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, survey_once);
}

/* Early, so that a crash handler never has to. */
__attribute__((constructor)) static void start(void)
{
    survey();
    first_break = (uintptr_t)sbrk(0);
}

static bool holds(host_block block, uintptr_t address)
{
    return address - block.start < block.size;
}

static host_block own_stack(void)
{
    static _Thread_local host_block known;
    if (known.kind == HOST_STACK || this_thread.is_crashing)
        return known;
    if (holds(main_stack, (uintptr_t)__builtin_frame_address(0)))
        return known = main_stack;
    known.kind = HOST_STACK;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        void *start = NULL;
        pthread_attr_getstack(&attributes, &start, &known.size);
        known.start = (uintptr_t)start;
        pthread_attr_destroy(&attributes);
    }
    return known;
}

static bool is_mapped(uintptr_t address)
{
    const int programs_errno = errno;
    unsigned char resident = 0;
    const uintptr_t page = address - address % (uintptr_t)getpagesize();
    const bool mapped = mincore((void *)page, 1, &resident) == 0 || errno != ENOMEM;
    errno = programs_errno;
    return mapped;
}

/* A large block goes back to the system, and mmap may have given its addresses to anybody since. */
static bool may_be_reused(host_block freed, uintptr_t address)
{
    const bool is_below_break = address >= first_break && address < (uintptr_t)sbrk(0);
    return freed.size >= LEAST_MAPPED_BLOCK && !is_below_break && is_mapped(address);
}

host_block host_block_at(uintptr_t address)
{
    const host_block block = heap_block_at(address);
    if (block.kind == HOST_HEAP)
        return block;
    survey();
    if (holds(main_stack, address))
        return main_stack;
    if (holds(own_stack(), address))
        return own_stack();
    struct dl_find_object module;
    if (_dl_find_object((void *)address, &module) == 0) {
        const uintptr_t start = (uintptr_t)module.dlfo_map_start;
        return (host_block){
            .kind = HOST_STATIC, .start = start, .size = (uintptr_t)module.dlfo_map_end - start};
    }
    const bool is_freed = block.kind == HOST_FREED && !may_be_reused(block, address);
    return is_freed ? block : (host_block){.kind = HOST_UNKNOWN};
}

void host_bounds(uintptr_t *low, uintptr_t *high)
{
    survey();
    *low = lowest_module;
    *high = main_stack.start + main_stack.size;
    heap_bounds(low, high);
}
