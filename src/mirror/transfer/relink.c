#include "mirror/transfer/relink.h"

#include "mirror/loops/hash.h"
#include "mirror/trace/site.h"
#include "mirror/transfer/chunk.h"
#include "mirror/transfer/leave.h"
#include "mirror/transfer/skim.h"
#include "os/checkers.h"
#include "os/parallel.h"

enum { CHUNKS_AT_ONCE = 4, LOOK_AHEAD = 16 };

typedef struct relinking {
    fy_pull *pull;
    fy_map *map;
    fy_retrace retrace;
    fy_notes notes;
    atomic_bool is_needed; /* only the descriptions can say what some suspect is */
    atomic_bool may_unlink, has_unnamed_links;
    _Atomic size_t records; /* how many suspects need one */
    bool has_retraced;
    uint64_t *leaving;
    uint64_t *touched; /* a bit for each chunk whose checksum is to change */
    int sign;
} relinking;

static void for_suspects(relinking *job, void (*work)(void *context, size_t begin, size_t end))
{
    fy_for_suspects(&job->retrace, work, job);
}

/* ---- Before the descriptions run ------------------------------------------------------------- */

/* Offsets are small, and almost any 32-bit number could be an address. */
static bool links_look_like_numbers(const relinking *job)
{
    return FY_WORD < sizeof(uint64_t) || fy_driver_of(job->pull->image)->offset_links;
}

static bool is_cursor(const fy_map *map, size_t offset)
{
    return fy_plane_has(map, FERRY_CURSORS_, offset) || fy_special_at(map, offset);
}

static void study_suspects(void *context, size_t begin, size_t end)
{
    relinking *job = context;
    const fy_pull *pull = job->pull;
    /* A link that is good may then still be a union's other arm. */
    const bool like_numbers = links_look_like_numbers(job);
    const bool may_be_retagged = like_numbers && pull->patch.has_values;
    for (size_t i = begin; i < end; i++) {
        fy_suspect *suspect = &job->retrace.suspects[i];
        *suspect = (fy_suspect){job->notes.items[i].address, .raw = job->notes.items[i].value};
        fy_map_find_host(job->map, suspect->offset, &suspect->address);
        __builtin_prefetch((const void *)suspect->address, 0, 2);
        const size_t target = suspect->raw - pull->image->link_base;
        fy_expect_offset(&fy_layer_at(pull->image, target)->map, target);
    }
    for (size_t i = begin; i < end; i++) {
        fy_suspect *suspect = &job->retrace.suspects[i];
        const fy_special *special = fy_special_at(job->map, suspect->offset);
        suspect->before = fy_load((const void *)suspect->address);
        fy_vouch_for(&suspect->before, sizeof suspect->before);
        suspect->spot = fy_link_from(pull->image, suspect->raw, &suspect->target);
        suspect->was_link = special ? special->site->kind != FERRY_SITE_KEEP
                                    : fy_plane_has(job->map, FERRY_LINKS_, suspect->offset);

        suspect->is_guessed = suspect->spot >= FY_EMPTY && (suspect->was_link || !like_numbers);

        const bool cursor = is_cursor(job->map, suspect->offset);
        const bool is_good = suspect->spot >= (cursor ? FY_EMPTY : FY_SENT);
        const bool is_kept = special && !suspect->was_link;
        if (!is_kept && (!suspect->was_link || !is_good || may_be_retagged) && !job->is_needed)
            job->is_needed = true;
        /* Constants never leave. */
        if (!job->may_unlink && suspect->was_link && suspect->before &&
            (!special || special->site->kind != FERRY_SITE_OUT) &&
            (!pull->image->constant_count ||
             fy_map_find(job->map, suspect->before, &(size_t){0}) != FY_OUTSIDE))
            job->may_unlink = true;
    }
}

/* Of a word that is only numbers it leaves alone the unit that no kernel changed, since other
 * threads of the host may be at work on that. */
