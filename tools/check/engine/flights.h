/* Host memory that a device depends on: while work is in flight, or while an object lives in it. */
#ifndef CHECK_ENGINE_FLIGHTS_H
#define CHECK_ENGINE_FLIGHTS_H

#include "blocks.h"

/* The work uses this memory until it is done. */
void fy_host_use(host_block host, fy_work work);
void fy_block_use(fy_block *block, fy_work work);

/* Starts and stops watching the host memory that the block lives in, if it has any. */
void fy_store_attach(fy_block *block);
void fy_store_detach(const fy_block *block);

/* An object that lives in the heap block or SVM that starts here, or NULL. */
fy_block *fy_store_tenant(uintptr_t start);

/* That memory has been freed, or forgotten if `call` is NULL. */
void fy_store_evict(uintptr_t start, const char *call, stack_id where);

void fy_flights_abandon(void);

#endif
