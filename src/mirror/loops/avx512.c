/* The loops for x86-64 processors with AVX-512, whose masks are the map's own bitmaps. They take
 * the set that Ice Lake and Zen 4 brought. */
#include "mirror/loops/hash.h"
#include "mirror/loops/vector.h"
#include "os/checkers.h"

#ifdef __x86_64__
#include <immintrin.h>

#define WIDE __attribute__((target("avx512f,avx512bw,avx512dq,avx512vbmi2,bmi,bmi2")))

enum { WIDTH = 8, SWAP_HALVES = 0xb1 };

WIDE static inline __m512i load(const void *words, size_t index)
{
    return _mm512_loadu_si512((const char *)words + index * FY_WORD);
}

WIDE static inline __m512i each(uint64_t value)
{
    return _mm512_set1_epi64((long long)value);
}

WIDE static inline __m512i swap_halves(__m512i words)
{
    return _mm512_shuffle_epi32(words, (_MM_PERM_ENUM)SWAP_HALVES);
}

WIDE static void pack_mask(uint8_t *to, const uint8_t *painted, const uint64_t *whole,
                           const uint64_t *room)
{
    for (size_t cell = 0; cell < FY_LEAF_CELLS; to += fy_ones(room[cell++])) {
        const __m512i bytes =
            _mm512_mask_mov_epi8(load(painted, cell * WIDTH), whole[cell], each(UINT64_MAX));
        _mm512_storeu_si512(to, _mm512_mask_compress_epi8(bytes, room[cell], bytes));
    }
}

WIDE static void finish_paint(fy_painted *to, uint8_t *mask, const uint8_t *lone)
{
    __m512i carried = _mm512_setzero_si512();
    for (size_t cell = 0; cell < FY_LEAF_CELLS; cell++) {
        __m512i bytes = load(mask, cell * WIDTH);
        to->tied[cell] = _mm512_movepi8_mask(bytes);
        const __m512i tops = _mm512_srli_epi64(bytes, 63);
        bytes = _mm512_or_si512(_mm512_or_si512(bytes, _mm512_add_epi64(bytes, bytes)),
                                _mm512_alignr_epi64(tops, carried, WIDTH - 1));
        carried = tops;
        if (lone)
            bytes = _mm512_or_si512(bytes, load(lone, cell * WIDTH));
        _mm512_storeu_si512(mask + cell * FY_CELL_WORDS, bytes);
        to->any[cell] = _mm512_test_epi8_mask(bytes, bytes);
        to->last[cell] = _mm512_movepi8_mask(bytes);
        to->all[cell] = _mm512_cmpeq_epi8_mask(bytes, each(UINT64_MAX));
    }
}

WIDE static void match_bytes(uint64_t *to, const uint8_t *from, size_t cells, uint8_t value)
{
#pragma GCC unroll 4
    for (size_t cell = 0; cell < cells; cell++)
        to[cell] = _mm512_cmpeq_epi8_mask(load(from, cell * WIDTH), _mm512_set1_epi8((char)value));
}

/* A cell lies in one page, so all of it can be read if any of it is sent. The rest is dropped. */
FY_DOUBTFUL_READS WIDE static void gather(uintptr_t *to, const uint8_t *mask, size_t origin,
                                          const fy_cell *cells, const uintptr_t *hosts,
                                          size_t count, fy_fetches fetches)
{
    for (size_t cell = 0, owed = 0; cell < count; cell++) {
        fy_fetch_in_turn(&fetches, &owed, count);
        const ptrdiff_t at = (ptrdiff_t)(cells[cell].offset - origin) / (ptrdiff_t)FY_WORD;
        const uint64_t room = cells[cell].room;
        if (mask && !fy_any_byte(mask + at, fy_ones(room)))
            continue;
        const __mmask8 *eights = (const __mmask8 *)&cells[cell].room;
        const __m512i *from = (const __m512i *)hosts[cell];
        uintptr_t *next = to + at;
        if (fy_ones(room) <= FY_FEW_WORDS) {
            fy_gather_few(next, hosts[cell], room);
            continue;
        }
#pragma GCC unroll 8
        for (size_t i = 0; i < FY_CELL_WORDS / WIDTH; i++) {
            _mm512_storeu_si512(next, _mm512_mask_compress_epi64(from[i], eights[i], from[i]));
            next += fy_ones(eights[i]);
        }
    }
}

WIDE static void keep(uintptr_t *words, const uint8_t *mask, size_t count)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i += WIDTH)
        _mm512_storeu_si512(words + i, _mm512_maskz_loadu_epi8(fy_load(mask + i), words + i));
}