static void put(const fy_suspect *suspect, uintptr_t value)
{
    const bool is_plain = !suspect->was_link && !suspect->site && !suspect->is_guessed;
    for (size_t at = 0; at < FY_WORD; at += sizeof(uint32_t)) {
        const uint32_t unit = (uint32_t)((uint64_t)value >> 8 * at);
        uint32_t now = 0;
        if (is_plain && !(uint32_t)((uint64_t)(suspect->before ^ suspect->raw) >> 8 * at))
            continue;
        memcpy(&now, (const char *)suspect->address + at, sizeof now);
        fy_vouch_for(&now, sizeof now);
        if (FY_RARELY(suspect->address % sizeof unit != 0)) { /* it may reach a read-only page */
            FY_EACH_BIT (byte, 0, fy_nonzero_bytes(now ^ unit))
                ((char *)suspect->address)[at + byte] = (char)(unit >> 8 * byte);
        } else if (now != unit) {
            memcpy((char *)suspect->address + at, &unit, sizeof unit);
        }
    }
}

static void look_ahead(const relinking *job, const fy_suspect *suspect)
{
    if (job->retrace.suspects + job->retrace.suspect_count - suspect > LOOK_AHEAD)
        __builtin_prefetch((const void *)suspect[LOOK_AHEAD].address, 1);
}

/* A description may read a word before it names it, so each gets its likeliest value first. None is
 * an address of the device's. */
static void write_guesses(void *context, size_t begin, size_t end)
{
    const relinking *job = context;
    const bool like_numbers = links_look_like_numbers(job);
    for (const fy_suspect *suspect = job->retrace.suspects + begin;
         suspect < job->retrace.suspects + end; suspect++) {
        look_ahead(job, suspect);
        if (suspect->is_guessed)
            put(suspect, suspect->target);
        else if (!suspect->was_link || like_numbers || !fy_is_suspicious(job->pull, suspect->raw))
            put(suspect, suspect->raw);
    }
}

static void write_befores(void *context, size_t begin, size_t end)
{
    const relinking *job = context;
    for (size_t i = begin; i < end; i++)
        put(&job->retrace.suspects[i], job->retrace.suspects[i].before);
}

/* A pull of a small structure looks for unlinked objects even if no link changed: it costs little
 * beside the transfer. */
static bool is_worth_retracing(const relinking *job)
{
    const fy_pull *pull = job->pull;
    const size_t bytes = job->map->packed_end - job->map->results_end;
    return fy_pull_is_whole(pull->kind) &&
           (job->may_unlink ||
            (pull->patch.has_values && job->map->visits <= 64 + bytes / (64 * FY_KIB)));
}

/* ---- After them ------------------------------------------------------------------------------ */

static bool needs_record(const fy_map *map, size_t offset)
{
    return offset % FY_WORD != 0 || !fy_is_packed(map, offset) || fy_special_at(map, offset);
}

/* A link that no line names any more is a stale one, or a union's number. In an object that was not
 * reached no line has a say, so the guess stands. A number is unlikely to be one of the image's
 * 64-bit addresses, but may well be one of its offsets. */
static bool is_link(const relinking *job, const fy_suspect *suspect)
{
    const ferry_site *site = suspect->site;
    if (site)
        return site->kind != FERRY_SITE_KEEP;
    if (!job->has_retraced)
        return suspect->was_link;
    const bool was_reached =
        fy_bit(job->retrace.reached, fy_word_index(job->map, suspect->offset)) &&
        fy_bit(job->retrace.reached, fy_word_index(job->map, suspect->offset + FY_WORD - 1));
    if (!suspect->was_link)
        return !was_reached && suspect->is_guessed && !needs_record(job->map, suspect->offset);
    if (links_look_like_numbers(job))
        return !was_reached && suspect->is_guessed;
    if (!suspect->raw)
        return !was_reached;
    const bool lines_had_a_say = was_reached && !job->retrace.fault.kind;
    return suspect->is_guessed || (!lines_had_a_say && fy_is_suspicious(job->pull, suspect->raw));
}

static bool keeps_hosts_link(const fy_suspect *suspect)
{
    return suspect->is_stray || suspect->spot < FY_EMPTY;
}

static uintptr_t final_value(const relinking *job, const fy_suspect *suspect)
{
    if (!is_link(job, suspect))
        return suspect->raw;
    return keeps_hosts_link(suspect) ? suspect->before : suspect->target;
}

