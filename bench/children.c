#include "children.h"

#include "bench.h"
#include "kernel.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGEST_BATCH = 16, MIB_FOR_A_CHILD = 7 << 10 };

typedef struct child {
    pid_t id;
    int line; /* carries one byte each way: "ready", then "go" */
} child;

static int line_to_parent;

static void tell(int line)
{
    (void)send(line, "", 1, MSG_NOSIGNAL); /* a child that has died is found by waitpid */
}

static bool hear(int line)
{
    char byte;
    return read(line, &byte, 1) == 1;
}

void await_turn(void)
{
    tell(line_to_parent);
    if (!hear(line_to_parent))
        _exit(EXIT_FAILURE);
}

static child start(void (*job)(size_t index), size_t index)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        require(false, strerror(errno));
    const pid_t id = fork();
    require(id >= 0, strerror(errno));
    if (id == 0) {
        close(ends[0]);
        line_to_parent = ends[1];
        job(index);
        fflush(stdout);
        _exit(EXIT_SUCCESS); /* the structure goes with the process, and is no leak */
    }
    close(ends[1]);
    return (child){id, ends[0]};
}

/* Returns its exit status. */
static int finish(child it)
{
    int status;
    tell(it.line);
    require(waitpid(it.id, &status, 0) == it.id, "lost a child process");
    close(it.line);
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    fprintf(stderr, "error: a case ended with: %s\n", strsignal(WTERMSIG(status)));
    return EXIT_FAILURE;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t batch_size(void)
{
    const size_t mib = (size_t)(sysconf(_SC_PHYS_PAGES) / ((1 << 20) / sysconf(_SC_PAGESIZE)));
    const size_t fit = mib < MIB_FOR_A_CHILD ? 1 : mib / MIB_FOR_A_CHILD;
    return smaller(smaller((size_t)options.cores, fit), LARGEST_BATCH);
}

int run_in_children(size_t count, void (*job)(size_t index))
{
    int outcome = EXIT_SUCCESS;
    for (size_t done = 0; done < count && outcome != EXIT_NO_GPU;) {
        child batch[LARGEST_BATCH];
        const size_t size = smaller(batch_size(), count - done);
        for (size_t i = 0; i < size; i++)
            batch[i] = start(job, done + i);
        for (size_t i = 0; i < size; i++)
            hear(batch[i].line);
        for (size_t i = 0; i < size; i++, done++) {
            const int status = finish(batch[i]);
            if (status != EXIT_SUCCESS && outcome == EXIT_SUCCESS)
                outcome = done == 0 && status == EXIT_NO_GPU ? EXIT_NO_GPU : EXIT_FAILURE;
        }
    }
    return outcome;
}

void *shared_with_children(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(memory != MAP_FAILED, "out of memory");
    return memory;
}
