#include "mirror/diagnose/promises.h"

#include "mirror/diagnose/explain.h"
#include "mirror/transfer/guard.h"

#include <stdlib.h>

/* For each chunk of each layer. */
typedef struct promise {
    fy_sum host[FY_LANES], device[FY_LANES];
} promise;

struct fy_promises {
    size_t count;
    promise chunks[];
};

typedef struct reading {
    const fy_map *map;
    bool is_constant, reads_host;
    promise *chunks;
} reading;

static void read_piece(void *context, fy_window piece, char *buffer)
{
    const reading *job = context;
    const fy_map *map = job->map;
    fy_chunk chunk;
    fy_chunk back;
    for (size_t index = fy_chunk_index(map, piece.begin);
         index <= fy_chunk_index(map, piece.end - 1); index++) {
        fy_chunk_open(&chunk, map, index, FY_UP, FY_EVERYWHERE);
        if (job->reads_host) {
            fy_chunk_gather(&chunk);
            map->loops->sum(job->chunks[index].host, chunk.words, chunk.count, NULL, FY_NO_FETCHES);
        }
        fy_chunk_open(&back, map, index, job->is_constant ? 0 : FY_BACK, FY_EVERYWHERE);
        for (size_t word = 0; !job->is_constant && word < chunk.count; word++)
            chunk.mask[word] &= (uint8_t)~back.mask[word];
        memcpy(chunk.words, buffer + (chunk.begin - piece.begin), chunk.end - chunk.begin);
        map->loops->keep(chunk.words, chunk.mask, chunk.count);
        map->loops->sum(job->chunks[index].device, chunk.words, chunk.count, NULL, FY_NO_FETCHES);
    }
}

static ferry_status read_layer(fy_image *image, reading job)
{
    const size_t moved = image->moved;
    const ferry_status status = fy_image_move(
        image, &(fy_move){false, job.map, {job.map->begin, job.map->end}, 0, read_piece, &job});
    image->moved = moved;
    return status;
}

static ferry_status read_all(fy_promises *promises, fy_image *image)
{
    const fy_map *map = &image->moving.map;
    promise *chunks = promises->chunks;
    for (size_t i = 0; i < image->constant_count; i++) {
        const fy_map *constant = &image->constants[i]->map;
        fy_fault fault = {0};
        FY_TRY(fy_probe(constant, (fy_window){constant->begin, constant->end}, FY_UP, &fault));
        FY_TRY(read_layer(image, (reading){constant, true, !fault.kind, chunks}));
        chunks += fy_chunk_count(constant);
    }
    const bool has_inputs =
        map->stretches.count || fy_solid_count(map) > map->solid_ends[FY_TWO_WAY_SOLIDS];
    return has_inputs ? read_layer(image, (reading){map, false, false, chunks}) : FERRY_OK;
}

ferry_status fy_promises_make(fy_promises **promises, fy_image *image)
{
    size_t count = 0;
    for (size_t i = 0; i <= image->constant_count; i++)
        count += fy_chunk_count(&fy_nth_layer(image, i)->map);
    if (!(*promises = calloc(1, sizeof **promises + count * sizeof(promise)))) {
        fy_fail_memory(count * sizeof(promise), "FERRY_AUDIT's checksums");
        return FERRY_ERROR_HOST_MEMORY;
    }
    (*promises)->count = count;
    const ferry_status status = read_all(*promises, image);
    if (status != FERRY_OK) {
        free(*promises);
        *promises = NULL;
    }
    return status;
}

/* A lane that is off by one word says which. */
static bool find_change(const fy_map *map, bool is_constant, size_t index, const fy_sum *was,
                        const fy_sum *now, fy_fault *where)
{
    if (memcmp(was, now, FY_LANES * sizeof *was) == 0)
        return false;
    const fy_window window = fy_chunk_window(map, index);
    *where = (fy_fault){.is_near = true};
    for (size_t offset = window.begin; offset < window.end && where->is_near; offset++) {
        const size_t word = (offset - window.begin) / FY_WORD;
        const fy_sum off = fy_sum_minus(now[word % FY_LANES], was[word % FY_LANES]);
        uintptr_t address = 0;
        if (!off.total || fy_map_find_host(map, offset, &address) != FY_SENT ||
            (fy_moves_at(map, offset) != FY_UP && !is_constant))
            continue;
        where->is_near = off.total * word != off.moment;
        where->address = where->address && where->is_near ? where->address : address;
    }
    return true;
}

/* Says which promise is broken, or returns NULL. */
static const char *check_layer(const fy_layer *layer, const promise *was, const promise *now,
                               fy_line_set staying, fy_fault *where)
{
    const fy_map *map = &layer->map;
    const bool is_constant = layer->lines != 0;
    const bool binds_host = is_constant && !(layer->lines & ~staying);
    for (size_t i = 0; i < fy_chunk_count(map); i++) {
        if (find_change(map, is_constant, i, was[i].device, now[i].device, where))
            return is_constant ? "a kernel has changed a constant"
                               : "a kernel has changed an input, which never comes back";
        if (binds_host && find_change(map, is_constant, i, was[i].host, now[i].host, where))
            return "the host has changed or freed a constant, which a push does not send";
    }
    return NULL;
}

ferry_status fy_promises_check(const fy_promises *promises, fy_image *image, const fy_roots *roots,
                               fy_line_set staying)
{
    fy_promises *now = NULL;
    FY_TRY(fy_promises_make(&now, image));
    assert(now && now->count == promises->count);
    const char *broken = NULL;
    fy_fault where;
    for (size_t i = 0, first = 0; i <= image->constant_count && !broken; i++) {
        const fy_layer *layer = fy_nth_layer(image, i);
        broken = check_layer(layer, promises->chunks + first, now->chunks + first, staying, &where);
        first += fy_chunk_count(&layer->map);
    }
    free(now);
    if (!broken)
        return FERRY_OK;
    return fy_fail(FERRY_ERROR_AUDIT, "%s: %s", broken,
                   fy_name_place(fy_find_place(image, roots, where.address, true), where.address,
                                 where.is_near)
                       .text);
}