static void report_strays(void *context, size_t begin, size_t end)
{
    const relinking *job = context;
    for (size_t i = begin; i < end; i++) {
        const fy_suspect *suspect = &job->retrace.suspects[i];
        const bool may_be_why = job->retrace.fault.kind && suspect->was_link &&
                                suspect->spot < FY_EMPTY && is_link(job, suspect);
        if (suspect->is_stray || may_be_why)
            fy_report(&job->pull->fault,
                      (fy_fault){suspect->spot == FY_OWNED ? FY_INTO_SCRATCH : FY_STRAY,
                                 suspect->address, .is_near = !suspect->site,
                                 .site = suspect->site});
    }
}

static void flip(uint64_t *plane, size_t word, bool set)
{
    if (set)
        fy_set_bit_shared(plane, word);
    else
        __atomic_fetch_and(&plane[word / 64], ~(UINT64_C(1) << word % 64), __ATOMIC_RELAXED);
}

static void write_finals(void *context, size_t begin, size_t end)
{
    const relinking *job = context;
    const fy_map *map = job->map;
    for (const fy_suspect *suspect = job->retrace.suspects + begin;
         suspect < job->retrace.suspects + end; suspect++) {
        const bool link = is_link(job, suspect);
        look_ahead(job, suspect);
        put(suspect, final_value(job, suspect));
        if (needs_record(map, suspect->offset) || (link && keeps_hosts_link(suspect)) ||
            (!link && !suspect->was_link))
            continue;
        const size_t word = (suspect->offset - map->packed_begin) / FY_WORD;
        flip(map->planes[FERRY_LINKS_], word, link);
        if (map->planes[FERRY_CURSORS_] && (!link || suspect->spot != FY_SENT ||
                                            (suspect->site && !fy_site_is_followed(suspect->site))))
            flip(map->planes[FERRY_CURSORS_], word, link);
    }
}

/* Slots that the descriptions now name, though their words are as they were. */
static void add_described(const relinking *job)
{
    const fy_map *map = job->map;
    const size_t first = fy_word_index(map, map->packed_begin) / 64;
    for (size_t at = 0; at * 64 < fy_packed_words(map); at++) {
        uint64_t added = job->retrace.links[first + at] & ~map->planes[FERRY_LINKS_][at] &
                         ~job->retrace.suspected[first + at];
        FY_EACH_BIT (word, at * 64, map->special_count ? added : 0)
            if (!fy_is_plain_word(map, map->packed_begin + word * FY_WORD))
                added ^= UINT64_C(1) << word % 64;
        map->planes[FERRY_LINKS_][at] |= added;
        map->planes[FERRY_CURSORS_][at] |=
            job->retrace.cursors[first + at] & map->planes[FERRY_LINKS_][at];
    }
}

/* Merges the suspects that need records with the special slots, into `merged`. */
static void renew_specials(const relinking *job, fy_special *merged)
{
    fy_map *map = job->map;
    size_t count = 0;
    size_t old = 0;
    for (const fy_suspect *suspect = job->retrace.suspects;
         suspect < job->retrace.suspects + job->retrace.suspect_count; suspect++) {
        if (!needs_record(map, suspect->offset))
            continue;
        while (old < map->special_count && map->specials[old].offset < suspect->offset)
            merged[count++] = map->specials[old++];
        const bool is_known =
            old < map->special_count && map->specials[old].offset == suspect->offset;
        fy_special special =
            is_known ? map->specials[old++]
                     : (fy_special){suspect->offset, suspect->address, .site = suspect->site};
        const bool link = is_link(job, suspect);
        if (link && !keeps_hosts_link(suspect)) {
            special.value = suspect->target;
            special.is_link |= suspect->target || !is_known;
            map->has_special_links = true;
        }
        if (link || (is_known && !fy_site_is_link(special.site)))
            merged[count++] = special;
    }
    while (old < map->special_count)
        merged[count++] = map->specials[old++];
    fy_map_give_back(map, map->specials);
    map->specials = merged;
    map->special_count = count;
}

/* ---- Checksums ------------------------------------------------------------------------------- */

