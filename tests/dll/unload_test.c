/* A program that loads the DLL, sets its threads to work, and lets go of it. */
#include <ferry.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#define FUNCTION(name) ((__typeof__(&name))(void (*)(void))GetProcAddress(dll, #name))

enum { BYTES = 32 << 20 }; /* enough for a copy to be shared out */

static int fail(const char *why)
{
    fprintf(stderr, "%s\n", why);
    return 1;
}

int main(int argc, char **argv)
{
    static char host[BYTES];
    HMODULE dll = argc == 2 ? LoadLibraryA(argv[1]) : NULL;
    if (!dll)
        return fail("the DLL did not load");
    ferry_device *device = FUNCTION(ferry_open)("cpu");
    /* Never freed, so that the DLL's destructor has something to report. */
    void *block = FUNCTION(ferry_alloc_)(device, FERRY_MEMORY_DEVICE, 1, BYTES, __FILE__, __LINE__);
    if (!block || FUNCTION(ferry_copy)(block, host, BYTES) != FERRY_OK)
        return fail(FUNCTION(ferry_last_error)());
    if (!FreeLibrary(dll) || !GetModuleHandleA(argv[1]))
        return fail("the DLL was unloaded from under its threads");
    return 0;
}
