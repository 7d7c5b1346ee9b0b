/* Shared libraries, loaded at run time. */
#ifndef FY_LIBRARY_H
#define FY_LIBRARY_H

#include <stdint.h>

typedef struct fy_library fy_library;

/* Stands for any function. Cast it to the real type before the call. */
typedef void (*fy_function)(void);

/* A library stays loaded for good, as a driver has threads and exit handlers of its own. On NULL,
 * `*why` is the system's reason, which lasts until this thread's next call here. With no name,
 * it is all that the program was linked or started with. */
fy_library *fy_library_load(const char *name, const char **why);

/* The library if the process already has it, or NULL. To fail takes microseconds. */
fy_library *fy_library_find(const char *name);

/* Is never 0, and grows whenever the process loads a library. Takes nanoseconds. */
uint64_t fy_library_loads(void);

/* NULL if the library has no such function. */
fy_function fy_library_function(fy_library *library, const char *name);

/* The same, and sets `*missing` to the first name that was not found. */
fy_function fy_library_require(fy_library *library, const char *name, const char **missing);

#endif
