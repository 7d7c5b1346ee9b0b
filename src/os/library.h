/* Shared libraries, loaded at run time. */
#ifndef FY_LIBRARY_H
#define FY_LIBRARY_H

typedef struct fy_library fy_library;

/* Stands for any function. Cast it to the real type before the call. */
typedef void (*fy_function)(void);

/* A library stays loaded for good, as a driver has threads and exit handlers of its own. On NULL,
 * `*why` is the system's reason, which lasts until this thread's next call here. */
fy_library *fy_library_load(const char *name, const char **why);

/* NULL if the library has no such function. */
fy_function fy_library_function(fy_library *library, const char *name);

#endif
