#include "backend/registry/registry.h"

#include "backend/cpu/cpu.h"
#include "backend/cuda/cuda.h"
#include "backend/opencl/opencl.h"
#include "os/error.h"

#include <stdlib.h>

const fy_backend *const fy_backends[] = {&fy_cuda_backend, &fy_opencl_backend, &fy_cpu_backend,
                                         NULL};

static const fy_backend *find_backend(const char *kind, size_t length)
{
    for (const fy_backend *const *backend = fy_backends; *backend; backend++)
        if (strlen((*backend)->kind) == length && memcmp((*backend)->kind, kind, length) == 0)
            return *backend;
    return NULL;
}

/* Reads what follows the kind: nothing, or a colon and a number. -1 if it is neither. */
static int parse_index(const char *suffix)
{
    enum { MOST_DIGITS = 9 }; /* so that it fits an int */
    if (*suffix == '\0')
        return 0;
    const char *number = suffix + 1;
    const size_t digits = strspn(number, "0123456789");
    if (digits == 0 || digits > MOST_DIGITS || number[digits] != '\0')
        return -1;
    return (int)strtol(number, NULL, 10);
}

ferry_status fy_driver_open(const char *name, fy_driver **driver)
{
    if (!name)
        return fy_fail(FERRY_ERROR_ARGUMENT, "the device's name is NULL");
    const size_t length = strcspn(name, ":");
    const fy_backend *backend = find_backend(name, length);
    const int index = parse_index(name + length);
    if (!backend || index < 0)
        return fy_fail(FERRY_ERROR_ARGUMENT,
                       "\"%.200s\" is not a device's name, such as \"cuda\", \"cuda:1\", "
                       "\"opencl\" or \"cpu\"",
                       name);
    return backend->open(index, driver);
}
