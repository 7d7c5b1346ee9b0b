#include "recorder.h"

#include "check/events.h"
#include "check/host.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char events[4096];
int driver_depth;

__attribute__((format(printf, 1, 2))) static void put(const char *format, ...)
{
    const size_t used = strlen(events);
    va_list values;
    va_start(values, format);
    vsnprintf(events + used, sizeof events - used, format, values);
    va_end(values);
}

const char *recorded(void)
{
    static char taken[sizeof events];
    memcpy(taken, events, sizeof events);
    events[0] = '\0';
    return taken;
}

void *own_alloc(size_t size)
{
    return calloc(1, size);
}

void own_free(void *memory)
{
    free(memory);
}

void note_attached(const char *api)
{
    put("%s attached;", api);
}

void note_not_attached(const char *api, const char *why)
{
    put("%s not attached: %s;", api, why);
}

void set_driver_knows(bool (*knows)(uintptr_t address, memory_kind *kind))
{
    (void)knows;
}

void note_gpu_call(void)
{
}

bool enter_driver(void)
{
    return driver_depth++ == 0;
}

void leave_driver(void)
{
    driver_depth--;
}

void note_allocation(const allocation *made)
{
    static const char *const kinds[] = {"device", "pinned", "shared"};
    put("%s %s %" PRIxPTR "+%zx in %" PRIx64 "%s%s;", made->call,
        made->start.object ? "object" : kinds[made->kind], made->start.object + made->start.at,
        made->size, made->context, made->is_users_memory ? " users" : "",
        made->never_leaks ? " kept" : "");
}

void check_retain(const char *call, uintptr_t object)
{
    put("%s retains %" PRIxPTR ";", call, object);
}

void note_forgotten(uintptr_t start, const family *of)
{
    (void)of;
    put("%" PRIxPTR " forgotten;", start);
}

void note_pool_destroyed(void)
{
    put("pool destroyed;");
}

/* After an error of the same call the engine would drop it. */
void note_refusal(const refusal *failed)
{
    put("%s %s %s", failed->call, failed->may_be_expected ? "may be" : "is",
        failed->kind ? failed->kind : "refused");
    if (failed->address || failed->size)
        put(" %" PRIxPTR "+%zx", failed->address, failed->size);
    put(";");
}

void note_unchecked(blind_spot what)
{
    (void)what;
}

bool check_free(const char *call, place start, const family *by, free_order order, queue_id queue)
{
    static const char *const orders[] = {"after all", "on queue", "at once"};
    put("%s %" PRIxPTR " as %.*s %s %" PRIx64 ";", call, start.object + start.at,
        (int)strcspn(by->freed_by, " "), by->freed_by, orders[order], queue);
    return true;
}

void note_free_refused(uintptr_t start)
{
    put("%" PRIxPTR " lives;", start);
}

void note_context_destroyed(const char *call, context_id context)
{
    put("%s destroys %" PRIx64 ";", call, context);
}

static void put_region(const region *r)
{
    static const char *const sides[] = {"any", "host", "device"};
    if (!r) {
        put(" -");
        return;
    }
    put(" %s %" PRIxPTR "+%zx", sides[r->claimed], r->start.at, r->width);
    if (r->height)
        put("*%zx/%zx*%zx/%zx", r->height, r->row_pitch, r->depth, r->slice_pitch);
}

/* The thread's own stream is named by an address that a test cannot know. */
static void put_queue(queue_id queue)
{
    if (queue > UINT16_MAX)
        put(" own");
    else
        put(" %" PRIx64, queue);
}

bool check_region(const char *call, const char *role, const region *wanted)
{
    (void)role;
    put("%s", call);
    put_region(wanted);
    put(";");
    return true;
}

void check_transfer(const transfer *wanted)
{
    put("%s", wanted->call);
    put_region(wanted->to);
    put_region(wanted->from);
    put(" on");
    put_queue(wanted->queue);
    put("%s%s", wanted->stages_pageable ? "" : " unstaged", wanted->stages_source ? " staged" : "");
    put("%s;", wanted->blocks && wanted->unless_on_device ? " blocks" : "");
}

void check_launch(const launch *wanted)
{
    put("%s %s", wanted->call, wanted->kernel);
    for (size_t i = 0; i < wanted->argument_count; i++) {
        uint64_t value = 0;
        memcpy(&value, wanted->arguments[i].bytes, wanted->arguments[i].size);
        put(" %zx:%" PRIx64, wanted->arguments[i].size, value);
    }
    put(" on");
    put_queue(wanted->queue);
    put("%s;", wanted->reaches_pageable ? " pageable" : "");
}

void note_fault(const char *call, const char *error)
{
    put("%s met %s;", call, error);
}

void report_error(const char *kind, const char *cure, const char *format, ...)
{
    (void)cure;
    (void)format;
    put("error %s;", kind);
}

void note_marker(marker_id marker, queue_id queue)
{
    put("marker %" PRIx64 " on %" PRIx64 ";", marker, queue);
}

void note_marker_destroyed(marker_id marker)
{
    put("marker %" PRIx64 " destroyed;", marker);
}

void note_queue_awaits_marker(queue_id queue, marker_id marker)
{
    put("%" PRIx64 " awaits marker %" PRIx64 ";", queue, marker);
}

void note_queue_awaits_queue(queue_id queue, queue_id other)
{
    put("order");
    put_queue(other);
    put_queue(queue);
    put(";");
}

void note_marker_done(marker_id marker)
{
    put("marker %" PRIx64 " done;", marker);
}

void note_queue_done(queue_id queue)
{
    put("%" PRIx64 " done;", queue);
}

void note_all_done(void)
{
    put("all done;");
}
