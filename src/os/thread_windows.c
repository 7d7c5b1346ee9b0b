#include "os/thread.h"

#include "os/library.h"

#include <process.h>
#include <windows.h>

static unsigned __stdcall enter(void *thread)
{
    ((fy_thread *)thread)->run();
    return 0;
}

bool fy_thread_start(fy_thread *thread, void (*run)(void))
{
    thread->run = run;
    thread->handle = (HANDLE)_beginthreadex(NULL, 0, enter, thread, 0, NULL);
    return thread->handle != NULL;
}

void fy_thread_join(fy_thread *thread)
{
    (void)WaitForSingleObject(thread->handle, INFINITE);
    (void)CloseHandle(thread->handle);
}

void fy_thread_yield(void)
{
    (void)SwitchToThread();
}

void fy_thread_nap(void)
{
    Sleep(1);
}

bool fy_thread_locals_are_gone(void)
{
    typedef BOOLEAN NTAPI question(void);
    question *is_ending = (question *)fy_library_function(
        (fy_library *)GetModuleHandleA("ntdll.dll"), "RtlDllShutdownInProgress");
    return is_ending && is_ending();
}

void fy_in_forked_child(void (*forget)(void))
{
    (void)forget; /* Windows has no fork */
}
