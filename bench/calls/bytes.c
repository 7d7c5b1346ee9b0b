/* Calls on one long run of bytes. */
#include "calls.h"

struct buffer {
    char *bytes;
    size_t size;
};

FERRY_TYPE(buffer, struct buffer, buffer)
{
    FERRY_ARRAY(buffer->bytes, buffer->size);
}

static ferry_device *device;
static struct buffer host;
static char *pinned, *remote, *other;
static ferry_mirror *mirror;

static void set_up(ferry_device *on, size_t size)
{
    device = on;
    host = (struct buffer){memset(require_memory(malloc(size)), 1, size), size};
    pinned = memset(require_made(ferry_alloc_pinned(device, char, size)), 1, size);
    remote = require_made(ferry_alloc(device, char, size));
    other = require_made(ferry_alloc(device, char, size));
    mirror = require_sent(ferry_send(device, &host, buffer));
}

static void tear_down(void)
{
    require_ok(ferry_release(mirror));
    require_ok(ferry_free(other));
    require_ok(ferry_free(remote));
    require_ok(ferry_free(pinned));
    free(host.bytes);
}

/* Each run moves a last byte that the one before did not. */
static char next_mark(void)
{
    static char mark;
    return mark = (char)(mark % 100 + 1);
}

static char mark_end(char *bytes)
{
    const char mark = next_mark();
    require_ok(ferry_copy(bytes + host.size - 1, &mark, 1));
    return mark;
}

static void require_mark(const char *bytes, char mark)
{
    char found;
    require_ok(ferry_copy(&found, bytes + host.size - 1, 1));
    require(found == mark, "the last byte did not arrive");
}

static double time_copy(char *to, char *from)
{
    const char mark = mark_end(from);
    TIME(seconds, require_ok(ferry_copy(to, from, host.size)));
    require_mark(to, mark);
    return seconds;
}

static double time_up(void)
{
    return time_copy(remote, host.bytes);
}

static double time_down(void)
{
    return time_copy(host.bytes, remote);
}

static double time_pinned_up(void)
{
    return time_copy(remote, pinned);
}

static double time_pinned_down(void)
{
    return time_copy(pinned, remote);
}

static double time_across(void)
{
    return time_copy(other, remote);
}

static double time_fill(void)
{
    const char mark = next_mark();
    TIME(seconds, require_ok(ferry_fill(other, mark, host.size)));
    require_mark(other, mark);
    return seconds;
}

static double time_push_range(void)
{
    const char mark = mark_end(host.bytes);
    TIME(seconds, require_ok(ferry_push_range(mirror, host.bytes, host.size)));
    require_mark(ferry_on_device(mirror, host.bytes), mark);
    return seconds;
}

static double time_pull_range(void)
{
    const char mark = next_mark();
    require_ok(ferry_fill(ferry_on_device(mirror, host.bytes), mark, host.size));
    TIME(seconds, require_ok(ferry_pull_range(mirror, host.bytes, host.size)));
    require_mark(host.bytes, mark);
    return seconds;
}

static void pair(void)
{
    require_ok(ferry_free(require_made(ferry_alloc(device, char, host.size))));
}

static const call calls[] = {
    {"alloc + free", .each = pair},
    {"copy up", .timed = time_up},
    {"copy down", .timed = time_down},
    {"copy up, pinned", .timed = time_pinned_up},
    {"copy down, pinned", .timed = time_pinned_down},
    {"copy on the device", .timed = time_across},
    {"fill", .timed = time_fill},
    {"push_range, an array", .timed = time_push_range},
    {"pull_range, an array", .timed = time_pull_range},
    {0},
};

const call_group byte_calls = {16000000, set_up, tear_down, calls};
