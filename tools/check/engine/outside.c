#include "outside.h"

#include "../events.h"
#include "engine.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/uio.h>
#include <unistd.h>

typedef bool driver_question(uintptr_t address, memory_kind *kind);

static driver_question *_Atomic ask_driver;

void set_driver_knows(bool (*knows)(uintptr_t address, memory_kind *kind))
{
    ask_driver = knows;
}

bool fy_driver_answers(void)
{
    return ask_driver != NULL;
}

bool fy_driver_knows(uintptr_t address)
{
    driver_question *ask = ask_driver;
    if (!ask)
        return false;
    memory_kind kind;
    fy_engine_leave();
    const bool knows = ask(address, &kind);
    fy_engine_enter();
    return knows;
}

bool fy_is_live_host(host_block block)
{
    return block.kind != HOST_UNKNOWN && block.kind != HOST_FREED;
}

bool fy_host_can_read(uintptr_t address)
{
    int programs_errno = errno;
    char byte;
    struct iovec to = {&byte, 1}, from = {(void *)address, 1};
    /* The process's own ID names its first thread, which may have ended. */
    bool was_read = process_vm_readv(gettid(), &to, 1, &from, 1, 0) == 1;
    errno = programs_errno;
    return was_read;
}
