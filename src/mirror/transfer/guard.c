#include "mirror/transfer/guard.h"

#include "mirror/loops/hash.h"

/* One sum of a checksum, and the words that count in it. */
typedef struct lane {
    const fy_image *image;
    fy_evidence evidence;
    const uintptr_t *links; /* the host's words, with its links as the device would have them */
    size_t number;
} lane;

/* One word, in the form that its lane counts it. */
typedef struct term {
    uintptr_t now;
    uintptr_t guess;    /* with the harmless bytes as they probably were */
    uintptr_t harmless; /* the bits that may have changed */
    uintptr_t free;     /* those of them that the caller allows */
} term;

static bool has_word(const lane *of, size_t word)
{
    return of->number == FY_LINK_SUM
               ? fy_bit(of->evidence.host->links, word)
               : word % FY_LANES == of->number && of->evidence.host->mask[word];
}

static term term_of(const lane *of, size_t word)
{
    const fy_evidence *evidence = &of->evidence;
    const fy_chunk *host = evidence->host;
    const bool is_link = fy_bit(host->links, word);
    const uintptr_t sent = fy_spread(host->mask[word]);
    term own = {of->number == FY_LINK_SUM ? of->links[word] : host->words[word],
                .free = evidence->free ? fy_spread(evidence->free[word]) & sent : 0};
    own.harmless = own.free;
    if (evidence->device) {
        const uintptr_t differing =
            fy_spread(fy_nonzero_bytes(of->links[word] ^ evidence->device[word]));
        own.harmless |= is_link && differing ? 0 : sent & ~differing;
    }
    uintptr_t before = own.now;
    if (evidence->before && own.harmless && evidence->before[word] != of->links[word]) {
        before = evidence->before[word];
        if (is_link && of->number != FY_LINK_SUM)
            fy_link_from(of->image, before, &before);
    }
    own.guess = (own.now & ~own.harmless) | (before & own.harmless);
    return own;
}

static uint64_t hash_in(const lane *of, uintptr_t value, size_t word)
{
    return of->number == FY_LINK_SUM ? fy_hash_link(value, word) : fy_hash(value, word);
}

static fy_sum change_of(const lane *of, uintptr_t from, uintptr_t to, size_t word)
{
    return fy_term(hash_in(of, to, word) - hash_in(of, from, word), word);
}

/* If one word alone accounts for `off`, finds it, and returns the bits in which it has changed. */
static uintptr_t find_one(const lane *of, fy_sum off, bool guessed, size_t *found)
{
    for (size_t word = 0; word < of->evidence.host->count; word++) {
        if (off.total * word != off.moment || !has_word(of, word))
            continue;
        *found = word;
        const term own = term_of(of, word);
        const uintptr_t value = guessed ? own.guess : own.now;
        const uint64_t hash = hash_in(of, value, word) - off.total;
        return of->number == FY_LINK_SUM ? UINTPTR_MAX : (uintptr_t)fy_unhash(hash, word) ^ value;
    }
    return 0;
}

/* False if a harmful change is left, and then it says where. */
static bool settle_lane(const lane *of, fy_sum now, fy_sum *stored, fy_fault *left)
{
    fy_sum off[] = {fy_sum_minus(now, *stored), fy_sum_minus(now, *stored)};
    fy_sum allowed = {0};
    size_t doubtful = SIZE_MAX;
    for (size_t word = of->evidence.host->count; word-- > 0;) {
        if (!has_word(of, word))
            continue;
        const term own = term_of(of, word);
        off[1] = fy_sum_minus(off[1], change_of(of, own.guess, own.now, word));
        allowed = fy_sum_plus(
            allowed, change_of(of, (own.now & ~own.free) | (own.guess & own.free), own.now, word));
        if (own.harmless != fy_spread(of->evidence.host->mask[word]))
            doubtful = word;
    }
    bool settled = doubtful == SIZE_MAX || fy_same_sum(off[1], (fy_sum){0});
    *left = (fy_fault){.is_near = true};
    size_t byte = doubtful * FY_WORD;
    for (size_t guessed = 0; guessed < 2 && !settled; guessed++) {
        size_t word = 0;
        const uintptr_t changed = find_one(of, off[guessed], guessed, &word);
        const uintptr_t harmful = changed ? changed & ~term_of(of, word).harmless : 0;
        settled = changed && !harmful;
        if (harmful) {
            byte = word * FY_WORD + fy_lowest(harmful) / 8;
            left->is_near = false;
        }
    }
    *stored = settled ? now : fy_sum_plus(*stored, allowed);
    if (!settled)
        left->address = fy_chunk_host(
            of->evidence.host,
            byte + (left->is_near ? fy_lowest(of->evidence.host->mask[doubtful]) : 0));
    return settled;
}

