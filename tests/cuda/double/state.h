/* What the double's files share. One lock guards it all. */
#ifndef DOUBLE_STATE_H
#define DOUBLE_STATE_H

#include "double.h"
#include "support/double/changes.h"
#include "support/double/system.h"

typedef struct CUctx_st {
    unsigned long long id; /* 0 while inactive */
    size_t retains;
    fy_cu_result sticky;
    uintptr_t only_thread; /* 0 unless it is green */
} context;

extern double_counts counts;

#define LOCKED LOCKED_BY(lock_state)
void lock_state(void);

/* Begin a call that needs a started driver, or a healthy current context too. */
#define DRIVER_CALL \
    LOCKED;         \
    TRY(check_driver(__func__))
#define CONTEXT_CALL \
    DRIVER_CALL;     \
    TRY(check_context(current_context()))

fy_cu_result check_driver(const char *call);
fy_cu_result check_context(const context *checked);
context *current_context(void);

/* Counts a result that a correct program never gets. */
fy_cu_result misuse(fy_cu_result result);

/* Queued work: a test's kernel, one of ferry's, a copy, or with none of those, a fill. */
typedef struct task {
    double_kernel *kernel;
    changes_launch changes;
    void *to; /* or the kernel's argument */
    const void *from;
    size_t size;
    unsigned char value;
} task;

fy_cu_result enqueue(fy_cu_stream handle, task work);
void run_all_work(const context *owner);

/* Begins a call that ruins captures unless the thread's mode is relaxed. */
fy_cu_result check_unsafe_call(void);

typedef enum block_kind { ON_DEVICE, MANAGED, PINNED, REGISTERED } block_kind;

typedef struct block {
    struct block *next;
    const context *owner;
    block_kind kind;
    uintptr_t device; /* its address in kernels, or 0 if it is not mapped */
    char *bytes;      /* its address on the host, unless it is ON_DEVICE */
    size_t size;
} block;

static inline bool is_pinned(block_kind kind)
{
    return kind == PINNED || kind == REGISTERED;
}

/* The block that holds an address of one side, or NULL. */
const block *find_on_device(uintptr_t address);
const block *find_on_host(const void *address);

/* Where the current context keeps a device range's bytes, or NULL unless it is within one block. */
char *device_side(fy_cu_address address, size_t size);

bool is_started(void);
bool is_unified(void);
fy_cu_device device_of(const context *owner);

void destroy_streams(const context *owner);
void destroy_modules(const context *owner);
void destroy_memory(const context *owner);

#endif
