/* The loops for any processor. They read no word that has no sent byte. */
#include "memory/copies/stream_copy.h"
#include "mirror/loops/hash.h"
#include "mirror/loops/loops.h"
#include "os/checkers.h"

static void pack_mask(uint8_t *to, const uint8_t *painted, const uint64_t *whole,
                      const uint64_t *room)
{
    for (size_t cell = 0; cell < FY_LEAF_CELLS; cell++, painted += FY_CELL_WORDS)
        FY_EACH_BIT (word, 0, room[cell])
            *to++ = (uint8_t)((painted[word] | (0 - (whole[cell] >> word & 1))) & FY_WHOLE);
}

static void finish_paint(fy_painted *to, uint8_t *mask, const uint8_t *lone)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t carried = 0;
    for (size_t at = 0; at < FY_LEAF_WORDS / 8; at++) {
        uint64_t bytes = 0;
        uint64_t more = 0;
        memcpy(&bytes, mask + 8 * at, sizeof bytes);
        if (lone)
            memcpy(&more, lone + 8 * at, sizeof more);
        const uint64_t tied = bytes >> (FY_WORD - 1) & ones;
        bytes |= (bytes << 1 & (FY_WHOLE - 1) * ones) | tied << 8 | carried | more;
        carried = tied >> 56;
        memcpy(mask + 8 * at, &bytes, sizeof bytes);
        ((uint8_t *)to->tied)[at] = fy_nonzero_bytes(tied);
        ((uint8_t *)to->any)[at] = fy_nonzero_bytes(bytes);
        ((uint8_t *)to->last)[at] = fy_nonzero_bytes(bytes & ones << (FY_WORD - 1));
        ((uint8_t *)to->all)[at] = (uint8_t)~fy_nonzero_bytes(bytes ^ FY_WHOLE * ones);
    }
}

static void match_bytes(uint64_t *to, const uint8_t *from, size_t cells, uint8_t value)
{
    for (size_t at = 0; at < cells * FY_CELL_WORDS; at += 8) {
        uint64_t bytes = 0;
        memcpy(&bytes, from + at, sizeof bytes);
        ((uint8_t *)to)[at / 8] =
            (uint8_t)~fy_nonzero_bytes(bytes ^ value * UINT64_C(0x0101010101010101));
    }
}

/* An aligned word may be partly another object's, but is never partly unreadable. */
FY_DOUBTFUL_READS static void gather(uintptr_t *to, const uint8_t *mask, size_t origin,
                                     const fy_cell *cells, const uintptr_t *hosts, size_t count,
                                     fy_fetches fetches)
{
    typedef uintptr_t __attribute__((may_alias)) any_word;
    for (size_t cell = 0, owed = 0; cell < count; cell++) {
        fy_fetch_in_turn(&fetches, &owed, count);
        const any_word *host = (const any_word *)hosts[cell];
        ptrdiff_t at = (ptrdiff_t)(cells[cell].offset - origin) / (ptrdiff_t)FY_WORD;
        FY_EACH_BIT (index, 0, cells[cell].room) {
            to[at] = *(!mask || mask[at] ? &host[index] : &to[at]);
            at++;
        }
    }
}

static void keep(uintptr_t *words, const uint8_t *mask, size_t count)
{
    for (size_t i = 0; i < count; i++)
        words[i] &= fy_spread(mask[i]);
}

static void sum(fy_sum lanes[FY_LANES], const uintptr_t *words, size_t count, uintptr_t *copy,
                fy_fetches fetches)
{
    if (copy)
        fy_stream_copy((char *)copy, (const char *)words, count * FY_WORD);
    for (size_t lane = 0, owed = 0; lane < FY_LANES; lane++) {
        fy_sum own = {0};
        fy_fetch_in_turn(&fetches, &owed, FY_LANES);
        for (size_t i = lane; i < count; i += FY_LANES) {
            const uint64_t hash = fy_hash(words[i], i);
            own.total += hash;
            own.moment += hash * i;
        }
        lanes[lane] = own;
    }
}

static fy_sum sum_links(const void *words, const uint64_t *links, size_t count, uintptr_t *copy,
                        fy_fetches fetches)
{
    if (copy)
        fy_stream_copy((char *)copy, words, count * FY_WORD);
    fy_sum all = {0};
    for (size_t first = 0, owed = 0; first < count; first += FY_CELL_WORDS) {
        fy_fetch_in_turn(&fetches, &owed, count / FY_CELL_WORDS);
        FY_EACH_BIT (i, first, links[first / FY_CELL_WORDS]) {
            const uint64_t hash = fy_hash_link(fy_load((const char *)words + i * FY_WORD), i);
            all.total += hash;
            all.moment += hash * i;
        }
    }
    return all;
}

static void compare(uint64_t *differs, const uintptr_t *words, const void *others, size_t count)
{
    for (size_t first = 0; first < count; first += FY_CELL_WORDS) {
        uint64_t bits = 0;
        for (size_t i = first + FY_CELL_WORDS; i-- > first;)
            bits = bits << 1 |
                   (words[i] != (others ? fy_load((const char *)others + i * FY_WORD) : 0));
        differs[first / FY_CELL_WORDS] = bits;
    }
}

static bool any_within(const void *words, size_t count, uintptr_t first, size_t size)
{
    bool any = false;
    for (size_t i = 0; i < count; i++)
        any |= fy_load((const char *)words + i * FY_WORD) - first < size;
    return any;
}

const fy_loops fy_plain_loops = {false, pack_mask, finish_paint, match_bytes, gather,
                                 keep,  sum,       sum_links,    compare,     any_within};
