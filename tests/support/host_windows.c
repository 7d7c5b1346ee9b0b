#include "support/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { LONGEST_COMMAND = 32767 };

size_t host_page_size(void)
{
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwPageSize;
}

void *host_map_at(void *wanted, size_t size)
{
    return VirtualAlloc(wanted, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

static bool has_pages_left(char *mapping)
{
    MEMORY_BASIC_INFORMATION run;
    for (char *at = mapping; VirtualQuery(at, &run, sizeof run) && run.AllocationBase == mapping;
         at += run.RegionSize)
        if (run.State == MEM_COMMIT)
            return true;
    return false;
}

/* Windows takes addresses back only a whole mapping at a time, so that waits for the last page. */
bool host_unmap(void *pages, size_t size)
{
    MEMORY_BASIC_INFORMATION run;
    if (!VirtualQuery(pages, &run, sizeof run) || !VirtualFree(pages, size, MEM_DECOMMIT))
        return false;
    return has_pages_left(run.AllocationBase) || VirtualFree(run.AllocationBase, 0, MEM_RELEASE);
}

bool host_protect(void *pages, size_t size, host_access access)
{
    static const DWORD flags[] = {PAGE_NOACCESS, PAGE_READONLY, PAGE_READWRITE};
    DWORD before = 0;
    return VirtualProtect(pages, size, flags[access], &before);
}

void host_set_variable(const char *name, const char *value)
{
    if (_putenv_s(name, value ? value : "") != 0)
        abort();
}

bool host_is_loaded(const char *library)
{
    return GetModuleHandleA(library) != NULL;
}

bool host_load_function(const char *library, const char *symbol, void *pointer)
{
    HMODULE handle = library ? LoadLibraryA(library) : GetModuleHandleA(NULL);
    const FARPROC function = handle ? GetProcAddress(handle, symbol) : NULL;
    memcpy(pointer, (const void *)&function, sizeof function);
    return function != NULL;
}

/* No argument may hold a quote or end in a backslash. */
static bool join_arguments(char command[LONGEST_COMMAND], const char *const arguments[])
{
    size_t used = 0;
    for (; *arguments && used < LONGEST_COMMAND; arguments++)
        used += (size_t)snprintf(command + used, LONGEST_COMMAND - used, "\"%s\" ", *arguments);
    return used < LONGEST_COMMAND;
}

/* Returns the process, or NULL. */
static HANDLE start_with_errors_in(HANDLE log, const char *const arguments[])
{
    char program[MAX_PATH];
    char command[LONGEST_COMMAND];
    STARTUPINFOA files = {.cb = sizeof files, .dwFlags = STARTF_USESTDHANDLES, .hStdError = log};
    PROCESS_INFORMATION child;
    if (!GetModuleFileNameA(NULL, program, sizeof program) || !join_arguments(command, arguments) ||
        !CreateProcessA(program, command, NULL, NULL, TRUE, 0, NULL, NULL, &files, &child))
        return NULL;
    CloseHandle(child.hThread);
    return child.hProcess;
}

/* Reads to the end, or the child would wait on a full pipe. */
static void keep_start(HANDLE pipe, char *text, size_t capacity)
{
    size_t kept = 0;
    char byte = 0;
    for (DWORD got = 0; ReadFile(pipe, &byte, 1, &got, NULL);)
        if (got > 0 && byte != '\r' && kept + 1 < capacity)
            text[kept++] = byte;
    text[kept] = '\0';
}

static bool ends_well(HANDLE process)
{
    DWORD status = EXIT_FAILURE;
    const bool ended = WaitForSingleObject(process, INFINITE) == WAIT_OBJECT_0 &&
                       GetExitCodeProcess(process, &status);
    CloseHandle(process);
    return ended && status == EXIT_SUCCESS;
}

bool host_run_again(const char *const arguments[], char *errors, size_t capacity)
{
    SECURITY_ATTRIBUTES inherited = {.nLength = sizeof inherited, .bInheritHandle = TRUE};
    HANDLE from_child = NULL, log = NULL;
    errors[0] = '\0';
    if (!CreatePipe(&from_child, &log, &inherited, 0))
        return false;
    HANDLE child = start_with_errors_in(log, arguments);
    CloseHandle(log);
    keep_start(from_child, errors, capacity);
    CloseHandle(from_child);
    return child && ends_well(child);
}

typedef struct job {
    bool (*check)(void *context);
    void *context;
} job;

static DWORD WINAPI run_job(void *argument)
{
    const job *self = argument;
    return self->check(self->context);
}

bool host_holds_on_some_threads(int count, bool (*check)(void *context), void *context)
{
    job work = {check, context};
    HANDLE threads[HOST_THREADS];
    int started = 0;
    while (started < count && (threads[started] = CreateThread(NULL, 0, run_job, &work, 0, NULL)))
        started++;
    bool held = started == count;
    for (int i = 0; i < started; i++) {
        DWORD result = false;
        held = WaitForSingleObject(threads[i], INFINITE) == WAIT_OBJECT_0 &&
               GetExitCodeThread(threads[i], &result) && result == true && held;
        CloseHandle(threads[i]);
    }
    return held;
}

/* These two serve only tests that fork, which skip here: see HOST_FORKS. */

bool host_holds_in_child(bool (*check)(void *context), void *context)
{
    (void)check;
    (void)context;
    return false;
}

bool host_limit_growth(size_t room)
{
    (void)room;
    return false;
}
