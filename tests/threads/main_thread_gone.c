/* Once `main` has called pthread_exit, Linux says nothing of the process's memory by its id. */
#include "os/readable.h"

#include <ferry.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A join would return a little before the thread has let go of the memory. */
static void await_first_thread(void)
{
    for (char state = 0; state != 'Z'; usleep(1000)) {
        char line[512] = "";
        FILE *stat = fopen("/proc/self/stat", "re");
        if (!stat || !fgets(line, sizeof line, stat))
            _exit(EXIT_FAILURE);
        (void)fclose(stat);
        state = strrchr(line, ')')[2];
    }
}

static bool is_listed(const void *address)
{
    fy_readable *readable = fy_readable_snapshot();
    const bool listed = readable && fy_readable_from(readable, (uintptr_t)address) > 0;
    fy_readable_free(readable);
    return listed;
}

static void *carry_on(void *unused)
{
    (void)unused;
    await_first_thread();
    const int from = 7;
    int to = 0;
    const bool works = ferry_where(&from).kind == FERRY_MEMORY_HOST && is_listed(&from) &&
                       ferry_copy(&to, &from, sizeof to) == FERRY_OK && to == from;
    if (!works)
        (void)fprintf(stderr, "host memory is not recognised: %s\n", ferry_last_error());
    _exit(works ? EXIT_SUCCESS : EXIT_FAILURE);
}

int main(void)
{
    pthread_t worker;
    if (pthread_create(&worker, NULL, carry_on, NULL) != 0)
        return EXIT_FAILURE;
    pthread_exit(NULL);
}
