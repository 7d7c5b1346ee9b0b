#include "os/library.h"

#include <stdatomic.h>
#include <stdio.h>
#include <windows.h>

static const char *explain(const char *name, DWORD error)
{
    static _Thread_local char why[256];
    if (error == ERROR_MOD_NOT_FOUND)
        (void)snprintf(why, sizeof why, "%s, or a library that it needs, was not found", name);
    else if (error == ERROR_BAD_EXE_FORMAT)
        (void)snprintf(why, sizeof why, "%s is not a %zu-bit library", name, 8 * sizeof(void *));
    else
        (void)snprintf(why, sizeof why, "%s: Windows error %lu", name, error);
    return why;
}

fy_library *fy_library_load(const char *name, const char **why)
{
    DWORD mode = 0;
    (void)SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode); /* or a bad file opens a dialogue */
    HMODULE module = name ? LoadLibraryExA(name, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
                          : GetModuleHandleA(NULL);
    const DWORD error = GetLastError();
    (void)SetThreadErrorMode(mode, NULL);
    *why = module ? NULL : explain(name, error);
    return (fy_library *)module;
}

fy_library *fy_library_find(const char *name)
{
    HMODULE module = NULL;
    return GetModuleHandleExA(0, name, &module) ? (fy_library *)module : NULL;
}

fy_function fy_library_function(fy_library *library, const char *name)
{
    return (fy_function)GetProcAddress((HMODULE)library, name);
}

static _Atomic uint64_t loads = 1;
static atomic_bool told_of_loads;

uint64_t fy_library_loads(void)
{
    /* Where the loader tells nothing, any call may follow a load. */
    return atomic_load(&told_of_loads) ? atomic_load(&loads) : atomic_fetch_add(&loads, 1);
}

static void CALLBACK count_load(ULONG reason, const void *details, void *context)
{
    (void)reason, (void)details, (void)context;
    atomic_fetch_add(&loads, 1);
}

/* Helper threads and the loader's callback must not outlive their code, and to wait for a thread
 * while a DLL unloads is a deadlock. So the module that holds ferry stays until the process ends.
 */
__attribute__((constructor)) static void stay_and_watch_for_loads(void)
{
    typedef void CALLBACK listener(ULONG, const void *, void *);
    typedef LONG NTAPI registrar(ULONG, listener *, void *, void **);
    HMODULE self = NULL;
    if (!GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                            (const char *)&loads, &self))
        return;
    registrar *enrol = (registrar *)fy_library_function(fy_library_find("ntdll.dll"),
                                                        "LdrRegisterDllNotification");
    void *cookie = NULL;
    atomic_store(&told_of_loads, enrol && enrol(0, count_load, NULL, &cookie) == 0);
}