/* Adds one word to a checksum, or takes it out. */
static void count_word(const relinking *job, const fy_chunk *chunk, size_t word, uintptr_t address)
{
    uintptr_t value = 0;
    FY_EACH_BIT (byte, 0, chunk->mask[word])
        value |= (uintptr_t)((const unsigned char *)address)[byte] << 8 * byte;
    fy_vouch_for(&value, sizeof value);
    const uintptr_t link = fy_bit(chunk->links, word) ? fy_link_for(job->pull->image, value) : 0;
    const uint64_t sign = (uint64_t)job->sign;
    fy_sum *sums = job->pull->layer->checksums[chunk->index].sums;
    fy_add_to_lane(sums, sign * fy_hash(value, word), word);
    sums[FY_LINK_SUM] =
        fy_sum_plus(sums[FY_LINK_SUM], fy_term(sign * fy_hash_link(link, word), word));
}

/* It reads no other word, since the host may be at work on those, or have freed them. */
static void count_suspects(const relinking *job, size_t index)
{
    const fy_suspect *suspect = job->retrace.suspects;
    const fy_suspect *end = suspect + job->retrace.suspect_count;
    fy_chunk chunk;
    fy_chunk_open(&chunk, job->map, index, FY_CHECKED, FY_EVERYWHERE);
    if (chunk.begin > 0)
        suspect += fy_count_up_to(suspect, job->retrace.suspect_count, sizeof *suspect,
                                  chunk.begin - FY_WORD);
    for (size_t at = chunk.begin; suspect < end && suspect->offset < chunk.end; suspect++)
        for (at = fy_max(at, suspect->offset - suspect->offset % FY_WORD);
             at < fy_min(suspect->offset + FY_WORD, chunk.end); at += FY_WORD)
            count_word(job, &chunk, (at - chunk.begin) / FY_WORD,
                       suspect->address + at - suspect->offset);
}

/* With a sign of 0 the host is known to be as it was moved, and the checksum is made anew. */
static void measure_touched(void *context, size_t begin, size_t end)
{
    const relinking *job = context;
    for (size_t index = begin; index < end; index++) {
        if (!fy_bit(job->touched, index))
            continue;
        if (job->sign)
            count_suspects(job, index);
        else
            job->pull->layer->checksums[index] = fy_measure(job->pull->image, index);
    }
}

static void measure(relinking *job, int sign)
{
    job->sign = sign;
    if (job->pull->layer->checksums)
        fy_parallel_for(job->pull->image->threads, fy_chunk_count(job->map), CHUNKS_AT_ONCE,
                        measure_touched, job);
}

/* A later kernel could make a link of it by changing only a count or a tag. */
static bool may_become_link(const relinking *job, const fy_suspect *suspect)
{
    return suspect->raw && suspect->spot >= FY_EMPTY && !suspect->site &&
           fy_is_packed(job->map, suspect->offset) && !is_link(job, suspect);
}

static void tally_suspects(void *context, size_t begin, size_t end)
{
    relinking *job = context;
    const fy_map *map = job->map;
    size_t records = 0;
    for (const fy_suspect *suspect = job->retrace.suspects + begin;
         suspect < job->retrace.suspects + end; suspect++) {
        fy_set_bit_shared(job->touched, fy_chunk_index(map, suspect->offset));
        fy_set_bit_shared(job->touched, fy_chunk_index(map, suspect->offset + FY_WORD - 1));
        records += needs_record(map, suspect->offset);
        if (!job->has_unnamed_links && may_become_link(job, suspect))
            job->has_unnamed_links = true;
    }
    job->records += records;
}

/* Takes all the memory that the rest needs, so that the rest cannot fail. */
static ferry_status prepare(relinking *job, fy_special **merged)
{
    fy_map *map = job->map;
    const size_t size = fy_units(fy_chunk_count(map), 64) * sizeof *job->touched;
    if (!(job->touched = fy_arena_take(&job->retrace.arena, 1, size)))
        return FERRY_ERROR_HOST_MEMORY;
    memset(job->touched, 0, size);
    for_suspects(job, tally_suspects);
    map->has_unnamed_links |= job->has_unnamed_links;
    const size_t records = job->records;
    for (size_t at = 0; job->leaving && at < job->retrace.bitmap_words; at++)
        if (job->leaving[at])
            fy_set_bit_shared(job->touched, at / FY_CHUNK_CELLS);

    for (size_t plane = FERRY_LINKS_; job->has_retraced && plane <= FERRY_CURSORS_; plane++)
        if (!map->planes[plane] &&
            !(map->planes[plane] = fy_map_take(map, fy_plane_size(map), true)))
            return FERRY_ERROR_HOST_MEMORY;
    if (records &&
        !(*merged = fy_map_take(map, (map->special_count + records) * sizeof **merged, false)))
        return FERRY_ERROR_HOST_MEMORY;
    return FERRY_OK;
}

