/* The loops for x86-64 processors with AVX2 and BMI2, which is nearly all since 2015. */
#include "mirror/loops/hash.h"
#include "mirror/loops/vector.h"
#include "os/checkers.h"

#ifdef __x86_64__
#include <immintrin.h>

enum {
    WIDTH = 4, /* words in a vector */
    SWAP_HALVES = 0xb1,
    ROTATE_UP = 0x93
};

FY_VECTOR static inline __m256i load(const void *words, size_t index)
{
    return _mm256_loadu_si256((const void *)((const char *)words + index * FY_WORD));
}

FY_VECTOR static inline __m256i each(uint64_t value)
{
    return _mm256_set1_epi64x((long long)value);
}

FY_VECTOR static inline uint64_t top_bits(__m256i words)
{
    return (uint64_t)_mm256_movemask_pd(_mm256_castsi256_pd(words));
}

/* 0xff in each byte whose bit is set. */
FY_VECTOR static inline __m256i spread_bits(uint32_t bits)
{
    const int64_t ones = 0x0101010101010101;
    const __m256i bit_of_byte = each(UINT64_C(0x8040201008040201));
    const __m256i bytes = _mm256_shuffle_epi8(_mm256_set1_epi32((int32_t)bits),
                                              _mm256_setr_epi64x(0, ones, 2 * ones, 3 * ones));
    return _mm256_cmpeq_epi8(_mm256_and_si256(bytes, bit_of_byte), bit_of_byte);
}

FY_VECTOR static inline void pack_cell(uint8_t *to, const uint8_t *painted, uint64_t whole,
                                       uint64_t room)
{
    _Alignas(32) uint64_t bytes[FY_CELL_WORDS / 8];
    _Alignas(32) uint64_t wanted[FY_CELL_WORDS / 8];
    for (size_t half = 0; half < 2; half++) {
        _mm256_store_si256((void *)(bytes + half * WIDTH),
                           _mm256_or_si256(load(painted, half * WIDTH),
                                           spread_bits((uint32_t)(whole >> 32 * half))));
        _mm256_store_si256((void *)(wanted + half * WIDTH),
                           spread_bits((uint32_t)(room >> 32 * half)));
    }
    /* Loading the words back is quicker than taking them out of the vectors. */
    __asm__("" : "+m"(bytes), "+m"(wanted));
#pragma GCC unroll 8
    for (size_t i = 0; i < FY_CELL_WORDS / 8; i++)
        fy_store(to + fy_ones(room & fy_low_bits(8 * i)), _pext_u64(bytes[i], wanted[i]));
}

FY_VECTOR static void pack_mask(uint8_t *to, const uint8_t *painted, const uint64_t *whole,
                                const uint64_t *room)
{
    for (size_t cell = 0; cell < FY_LEAF_CELLS; to += fy_ones(room[cell++]))
        if (room[cell])
            pack_cell(to, painted + cell * FY_CELL_WORDS, whole[cell], room[cell]);
}

FY_VECTOR static inline uint64_t top_bits_of_bytes(__m256i low, __m256i high)
{
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
}

FY_VECTOR static inline void put_top_bits(uint64_t *bitmap, size_t half, __m256i bytes)
{
    const int bits = _mm256_movemask_epi8(bytes);
    memcpy((char *)bitmap + half * sizeof bits, &bits, sizeof bits);
}

FY_VECTOR static void finish_paint(fy_painted *to, uint8_t *mask, const uint8_t *lone)
{
    __m256i carried = _mm256_setzero_si256();
#pragma GCC unroll 2
    for (size_t half = 0; half < 2 * (size_t)FY_LEAF_CELLS; half++) {
        __m256i bytes = load(mask, half * WIDTH);
        put_top_bits(to->tied, half, bytes);
        const __m256i tops = _mm256_permute4x64_epi64(_mm256_srli_epi64(bytes, 63), ROTATE_UP);
        bytes = _mm256_or_si256(_mm256_or_si256(bytes, _mm256_add_epi64(bytes, bytes)),
                                _mm256_blend_epi32(tops, carried, 3));
        carried = tops;
        if (lone)
            bytes = _mm256_or_si256(bytes, load(lone, half * WIDTH));
        _mm256_storeu_si256((void *)(mask + half * sizeof bytes), bytes);
        put_top_bits(to->any, half, _mm256_adds_epu8(bytes, _mm256_set1_epi8(INT8_MAX)));
        put_top_bits(to->last, half, bytes);
        put_top_bits(to->all, half, _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(-1)));
    }
}

