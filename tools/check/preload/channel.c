#include "check/preload/channel.h"

#include "check/rank.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static struct sockaddr_un command = {.sun_family = AF_UNIX};
static counter *counters;
static int rank;

static void open_once(void)
{
    const char *folder = getenv(FOLDER_VARIABLE);
    if (!folder)
        return;
    rank = own_rank();
    snprintf(command.sun_path, sizeof command.sun_path, "%s/" SOCKET_NAME, folder);
    char path[sizeof command.sun_path];
    snprintf(path, sizeof path, "%s/" COUNTERS_NAME, folder);
    const int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return;
    void *shared =
        mmap(NULL, COUNTERS * sizeof(counter), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (shared == MAP_FAILED)
        return;
    counters = shared;
    count_one(&counters[COUNTER_LOADED]);
}

void channel_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_once);
}

static bool send_all(int connection, const char *bytes, size_t size)
{
    while (size) {
        const ssize_t sent = TEMP_FAILURE_RETRY(send(connection, bytes, size, MSG_NOSIGNAL));
        if (sent < 0)
            return false;
        bytes += sent;
        size -= (size_t)sent;
    }
    return true;
}

static counter *exchange(const record *records, size_t count)
{
    const int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connection < 0)
        return NULL;
    uint32_t index = 0;
    const bool answered =
        TEMP_FAILURE_RETRY(connect(connection, (struct sockaddr *)&command, sizeof command)) == 0 &&
        send_all(connection, (const char *)records, count * sizeof *records) &&
        TEMP_FAILURE_RETRY(recv(connection, &index, sizeof index, MSG_WAITALL)) == sizeof index;
    close(connection);
    return answered ? &counters[index] : NULL;
}

/* A process can outlive the command, and its findings should not vanish. */
static void print_undelivered(const record *first)
{
    if (first->type == RECORD_ERROR || first->type == RECORD_WARNING)
        dprintf(STDERR_FILENO, "ferry: %s: %s%s [%s] (process %d cannot reach ferry check)\n",
                first->type == RECORD_ERROR ? "error" : "warning", first->text,
                first->blocks ? " made something that was never freed" : "", first->name,
                first->process);
}

counter *channel_send(record *records, size_t count)
{
    static counter nowhere;
    const int programs_errno = errno;
    int cancel_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    channel_open();
    records->process = getpid();
    records->rank = rank;
    counter *answer = counters ? exchange(records, count) : NULL;
    if (!answer)
        print_undelivered(records);
    pthread_setcancelstate(cancel_state, NULL);
    errno = programs_errno;
    return answer ? answer : &nowhere;
}

counter *channel_say(record_type type, const char *text)
{
    record records[] = {{.type = type}, {.type = RECORD_END}};
    snprintf(records->text, sizeof records->text, "%s", text);
    return channel_send(records, 2);
}
