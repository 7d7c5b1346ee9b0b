/* run_case LIBRARY < KERNEL: sends a case's data, runs its kernel `run` once, and checks. */
#include "case.h"
#include "opencl/launch.h"

#include <dlfcn.h>

static void find(void *library, const char *name, void *function)
{
    void *symbol = dlsym(library, name);
    require(symbol != NULL, name);
    memcpy(function, (const void *)&symbol, sizeof symbol);
}

int main(int argc, char **argv)
{
    require(argc == 2, "usage: run_case LIBRARY < KERNEL");
    void *library = dlopen(argv[1], RTLD_NOW);
    if (!library)
        require(false, dlerror());
    __typeof__(send_case) *send;
    __typeof__(check_case) *check;
    find(library, "send_case", (void *)&send);
    find(library, "check_case", (void *)&check);

    char *source = NULL;
    size_t capacity = 0;
    require(getdelim(&source, &capacity, '\0', stdin) > 0, "there is no kernel");

    ferry_device *device = open_opencl_device();
    ferry_mirror *mirror = require_sent(send(device));
    launch(device, source, "run", mirror, 1);
    require_ok(ferry_pull(mirror));
    check();
    require_ok(ferry_release(mirror));
    require_ok(ferry_close(device));
    free(source);
    return 0;
}
