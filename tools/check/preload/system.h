/* What the library needs of the system. None of it calls malloc. */
#ifndef CHECK_SYSTEM_H
#define CHECK_SYSTEM_H

#include <stddef.h>

/* Zeroed pages, which cost nothing until they are touched. NULL if there are none. */
void *reserve_pages(size_t size);

_Noreturn void out_of_memory(void);

/* Sets a function pointer to the definition that this library's own hides. */
void find_next(void *function, const char *name);

#endif
