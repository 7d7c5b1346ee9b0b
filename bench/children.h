/* Jobs in processes of their own. Building a structure takes longer than timing it, so several
 * prepare at once. When all are ready and asleep, each in turn has the machine to itself. */
#ifndef CHILDREN_H
#define CHILDREN_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Returns an exit status. The caller must not have started CUDA, which would not survive a fork. */
int run_in_children(size_t count, void (*job)(size_t index));

/* A job calls this once, when it is ready. Turns come in the order of the jobs. */
void await_turn(void);

/* Zeroed memory in which a process and its later children see each other's writes. */
void *shared_with_children(size_t size);

#ifdef __cplusplus
}
#endif

#endif
