/* The private folder of protocol.h. There is one, and it is removed on exit. */
#ifndef CHECK_FOLDER_H
#define CHECK_FOLDER_H

#include <stdint.h>

/* Also names it in the environment. Returns the listening socket. */
int folder_make(void);
void folder_remove(void);

/* A name for the library that has no space or colon in it. The caller frees it. */
char *folder_link(const char *library);

/* COUNTER_SPARE once they have run out. */
uint32_t counter_new(void);
uint64_t counter_value(uint32_t index);

#endif
