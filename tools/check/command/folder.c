#include "check/command/folder.h"

#include "check/protocol.h"
#include "common/command.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define LINK_NAME "libferry-check.so"

enum { LONGEST_PARENT = 64 }; /* a socket's whole path must fit in 108 bytes */

static char *path;
static int folder = -1;
static counter *counters;

static void need(bool done)
{
    if (!done)
        give_up("cannot set up %s: %s", path, strerror(errno));
}

static void map_counters(void)
{
    const size_t size = COUNTERS * sizeof(counter);
    const int file = openat(folder, COUNTERS_NAME, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    need(file >= 0 && ftruncate(file, (off_t)size) == 0);
    counters = mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0);
    need(counters != MAP_FAILED);
    close(file);
}

static int listen_in_folder(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/" SOCKET_NAME, path);
    const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    need(listener >= 0 && bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
         listen(listener, SOMAXCONN) == 0);
    return listener;
}

int folder_make(void)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || *parent != '/' || strlen(parent) > LONGEST_PARENT || strpbrk(parent, " :"))
        parent = "/tmp";
    path = format_text("%s/ferry-check-XXXXXX", parent);
    need(mkdtemp(path) != NULL);
    folder = open(path, O_DIRECTORY | O_CLOEXEC);
    need(folder >= 0 && atexit(folder_remove) == 0 && setenv(FOLDER_VARIABLE, path, 1) == 0);
    map_counters();
    return listen_in_folder();
}

void folder_remove(void)
{
    if (folder < 0)
        return;
    unlinkat(folder, SOCKET_NAME, 0);
    unlinkat(folder, COUNTERS_NAME, 0);
    unlinkat(folder, LINK_NAME, 0);
    close(folder);
    folder = -1;
    rmdir(path);
}

char *folder_link(const char *library)
{
    need(symlinkat(library, folder, LINK_NAME) == 0);
    return format_text("%s/" LINK_NAME, path);
}

uint32_t counter_new(void)
{
    static uint32_t used = FIXED_COUNTERS;
    return used < COUNTERS ? used++ : COUNTER_SPARE;
}

uint64_t counter_value(uint32_t index)
{
    return index == COUNTER_SPARE ? 0 : counters[index].value;
}