WIDE static inline __m512i hash(__m512i words, __m512i keys)
{
    __m512i x = _mm512_xor_si512(words, keys);
    x = swap_halves(_mm512_add_epi64(x, _mm512_mul_epu32(x, each(FY_HASH_FIRST))));
    x = swap_halves(_mm512_xor_si512(x, _mm512_mul_epu32(x, each(FY_HASH_SECOND))));
    return _mm512_add_epi64(x, _mm512_mul_epu32(x, each(FY_HASH_THIRD)));
}

WIDE static inline __m512i keys_from(size_t index)
{
    return _mm512_mullo_epi64(
        _mm512_add_epi64(_mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7), each(index)), each(FY_GOLDEN));
}

WIDE static inline void add_up(fy_sum lanes[WIDTH], __m512i total, __m512i totals, size_t count)
{
    uint64_t sums[2][WIDTH];
    _mm512_storeu_si512(sums[0], total);
    _mm512_storeu_si512(sums[1], totals);
    for (size_t lane = 0; lane < WIDTH; lane++)
        lanes[lane] = fy_sum_of_running(sums[0][lane], sums[1][lane], count + lane, WIDTH);
}

WIDE static void sum(fy_sum lanes[FY_LANES], const uintptr_t *words, size_t count, uintptr_t *copy,
                     fy_fetches fetches)
{
    enum { STRIDE = FY_CELL_WORDS / 2 };
    __m512i total = _mm512_setzero_si512();
    __m512i totals = total;
    __m512i keys = keys_from(0);
    for (size_t first = 0, owed = 0; first < count; first += STRIDE) {
        fy_fetch_in_turn(&fetches, &owed, count / STRIDE);
#pragma GCC unroll 4
        for (size_t i = first; i < first + STRIDE; i += WIDTH) {
            if (copy)
                _mm512_stream_si512((void *)(copy + i), load(words, i));
            total = _mm512_add_epi64(total, hash(load(words, i), keys));
            totals = _mm512_add_epi64(totals, total);
            keys = _mm512_add_epi64(keys, each(WIDTH * FY_GOLDEN));
        }
    }
    add_up(lanes, total, totals, count);
}

WIDE static fy_sum sum_links(const void *words, const uint64_t *links, size_t count,
                             uintptr_t *copy, fy_fetches fetches)
{
    const __mmask8 *eights = (const __mmask8 *)links;
    __m512i total = _mm512_setzero_si512();
    __m512i totals = total;
    __m512i keys = keys_from(1);
    for (size_t first = 0, owed = 0; first < count; first += FY_CELL_WORDS) {
        fy_fetch_in_turn(&fetches, &owed, count / FY_CELL_WORDS);
#pragma GCC unroll 8
        for (size_t i = first; i < first + FY_CELL_WORDS; i += WIDTH) {
            const __m512i link = load(words, i);
            const __m512i factor = _mm512_srli_epi64(_mm512_mul_epu32(keys, swap_halves(keys)), 16);
            if (copy)
                _mm512_stream_si512((void *)(copy + i), link);
            total = _mm512_mask_add_epi64(
                total, eights[i / WIDTH], total,
                _mm512_add_epi64(swap_halves(link), _mm512_mul_epu32(link, factor)));
            totals = _mm512_add_epi64(totals, total);
            keys = _mm512_add_epi64(keys, each(WIDTH * FY_GOLDEN));
        }
    }
    fy_sum lanes[WIDTH];
    add_up(lanes, total, totals, count);
    return fy_sum_of_lanes(lanes, WIDTH);
}

WIDE static void compare(uint64_t *differs, const uintptr_t *words, const void *others,
                         size_t count)
{
    __mmask8 *eights = (__mmask8 *)differs;
    if (others) {
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i += WIDTH)
            eights[i / WIDTH] = _mm512_cmpneq_epi64_mask(load(words, i), load(others, i));
    } else {
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i += WIDTH)
            eights[i / WIDTH] = _mm512_test_epi64_mask(load(words, i), load(words, i));
    }
}

WIDE static bool any_within(const void *words, size_t count, uintptr_t first, size_t size)
{
    __m512i least = each(UINT64_MAX);
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i += WIDTH)
        least = _mm512_min_epu64(least, _mm512_sub_epi64(load(words, i), each(first)));
    return _mm512_cmplt_epu64_mask(least, each(size)) != 0;
}

const fy_loops *fy_avx512_loops(void)
{
    static const fy_loops loops = {true, pack_mask, finish_paint, match_bytes, gather,
                                   keep, sum,       sum_links,    compare,     any_within};
    return fy_avx2_loops() && __builtin_cpu_supports("avx512bw") &&
                   __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vbmi2")
               ? &loops
               : NULL;
}
#else
const fy_loops *fy_avx512_loops(void)
{
    return NULL;
}
#endif
