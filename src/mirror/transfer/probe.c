/* Testing that pages can be read, without reading them. */
#include "mirror/transfer/guard.h"
#include "os/checkers.h"
#include "os/readable.h"

#include <errno.h>

/* Asking about each page costs less than reading the list of all mappings, up to about this. */
enum { MOST_PAGES = 4096, MOST_CALLS = 24 };
#define WORTH_BRIDGING (16 * FY_PAGE)

typedef struct probing {
    const fy_map *map;
    fy_window window;
    unsigned moves;
    size_t first_cell, end_cell;
    const fy_solid *first_solid, *end_solid;
} probing;

static bool matters(const probing *job, const fy_solid *solid)
{
    return !solid->has_left && solid->moves & job->moves && solid->moves != FY_BACK;
}

static size_t cells_below(const probing *job, size_t from, uintptr_t address)
{
    return from +
           fy_count_up_to(job->map->hosts + from, job->end_cell - from, FY_WORD, address - 1);
}

static bool ask(uintptr_t begin, uintptr_t end, size_t *budget)
{
    const size_t cost = fy_max((end - begin) / FY_PAGE, MOST_PAGES / MOST_CALLS);
    if (cost > *budget)
        return false;
    *budget -= cost;
    return fy_pages_surely_readable(begin, end - begin);
}

static bool is_surely_readable(const probing *job)
{
    const uintptr_t *hosts = job->map->hosts;
    size_t budget = MOST_PAGES;
    if (job->window.end - job->window.begin > MOST_PAGES * FY_PAGE)
        return false;
    for (size_t cell = job->first_cell; cell < job->end_cell;) {
        const uintptr_t begin = hosts[cell];
        for (size_t last = SIZE_MAX; last != cell;)
            cell = cells_below(job, last = cell, hosts[cell] + WORTH_BRIDGING) - 1;
        if (!ask(begin, hosts[cell++] + 1, &budget))
            return false;
    }
    for (const fy_solid *solid = job->first_solid; solid != job->end_solid; solid++) {
        const fy_window part = fy_solid_within(solid, job->window);
        const uintptr_t host = solid->host - solid->offset;
        if (matters(job, solid) && !ask(host + part.begin, host + part.end, &budget))
            return false;
    }
    return true;
}

/* A cell may have only padding, inputs, or objects that have left. */
static void report_cell(const probing *job, size_t cell, fy_fault *fault)
{
    const fy_map *map = job->map;
    const size_t first = map->cells[cell].offset;
    for (size_t offset = first; offset < first + fy_ones(map->cells[cell].room) * FY_WORD;
         offset++) {
        uintptr_t address = 0;
        if (fy_is_packed_and_sent(map, offset) && fy_moves_at(map, offset) & job->moves) {
            fy_map_find_host(map, offset, &address);
            fy_report(fault, (fy_fault){FY_UNREADABLE, .address = address});
            return;
        }
    }
}

ferry_status fy_probe(const fy_map *map, fy_window window, unsigned moves, fy_fault *fault)
{
    if (window.begin >= window.end)
        return FERRY_OK;
    window = (fy_window){fy_chunk_window(map, fy_chunk_index(map, window.begin)).begin,
                         fy_chunk_window(map, fy_chunk_index(map, window.end - 1)).end};
    probing job = {map, window, moves, .first_solid = fy_solids_from(map, window.begin),
                   .end_solid = fy_solids_from(map, window.end)};
    if (job.end_solid && job.end_solid < map->solids + fy_solid_count(map) &&
        job.end_solid->offset < window.end)
        job.end_solid++;
    const fy_window packed = fy_overlap(window, (fy_window){map->packed_begin, map->packed_end});
    if (packed.begin < packed.end) {
        job.first_cell = fy_cell_at(map, packed.begin);
        job.end_cell = fy_cell_at(map, packed.end - 1) + 1;
    }
    for (const fy_solid *solid = job.first_solid; solid != job.end_solid; solid++)
        if (matters(&job, solid) && fy_is_known_freed((const void *)solid->host))
            fy_report(fault, (fy_fault){FY_UNREADABLE, .address = solid->host});
    if (fault->kind || is_surely_readable(&job))
        return FERRY_OK;

    fy_readable *readable = fy_readable_snapshot();
    if (!readable) /* with no list, as in some sandboxes, there is no telling */
        return errno == ENOMEM ? fy_fail_memory(FY_PAGE, "a list of mappings") : FERRY_OK;
    for (size_t cell = job.first_cell; cell < job.end_cell && !fault->kind;) {
        const size_t size = fy_readable_from(readable, map->hosts[cell]);
        if (size == 0)
            report_cell(&job, cell, fault);
        cell = size ? cells_below(&job, cell, map->hosts[cell] + size) : cell + 1;
    }
    for (const fy_solid *solid = job.first_solid; solid != job.end_solid; solid++)
        if (matters(&job, solid) && fy_readable_from(readable, solid->host) < solid->size)
            fy_report(fault, (fy_fault){FY_UNREADABLE, .address = solid->host});
    fy_readable_free(readable);
    return FERRY_OK;
}