FY_VECTOR static void match_bytes(uint64_t *to, const uint8_t *from, size_t cells, uint8_t value)
{
    const __m256i wanted = _mm256_set1_epi8((char)value);
    for (size_t cell = 0; cell < cells; cell++, from += FY_CELL_WORDS)
        to[cell] = top_bits_of_bytes(_mm256_cmpeq_epi8(load(from, 0), wanted),
                                     _mm256_cmpeq_epi8(load(from, WIDTH), wanted));
}

/* For each choice of four words, the permutation of halves that brings them to the front. */
#define WORD(i) 2 * (i), 2 * (i) + 1
#define ORDER(a, b, c, d)                  \
    {                                      \
        WORD(a), WORD(b), WORD(c), WORD(d) \
    }
static const _Alignas(32) int32_t to_front[16][2 * WIDTH] = {
    ORDER(0, 0, 0, 0), ORDER(0, 0, 0, 0), ORDER(1, 0, 0, 0), ORDER(0, 1, 0, 0),
    ORDER(2, 0, 0, 0), ORDER(0, 2, 0, 0), ORDER(1, 2, 0, 0), ORDER(0, 1, 2, 0),
    ORDER(3, 0, 0, 0), ORDER(0, 3, 0, 0), ORDER(1, 3, 0, 0), ORDER(0, 1, 3, 0),
    ORDER(2, 3, 0, 0), ORDER(0, 2, 3, 0), ORDER(1, 2, 3, 0), ORDER(0, 1, 2, 3)};

/* A cell lies in one page, so all of it can be read if any of it is sent. The rest is dropped. */
FY_DOUBTFUL_READS FY_VECTOR static void gather(uintptr_t *to, const uint8_t *mask, size_t origin,
                                               const fy_cell *cells, const uintptr_t *hosts,
                                               size_t count, fy_fetches fetches)
{
    for (size_t cell = 0, owed = 0; cell < count; cell++) {
        fy_fetch_in_turn(&fetches, &owed, count);
        const ptrdiff_t at = (ptrdiff_t)(cells[cell].offset - origin) / (ptrdiff_t)FY_WORD;
        uint64_t room = cells[cell].room;
        if (mask && !fy_any_byte(mask + at, fy_ones(room)))
            continue;
        const __m256i *from = (const __m256i *)hosts[cell];
        uintptr_t *next = to + at;
        if (fy_ones(room) <= FY_FEW_WORDS) {
            fy_gather_few(next, hosts[cell], room);
            continue;
        }
#pragma GCC unroll 16
        for (size_t i = 0; i < FY_CELL_WORDS / WIDTH; i++, room >>= WIDTH) {
            const __m256i order = *(const __m256i *)(const void *)to_front[room % 16];
            _mm256_storeu_si256((void *)next, _mm256_permutevar8x32_epi32(from[i], order));
            next += fy_ones(room % 16);
        }
    }
}

FY_VECTOR static void keep(uintptr_t *words, const uint8_t *mask, size_t count)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i += WIDTH) {
        uint32_t four = 0;
        memcpy(&four, mask + i, sizeof four);
        _mm256_storeu_si256((void *)(words + i),
                            _mm256_and_si256(load(words, i), spread_bits(four)));
    }
}

FY_VECTOR static inline __m256i hash(__m256i words, __m256i keys)
{
    __m256i x = _mm256_xor_si256(words, keys);
    x = _mm256_add_epi64(x, _mm256_mul_epu32(x, each(FY_HASH_FIRST)));
    x = _mm256_shuffle_epi32(x, SWAP_HALVES);
    x = _mm256_xor_si256(x, _mm256_mul_epu32(x, each(FY_HASH_SECOND)));
    x = _mm256_shuffle_epi32(x, SWAP_HALVES);
    return _mm256_add_epi64(x, _mm256_mul_epu32(x, each(FY_HASH_THIRD)));
}

typedef struct running {
    __m256i total, totals;
} running;

FY_VECTOR static inline void add(running *sums, __m256i terms)
{
    sums->total = _mm256_add_epi64(sums->total, terms);
    sums->totals = _mm256_add_epi64(sums->totals, sums->total);
}

FY_VECTOR static inline void add_up(fy_sum lanes[WIDTH], running sums, size_t end, size_t stride)
{
    for (size_t lane = 0; lane < WIDTH; lane++)
        lanes[lane] = fy_sum_of_running((uint64_t)sums.total[lane], (uint64_t)sums.totals[lane],
                                        end + lane, stride);
}

/* If there is a `copy`. */
FY_VECTOR static inline void stream(uintptr_t *copy, const void *words, size_t first, size_t count)
{
    for (size_t i = first; copy && i < first + count; i += WIDTH)
        _mm256_stream_si256((void *)(copy + i), load(words, i));
}

