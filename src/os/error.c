#include "os/error.h"

#include "os/thread.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local ferry_status last_status;
static _Thread_local char last_message[FY_ERROR_LENGTH];

ferry_status ferry_last_status(void)
{
    return last_status;
}

const char *ferry_last_error(void)
{
    return last_status == FERRY_OK ? "no error" : last_message;
}

const char *ferry_status_name(ferry_status status)
{
#define NAME(enumerator) #enumerator,
    static const char *const names[] = {FERRY_STATUS_LIST(NAME)};
#undef NAME
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "not a ferry_status";
}

ferry_status fy_fail(ferry_status status, const char *format, ...)
{
    if (fy_thread_locals_are_gone())
        return status;
    char message[FY_ERROR_LENGTH];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last_message, message, strlen(message) + 1);
    return last_status = status;
}

ferry_status fy_fail_memory(size_t size, const char *purpose)
{
    return fy_fail(FERRY_ERROR_HOST_MEMORY, "out of host memory: no room for %zu bytes of %s", size,
                   purpose);
}

void fy_first_error_keep(fy_first_error *first, ferry_status status)
{
    ferry_status none = FERRY_OK;
    if (status != FERRY_OK && atomic_compare_exchange_strong(&first->status, &none, status))
        memcpy(first->message, last_message, sizeof last_message);
}

void fy_first_error_stop(fy_first_error *first)
{
    ferry_status none = FERRY_OK;
    if (atomic_compare_exchange_strong(&first->status, &none, FERRY_ERROR_DESCRIPTION))
        first->message[0] = '\0';
}

ferry_status fy_first_error_raise(const fy_first_error *first)
{
    const ferry_status status = atomic_load(&first->status);
    return status == FERRY_OK || !first->message[0] ? status
                                                    : fy_fail(status, "%s", first->message);
}