static ferry_status commit(relinking *job)
{
    const bool is_whole = fy_pull_is_whole(job->pull->kind);
    const bool is_complete = job->has_retraced && !job->retrace.fault.kind;
    fy_special *merged = NULL;
    if (is_whole && is_complete && !job->pull->fault.kind)
        FY_TRY(fy_find_leaving(&job->retrace, &job->leaving));
    FY_TRY(prepare(job, &merged));
    job->pull->found_unlinked = is_whole && is_complete && !job->pull->fault.kind;

    if (!is_whole) {
        for_suspects(job, write_befores);
        measure(job, -1);
    }
    for_suspects(job, write_finals);
    if (merged)
        renew_specials(job, merged);
    if (job->has_retraced)
        add_described(job);
    if (job->leaving)
        fy_let_leave(job->map, job->leaving);
    measure(job, is_whole ? 0 : 1);
    return FERRY_OK;
}

static ferry_status judge(relinking *job)
{
    fy_pull *pull = job->pull;
    job->is_needed |=
        (job->map->has_loose_types || job->map->has_unnamed_links) && pull->patch.has_values;
    if (pull->layer == &pull->image->moving && (job->is_needed || is_worth_retracing(job))) {
        FY_TRY(fy_retrace_prepare(&job->retrace));
        for_suspects(job, write_guesses);
        job->has_retraced = true;
        FY_TRY(fy_retrace_run(&job->retrace));
    }
    for (size_t i = 0; !job->has_retraced && job->is_needed && i < job->retrace.suspect_count;
         i++) {
        fy_suspect *suspect = &job->retrace.suspects[i];
        suspect->is_stray = suspect->was_link && suspect->spot < FY_EMPTY;
    }
    for_suspects(job, report_strays);

    /* A part of the values need not make sense alone, and a count that overshoots did no harm if
     * it had no say in what the suspects are. */
    const fy_fault *broken = &job->retrace.fault;
    const bool matters = pull->fault.kind || broken->kind == FY_AMBIGUOUS ||
                         job->retrace.late_count ||
                         (fy_pull_is_whole(pull->kind) && (job->is_needed || job->may_unlink) &&
                          job->retrace.suspect_count);
    if (broken->kind && matters) {
        if (!pull->fault.kind)
            fy_report(&pull->fault, *broken);
        pull->fault.undone = true;
        return FERRY_OK;
    }
    return job->retrace.suspect_count || job->has_retraced ? commit(job) : FERRY_OK;
}

/* A small download has used few threads, and waking more would take longer than all the rest. */
static int threads_awake(const fy_pull *pull)
{
    const size_t size = pull->window.end - pull->window.begin;
    const int threads = pull->image->threads;
    return fy_threads_for(fy_units(size, fy_piece_size(size, threads)), threads);
}

ferry_status fy_relink(fy_pull *pull, const fy_roots *roots)
{
    relinking job = {pull, &pull->layer->map,
                     .retrace = {pull->image, roots, .trusts_host = !fy_pull_is_whole(pull->kind)}};
    fy_arena *arena = &job.retrace.arena;
    fy_suspect none;
    ferry_status status = fy_notes_sort(&job.notes, &pull->patch.suspects, arena);
    job.retrace.suspects =
        job.notes.count ? fy_arena_take(arena, job.notes.count, sizeof(fy_suspect)) : &none;
    if (!job.retrace.suspects)
        status = FERRY_ERROR_HOST_MEMORY;
    if (status == FERRY_OK &&
        (status = fy_patch_apply(&pull->patch, threads_awake(pull))) == FERRY_OK) {
        job.retrace.suspect_count = job.notes.count;
        for_suspects(&job, study_suspects);
        status = judge(&job);
        if (status != FERRY_OK || pull->fault.undone)
            for_suspects(&job, write_befores);
    }
    if (status != FERRY_OK || pull->fault.undone)
        fy_patch_undo(&pull->patch);
    fy_arena_free(arena);
    return status;
}
