/* The system's threads. */
#ifndef FY_THREAD_H
#define FY_THREAD_H

#include <stdbool.h>

/* On Windows ferry's code is never unloaded, and its destructors may run after every other thread
 * has been killed, perhaps while it held a lock. */
#ifdef _WIN32
enum { FY_THREADS_NEED_STOPPING = false };
typedef void *fy_thread_handle;

/* As the process ends, MinGW frees a DLL's thread-local variables before its destructors run. */
bool fy_thread_locals_are_gone(void);
#else
#include <pthread.h>
enum { FY_THREADS_NEED_STOPPING = true };
typedef pthread_t fy_thread_handle;
#define fy_thread_locals_are_gone() false
#endif

typedef struct fy_thread {
    fy_thread_handle handle;
    void (*run)(void);
} fy_thread;

/* `*thread` must stay where it is until the thread is joined. */
bool fy_thread_start(fy_thread *thread, void (*run)(void));
void fy_thread_join(fy_thread *thread);

/* Lets another thread have this core, if one is ready. */
void fy_thread_yield(void);

/* The shortest sleep that is worth asking for. */
void fy_thread_nap(void);

/* Has `forget` run in the child of each fork, where the other threads are gone. */
void fy_in_forked_child(void (*forget)(void));

#endif
