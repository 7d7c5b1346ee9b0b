/* What is known of the checked program's own memory. Any thread may call these. */
#ifndef CHECK_HOST_H
#define CHECK_HOST_H

#include "exported.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum host_kind {
    HOST_UNKNOWN, /* not the heap's, a stack's or a module's */
    HOST_HEAP,
    HOST_FREED, /* in a heap block that was freed not long ago, and has not been reused */
    HOST_STACK,
    HOST_STATIC
} host_kind;

typedef struct host_block {
    host_kind kind;
    uintptr_t start; /* these two are exact for the heap, and otherwise the region's */
    size_t size;
    uintptr_t made_at;  /* the caller of malloc, or 0 */
    uintptr_t freed_at; /* the caller of free, or 0 */
} host_block;

/* Makes no system call for the heap, and is quick for a value that is nowhere near host memory. */
host_block host_block_at(uintptr_t address);

/* All that host_block_at knows lies in [*low, *high), which lets a scan skip most words. */
void host_bounds(uintptr_t *low, uintptr_t *high);

/* While a heap block is watched, freeing or moving it first calls engine_host_free. Unwatched
 * blocks cost the engine nothing. If the block is a driver's, engine_foreign_free comes first. */
void host_watch(uintptr_t block_start);

/* The engine's own memory, which is not tracked. Ends the program with a message if there is none.
 */
void *own_alloc(size_t size); /* zeroed */
void own_free(void *memory);

/* ---- What the engine is told ----------------------------------------------------------------- */

void engine_host_free(const char *call, uintptr_t start, size_t size);

/* free or realloc was given what the heap never gave the program. True if the engine has reported
 * it, and the call should do nothing. */
bool engine_foreign_free(const char *call, uintptr_t address);

/* The program is crashing at this address. Called from a signal handler, on the faulting thread. */
void engine_crash(uintptr_t address, bool is_in_driver);

/* The program is ending in the ordinary way, and its own destructors have run. */
void engine_exit(void);

/* This is a forked child: its parent's blocks and work are not its own. */
void engine_forked(void);

#endif