FY_VECTOR static inline __m256i keys_from(size_t index)
{
    const uint64_t keys[] = {index * FY_GOLDEN, (index + 1) * FY_GOLDEN, (index + 2) * FY_GOLDEN,
                             (index + 3) * FY_GOLDEN};
    return _mm256_setr_epi64x((long long)keys[0], (long long)keys[1], (long long)keys[2],
                              (long long)keys[3]);
}

FY_VECTOR static void sum(fy_sum lanes[FY_LANES], const uintptr_t *words, size_t count,
                          uintptr_t *copy, fy_fetches fetches)
{
    enum { STRIDE = FY_CELL_WORDS / 2 };
    running low = {0};
    running high = {0};
    __m256i keys = keys_from(0);
    for (size_t first = 0, owed = 0; first < count; first += STRIDE) {
        fy_fetch_in_turn(&fetches, &owed, count / STRIDE);
        stream(copy, words, first, STRIDE);
#pragma GCC unroll 4
        for (size_t i = 0; i < STRIDE; i += FY_LANES) {
            add(&low, hash(load(words + first, i), keys));
            keys = _mm256_add_epi64(keys, each(WIDTH * FY_GOLDEN));
            add(&high, hash(load(words + first, i + WIDTH), keys));
            keys = _mm256_add_epi64(keys, each(WIDTH * FY_GOLDEN));
        }
    }
    add_up(lanes, low, count, FY_LANES);
    add_up(lanes + WIDTH, high, count + WIDTH, FY_LANES);
}

FY_VECTOR static fy_sum sum_links(const void *words, const uint64_t *links, size_t count,
                                  uintptr_t *copy, fy_fetches fetches)
{
    running sums = {0};
    __m256i keys = keys_from(1);
    for (size_t first = 0, owed = 0; first < count; first += FY_CELL_WORDS) {
        fy_fetch_in_turn(&fetches, &owed, count / FY_CELL_WORDS);
        const __m256i bits =
            _mm256_srlv_epi64(each(links[first / FY_CELL_WORDS]), _mm256_setr_epi64x(0, 1, 2, 3));
        stream(copy, words, first, FY_CELL_WORDS);
        const long long *own = (const long long *)words + first;
#pragma GCC unroll 16
        for (int i = 0; i < FY_CELL_WORDS; i += WIDTH) {
            const __m256i link = _mm256_maskload_epi64(own + i, _mm256_slli_epi64(bits, 63 - i));
            const __m256i factor = _mm256_srli_epi64(
                _mm256_mul_epu32(keys, _mm256_shuffle_epi32(keys, SWAP_HALVES)), 16);
            add(&sums, _mm256_add_epi64(_mm256_shuffle_epi32(link, SWAP_HALVES),
                                        _mm256_mul_epu32(link, factor)));
            keys = _mm256_add_epi64(keys, each(WIDTH * FY_GOLDEN));
        }
    }
    fy_sum lanes[WIDTH];
    add_up(lanes, sums, count, WIDTH);
    return fy_sum_of_lanes(lanes, WIDTH);
}

FY_VECTOR static void compare(uint64_t *differs, const uintptr_t *words, const void *others,
                              size_t count)
{
    static const uintptr_t zeros[FY_CELL_WORDS];
    for (size_t first = 0; first < count; first += FY_CELL_WORDS) {
        const void *against = others ? (const char *)others + first * FY_WORD : (const void *)zeros;
        uint64_t same = 0;
#pragma GCC unroll 16
        for (size_t i = 0; i < FY_CELL_WORDS; i += WIDTH)
            same |= top_bits(_mm256_cmpeq_epi64(load(words, first + i), load(against, i))) << i;
        differs[first / FY_CELL_WORDS] = ~same;
    }
}

/* The comparison is signed, so both sides are moved down by 2^63. */
FY_VECTOR static bool any_within(const void *words, size_t count, uintptr_t first, size_t size)
{
    const uint64_t sign = UINT64_C(1) << 63;
    __m256i any = _mm256_setzero_si256();
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i += WIDTH)
        any = _mm256_or_si256(
            any, _mm256_cmpgt_epi64(each(size ^ sign),
                                    _mm256_sub_epi64(load(words, i), each(first ^ sign))));
    return top_bits(any) != 0;
}

const fy_loops *fy_avx2_loops(void)
{
    static const fy_loops loops = {true, pack_mask, finish_paint, match_bytes, gather,
                                   keep, sum,       sum_links,    compare,     any_within};
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") ? &loops : NULL;
}
#else
const fy_loops *fy_avx2_loops(void)
{
    return NULL;
}
#endif
