/* An OpenCL program that does each thing its arguments name, in turn. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static cl_context context;
static cl_command_queue queue;

static void leak(void)
{
    clCreateBuffer(context, 0, 64, NULL, NULL); /* the leak */
}

static void relay(void)
{
    leak();
}

static void probe(void)
{
    if (clCreateBuffer(context, 0, SIZE_MAX / 2, NULL, NULL)) /* the probe */
        abort();
}

static void unseen(void)
{
    void *page = mmap(NULL, 64, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    clReleaseMemObject(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 64, page, NULL));
}

static void overrun(void)
{
    static const char bytes[128];
    cl_mem buffer = clCreateBuffer(context, 0, 64, NULL, NULL);
    /* ferry-lint: ignore copy-out-of-bounds */
    clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 128, bytes, 0, NULL, NULL); /* the overrun */
    clReleaseMemObject(buffer);
}

static void *overrun_often(void *unused)
{
    for (int i = 0; i < 25; i++)
        overrun(); /* the caller */
    return unused;
}

static void threads(void)
{
    pthread_t running[4];
    for (size_t i = 0; i < 4; i++)
        pthread_create(&running[i], NULL, overrun_often, NULL);
    for (size_t i = 0; i < 4; i++)
        pthread_join(running[i], NULL);
}

static void *err_after(void *first_thread)
{
    pthread_join((pthread_t)first_thread, NULL);
    overrun();
    leak();
    exit(0); /* the driver's threads would keep the process alive */
}

static void depart(void)
{
    pthread_t heir;
    pthread_create(&heir, NULL, err_after, (void *)pthread_self());
    pthread_exit(NULL);
}

static cl_mem kept;

static void keep(void)
{
    kept = clCreateBuffer(context, 0, 64, NULL, NULL);
}

__attribute__((destructor)) static void release_kept(void)
{
    if (kept)
        clReleaseMemObject(kept);
}

static void on_crash(int number)
{
    _exit(number == SIGSEGV ? 42 : 1);
}

static void handle(void)
{
    signal(SIGSEGV, on_crash);
    if (signal(SIGSEGV, on_crash) != on_crash)
        abort();
    /* As Python's subprocess does, in memory that it shares with its parent. */
    /* NOLINTBEGIN(*vfork,*Vfork,cert-pos33-c) */
    if (vfork() == 0) {
        signal(SIGSEGV, SIG_DFL);
        _exit(0);
    }
    /* NOLINTEND(*vfork,*Vfork,cert-pos33-c) */
}

static void crash(void)
{
    volatile int *volatile nowhere = (int *)16;
    *nowhere = 1; /* NOLINT(clang-analyzer-core.FixedAddressDereference) */
}

static void vanish(void)
{
    raise(SIGKILL);
}

static void fail(void)
{
    exit(7);
}

/* A child stops part way through a message to ferry check, and stays so until that hangs up. */
static void stall(void)
{
    struct sockaddr_un command = {.sun_family = AF_UNIX};
    snprintf(command.sun_path, sizeof command.sun_path, "%s/socket", getenv("FERRY_CHECK_FOLDER"));
    char byte = 0;
    const int connection = socket(AF_UNIX, SOCK_STREAM, 0);
    if (connect(connection, (struct sockaddr *)&command, sizeof command) != 0 ||
        write(connection, &byte, 1) != 1)
        abort();
    if (fork() == 0)
        _exit(read(connection, &byte, 1) < 0);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } deeds[] = {{"leak", leak},     {"overrun", overrun}, {"threads", threads}, {"keep", keep},
                 {"handle", handle}, {"crash", crash},     {"vanish", vanish},   {"fail", fail},
                 {"stall", stall},   {"relay", relay},     {"probe", probe},     {"unseen", unseen},
                 {"depart", depart}};
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS)
        return 77;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    puts("running");
    for (int i = 1; i < argc; i++)
        for (size_t deed = 0; deed < sizeof deeds / sizeof *deeds; deed++)
            if (strcmp(argv[i], deeds[deed].name) == 0)
                deeds[deed].run();
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
