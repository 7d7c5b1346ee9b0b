/* ferry_copy and ferry_fill. */
#include "memory/copies/staging.h"
#include "memory/copies/stream_copy.h"
#include "memory/devices/range.h"
#include "os/error.h"
#include "os/parallel.h"

#include <stdlib.h>

/* From this size on, two system calls cost nothing beside the copy. */
#define WORTH_PROBING FY_MIB

/* A smaller download stays in the cache, for the program to read. */
#define BEYOND_CACHE (32 * FY_MIB)

/* How much of a copy between two cards is on the host at a time. */
#define RELAY_SIZE (32 * FY_MIB)

typedef struct bytes {
    char *host;
    size_t size, piece_size;
    bool streamed;
} bytes;

static size_t boundary(void *context, size_t piece)
{
    const bytes *all = context;
    return fy_min(piece * all->piece_size, all->size);
}

static void copy_piece(const bytes *all, size_t piece, char *to, const char *from)
{
    const size_t size = fy_min(all->piece_size, all->size - piece * all->piece_size);
    fy_copy_bytes(to, from, size, all->streamed);
}

static void fill_piece(void *context, size_t piece, char *buffer)
{
    const bytes *all = context;
    copy_piece(all, piece, buffer, all->host + piece * all->piece_size);
}

static void drain_piece(void *context, size_t piece, char *buffer)
{
    const bytes *all = context;
    copy_piece(all, piece, all->host + piece * all->piece_size, buffer);
}

static ferry_status copy_staged(const fy_range *device, char *host, size_t size, bool upload)
{
    const int threads = size > 2 * fy_piece_size(0, 1) ? fy_thread_count(0) : 1;
    const size_t least_streamed =
        upload ? device->device->driver->backend->worth_streaming : BEYOND_CACHE;
    bytes all = {host, size, fy_piece_size(size, threads), size >= least_streamed};
    const fy_transfer transfer = {.upload = upload,
                                  .threads = threads,
                                  .segment = &device->segment,
                                  .offset = device->offset,
                                  .pieces = (size + all.piece_size - 1) / all.piece_size,
                                  .piece_size = all.piece_size,
                                  .boundary = boundary,
                                  .visit = upload ? fill_piece : drain_piece,
                                  .context = &all};
    return fy_staging_run(device->device->staging, &transfer);
}

/* One command to a driver: a copy, or a fill if there is no `from`. */
typedef struct command {
    const fy_range *to, *from;
    size_t size;
    unsigned char byte;
} command;

static ferry_status queue(fy_driver *driver, const command *what)
{
    const fy_backend *backend = driver->backend;
    const fy_range *to = what->to;
    const fy_range *from = what->from;
    FY_TRY(backend->order(driver));
    if (!from)
        return backend->fill(driver, &to->segment, to->offset, what->byte, what->size);
    if (!from->on_device)
        return backend->upload(driver, &to->segment, to->offset, from->address, what->size);
    if (!to->on_device)
        return backend->download(driver, &from->segment, from->offset, to->address, what->size);
    return backend->copy(driver, &to->segment, to->offset, &from->segment, from->offset,
                         what->size);
}

static ferry_status run(ferry_device *device, const command *what)
{
    fy_driver *driver = device->driver;
    FY_TRY(driver->backend->enter(driver));
    ferry_status status = queue(driver, what);
    if (status == FERRY_OK)
        status = driver->backend->finish(driver);
    driver->backend->leave(driver);
    return status;
}

static ferry_status wait_unless(const fy_range *range, const ferry_device *waited)
{
    return range->device && range->device != waited ? ferry_wait(range->device) : FERRY_OK;
}

/* A driver copies its own pinned memory at full speed, and must not be given another context's. */
static bool needs_staging(const fy_driver *driver, const fy_range *host, size_t size)
{
    if (host->pinned && host->device->driver->backend == driver->backend)
        return !fy_share_context(host->device->driver, driver);
    return size >= driver->backend->worth_staging;
}