fy_fault fy_reconcile(const fy_image *image, fy_evidence evidence, fy_checksum *checksum)
{
    const fy_chunk *host = evidence.host;
    const fy_loops *loops = host->map->loops;
    uintptr_t links[FY_CHUNK_WORDS];
    memcpy(links, host->words, host->count * FY_WORD);
    fy_translate(image, host, links, FY_NO_FETCHES, NULL);
    fy_checksum now;
    loops->sum(now.sums, host->words, host->count, NULL, FY_NO_FETCHES);
    now.sums[FY_LINK_SUM] = loops->sum_links(links, host->links, host->count, NULL, FY_NO_FETCHES);

    fy_fault first = {0};
    for (size_t number = 0; number < FY_SUMS; number++) {
        fy_fault left;
        if (fy_same_sum(now.sums[number], checksum->sums[number]) ||
            settle_lane(&(lane){image, evidence, links, number}, now.sums[number],
                        &checksum->sums[number], &left))
            continue;
        left.kind = number == FY_LINK_SUM ? FY_HOST_RELINKED : FY_HOST_EDITED;
        fy_report(&first, left);
    }
    /* The lanes have the links too, and can settle eight where the last sum settles one. */
    if (memcmp(now.sums, checksum->sums, FY_LANES * sizeof(fy_sum)) != 0)
        return first;
    *checksum = now;
    return (fy_fault){0};
}

ferry_status fy_reconcile_with_device(fy_image *image, const fy_chunk *host, const uint8_t *free,
                                      fy_checksum *checksum, fy_fault *left)
{
    *left = fy_reconcile(image, (fy_evidence){.host = host, .free = free}, checksum);
    if (!left->kind)
        return FERRY_OK;
    fy_arena arena = {0};
    uintptr_t *device = fy_arena_take(&arena, 2, FY_CHUNK);
    if (!device)
        return FERRY_ERROR_HOST_MEMORY;
    memset(device, 0, 2 * FY_CHUNK);
    uintptr_t *before = image->twin ? device + FY_CHUNK_WORDS : device;
    const size_t size = fy_min(host->end, host->map->packed_end) - host->begin;
    fy_commands commands = {.image = image};
    fy_command_read(&commands, device, host->begin, size);
    if (image->twin)
        fy_command_read(&commands, before, fy_twin_of(image, host->begin), size);
    if (fy_commands_end(&commands) == FERRY_OK)
        *left = fy_reconcile(image, (fy_evidence){host, device, before, free}, checksum);
    fy_arena_free(&arena);
    return commands.status;
}

static ferry_status forgive_edge(fy_image *image, size_t index, fy_window window, bool guard_links,
                                 fy_fault *fault)
{
    fy_layer *layer = &image->moving;
    const fy_window own = fy_chunk_window(&layer->map, index);
    const fy_window part = fy_overlap(own, window);
    if ((part.begin == own.begin && part.end == own.end) || own.begin >= layer->map.packed_end ||
        own.end <= layer->map.results_end)
        return FERRY_OK;
    fy_chunk host;
    fy_chunk_read_checked(&host, &layer->map, index);
    uint8_t free[FY_CHUNK_WORDS];
    fy_fault left;
    if (guard_links) {
        /* All may have changed, but for the links within the window. */
        fy_checksum trial = layer->checksums[index];
        memset(free, FY_WHOLE, sizeof free);
        bool any = false;
        for (size_t word = (part.begin - own.begin) / FY_WORD;
             word < (part.end - own.begin) / FY_WORD; word++)
            any |= !(free[word] = fy_bit(host.links, word) ? 0 : FY_WHOLE);
        if (any)
            FY_TRY(fy_reconcile_with_device(image, &host, free, &trial, &left));
        if (any && left.kind == FY_HOST_RELINKED) {
            fy_report(fault, left);
            return FERRY_OK;
        }
    }
    memset(free, 0, sizeof free);
    fy_mask_range(free, part.begin - own.begin, part.end - own.begin, true);
    fy_checksum trial = layer->checksums[index];
    FY_TRY(fy_reconcile_with_device(image, &host, free, &trial, &left));
    /* A range is pulled because kernels changed it, so the device is a poor guess at what it was.
     */
    if (left.kind && guard_links && !image->twin)
        fy_reconcile(image, (fy_evidence){.host = &host, .free = free}, &layer->checksums[index]);
    else
        layer->checksums[index] = trial;
    return FERRY_OK;
}

ferry_status fy_forgive_edges(fy_image *image, fy_window window, bool guard_links, fy_fault *fault)
{
    const fy_map *map = &image->moving.map;
    const size_t first = fy_chunk_index(map, window.begin);
    const size_t last = fy_chunk_index(map, window.end - 1);
    FY_TRY(forgive_edge(image, first, window, guard_links, fault));
    return last == first || fault->kind ? FERRY_OK
                                        : forgive_edge(image, last, window, guard_links, fault);
}