static ferry_status cross_link(const fy_range *to, const fy_range *from, size_t size)
{
    const fy_range *device = to->on_device ? to : from;
    const fy_range *host = to->on_device ? from : to;
    FY_TRY(wait_unless(host, device->device));
    if (!needs_staging(device->device->driver, host, size))
        return run(device->device, &(command){to, from, size, 0});
    return copy_staged(device, host->address, size, to->on_device);
}

static ferry_status relay(fy_range to, fy_range from, size_t size)
{
    const size_t step = fy_min(size, RELAY_SIZE);
    const fy_range host = {.address = malloc(step)};
    ferry_status status = host.address ? FERRY_OK : fy_fail_memory(step, "a copy between devices");
    for (size_t done = 0; done < size && status == FERRY_OK; done += step) {
        status = cross_link(&host, &from, fy_min(step, size - done));
        if (status == FERRY_OK)
            status = cross_link(&to, &host, fy_min(step, size - done));
        from.offset += step;
        to.offset += step;
    }
    free(host.address);
    return status;
}

static ferry_status between_devices(const fy_range *to, const fy_range *from, size_t size)
{
    if ((uintptr_t)to->address - (uintptr_t)from->address + size - 1 < 2 * size - 1)
        return fy_fail(
            FERRY_ERROR_ARGUMENT,
            "the source %p and the destination %p overlap within %zu bytes of device memory",
            (void *)from->address, (void *)to->address, size);
    if (!fy_share_memory(to->device->driver, from->device->driver))
        return relay(*to, *from, size);
    FY_TRY(wait_unless(from, to->device));
    return run(to->device, &(command){to, from, size, 0});
}

static ferry_status copy(fy_range *to, fy_range *from, size_t size)
{
    /* A device pointer that nobody knows looks like the host's. A small copy over the link, which
     * is the one place where the time would show, has its device end already. */
    if (size >= WORTH_PROBING || !(to->on_device || from->on_device)) {
        FY_TRY(fy_range_probe(to, size, "destination"));
        FY_TRY(fy_range_probe(from, size, "source"));
    }
    FY_TRY(fy_range_attend(to, from->device));
    FY_TRY(fy_range_attend(from, to->device));
    if (to->on_device && from->on_device)
        return between_devices(to, from, size);
    if (to->on_device || from->on_device)
        return cross_link(to, from, size);
    FY_TRY(wait_unless(to, NULL));
    FY_TRY(wait_unless(from, to->device));
    memmove(to->address, from->address, size);
    return FERRY_OK;
}

ferry_status ferry_copy(void *to, const void *from, size_t size)
{
    if (size == 0)
        return FERRY_OK;
    fy_range destination;
    fy_range source;
    FY_TRY(fy_range_find(&destination, to, size, "destination"));
    FY_TRY(fy_range_find(&source, from, size, "source"));
    const ferry_status status = copy(&destination, &source, size);
    if (status == FERRY_ERROR_DEVICE_LOST && (source.device || destination.device))
        fy_device_explain(source.device ? source.device : destination.device, status);
    fy_range_release(&source);
    fy_range_release(&destination);
    return status;
}

static ferry_status fill(fy_range *to, unsigned char byte, size_t size)
{
    FY_TRY(fy_range_probe(to, size, "destination"));
    FY_TRY(fy_range_attend(to, NULL));
    if (to->on_device)
        return run(to->device, &(command){to, NULL, size, byte});
    FY_TRY(wait_unless(to, NULL));
    memset(to->address, byte, size);
    return FERRY_OK;
}

ferry_status ferry_fill(void *to, int byte, size_t size)
{
    if (size == 0)
        return FERRY_OK;
    fy_range destination;
    FY_TRY(fy_range_find(&destination, to, size, "destination"));
    const ferry_status status = fill(&destination, (unsigned char)byte, size);
    fy_range_release(&destination);
    return status;
}
