/* The loops for x86-64 processors with AVX2 and BMI2, which is nearly all since 2015. */
#include "mirror/loops/hash.h"
#include "mirror/loops/loops.h"
#include "os/checkers.h"

#ifdef __x86_64__
#include <immintrin.h>

#define VECTOR __attribute__((target("avx2,bmi,bmi2")))

enum { WIDTH = 4 }; /* words in a vector */

VECTOR static inline __m256i load(const void *words, size_t index)
{
    return _mm256_loadu_si256((const void *)((const char *)words + index * FY_WORD));
}

VECTOR static inline __m256i each(uint64_t value)
{
    return _mm256_set1_epi64x((long long)value);
}

VECTOR static inline uint64_t top_bits(__m256i words)
{
    return (uint64_t)_mm256_movemask_pd(_mm256_castsi256_pd(words));
}

VECTOR static uint64_t pack_bits(uint64_t bits, uint64_t where)
{
    return _pext_u64(bits, where);
}

VECTOR static uint64_t unpack_bits(uint64_t bits, uint64_t where)
{
    return _pdep_u64(bits, where);
}

VECTOR static void pack_bytes(uint8_t *to, const uint8_t *from, uint64_t where)
{
    for (size_t at = 0; at < FY_CELL_WORDS; at += 8, where >>= 8) {
        const uint64_t wanted = _pdep_u64(where, UINT64_C(0x0101010101010101)) * 0xff;
        fy_store(to, _pext_u64(fy_load(from + at), wanted));
        to += fy_ones(where & 0xff);
    }
}

VECTOR static inline uint64_t top_bits_of_bytes(__m256i low, __m256i high)
{
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
}

VECTOR static void scan_bytes(fy_byte_bits *to, const uint8_t *from, size_t cells)
{
    const __m256i zero = _mm256_setzero_si256();
    for (size_t cell = 0; cell < cells; cell++, from += FY_CELL_WORDS) {
        const __m256i low = load(from, 0);
        const __m256i high = load(from, WIDTH);
        to[cell] = (fy_byte_bits){
            .any = ~top_bits_of_bytes(_mm256_cmpeq_epi8(low, zero), _mm256_cmpeq_epi8(high, zero)),
            .first = top_bits_of_bytes(_mm256_slli_epi64(low, 7), _mm256_slli_epi64(high, 7)),
            .last = top_bits_of_bytes(low, high)};
    }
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

static inline bool has_any(const uint8_t *mask, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (mask[i])
            return true;
    return false;
}

enum { CELLS_AHEAD = 6, LINE_WORDS = 8 };

/* A cell lies in one page, so all of it can be read if any of it is sent. The rest is dropped. */
FY_DOUBTFUL_READS VECTOR static void gather(uintptr_t *to, const uint8_t *mask, size_t origin,
                                            const fy_cell *cells, const uintptr_t *hosts,
                                            size_t count)
{
    for (size_t cell = 0; cell < count; cell++) {
        const ptrdiff_t at = (ptrdiff_t)(cells[cell].offset - origin) / (ptrdiff_t)FY_WORD;
        uint64_t room = cells[cell].room;
        if (mask && !has_any(mask + at, fy_ones(room)))
            continue;
        const __m256i *from = (const __m256i *)hosts[cell];
        uintptr_t *next = to + at;
#pragma GCC unroll 16
        for (size_t i = 0; i < FY_CELL_WORDS / WIDTH; i++, room >>= WIDTH) {
            const __m256i order = *(const __m256i *)(const void *)to_front[room % 16];
            _mm256_storeu_si256((void *)next, _mm256_permutevar8x32_epi32(from[i], order));
            next += fy_ones(room % 16);
        }
    }
}

VECTOR static void keep(uintptr_t *words, const uint8_t *mask, size_t count)
{
    const int64_t ones = 0x0101010101010101;
    const __m256i byte_of_word = _mm256_setr_epi64x(0, ones, 2 * ones, 3 * ones);
    const __m256i bit_of_byte = each(UINT64_C(0x8040201008040201));
    for (size_t i = 0; i < count; i += WIDTH) {
        int32_t four = 0;
        memcpy(&four, mask + i, sizeof four);
        const __m256i bits = _mm256_shuffle_epi8(_mm256_set1_epi32(four), byte_of_word);
        const __m256i kept = _mm256_cmpeq_epi8(_mm256_and_si256(bits, bit_of_byte), bit_of_byte);
        _mm256_storeu_si256((void *)(words + i), _mm256_and_si256(load(words, i), kept));
    }
}

VECTOR static inline __m256i hash(__m256i words, __m256i keys)
{
    enum { SWAP_HALVES = 0xb1 };
    __m256i x = _mm256_xor_si256(words, keys);
    x = _mm256_add_epi64(x, _mm256_mul_epu32(x, each(FY_HASH_FIRST)));
    x = _mm256_shuffle_epi32(x, SWAP_HALVES);
    x = _mm256_xor_si256(x, _mm256_mul_epu32(x, each(FY_HASH_SECOND)));
    x = _mm256_shuffle_epi32(x, SWAP_HALVES);
    return _mm256_add_epi64(x, _mm256_mul_epu32(x, each(FY_HASH_THIRD)));
}

/* As in Fletcher's checksum, the sum of the running totals weighs each term with no product. */
typedef struct running {
    __m256i total, totals;
} running;

VECTOR static inline void add(running *sums, __m256i terms)
{
    sums->total = _mm256_add_epi64(sums->total, terms);
    sums->totals = _mm256_add_epi64(sums->totals, sums->total);
}

/* Each term was counted (end - index) / stride times, where `end` is the lane's next index. */
VECTOR static inline void add_up(fy_sum lanes[WIDTH], running sums, size_t end, size_t stride)
{
    for (size_t lane = 0; lane < WIDTH; lane++) {
        const uint64_t total = (uint64_t)sums.total[lane];
        lanes[lane].total += total;
        lanes[lane].moment += (end + lane) * total - stride * (uint64_t)sums.totals[lane];
    }
}

VECTOR static inline __m256i keys_from(size_t index)
{
    return _mm256_setr_epi64x((long long)(index * FY_GOLDEN), (long long)((index + 1) * FY_GOLDEN),
                              (long long)((index + 2) * FY_GOLDEN),
                              (long long)((index + 3) * FY_GOLDEN));
}

VECTOR static void sum(fy_sum lanes[FY_LANES], const uintptr_t *words, size_t count)
{
    running low = {0};
    running high = {0};
    __m256i keys = keys_from(0);
    for (size_t i = 0; i < count; i += FY_LANES) {
        add(&low, hash(load(words, i), keys));
        keys = _mm256_add_epi64(keys, each(WIDTH * FY_GOLDEN));
        add(&high, hash(load(words, i + WIDTH), keys));
        keys = _mm256_add_epi64(keys, each(WIDTH * FY_GOLDEN));
    }
    memset(lanes, 0, FY_LANES * sizeof *lanes);
    add_up(lanes, low, count, FY_LANES);
    add_up(lanes + WIDTH, high, count + WIDTH, FY_LANES);
}

VECTOR static fy_sum sum_links(const void *words, const uint64_t *links, size_t count)
{
    const __m256i zero = _mm256_setzero_si256();
    running sums = {0};
    __m256i keys = keys_from(0);
    for (size_t first = 0; first < count; first += FY_CELL_WORDS) {
        /* Each word's bit is its sign. */
        __m256i bits =
            _mm256_srlv_epi64(each(links[first / FY_CELL_WORDS]), _mm256_setr_epi64x(0, 1, 2, 3));
        for (size_t i = first; i < first + FY_CELL_WORDS; i += WIDTH) {
            const __m256i chosen = _mm256_maskload_epi64(
                (const void *)((const char *)words + i * FY_WORD), _mm256_slli_epi64(bits, 63));
            add(&sums, _mm256_andnot_si256(_mm256_cmpeq_epi64(chosen, zero), hash(chosen, keys)));
            keys = _mm256_add_epi64(keys, each(WIDTH * FY_GOLDEN));
            bits = _mm256_srli_epi64(bits, WIDTH);
        }
    }
    fy_sum lanes[WIDTH] = {0};
    add_up(lanes, sums, count, WIDTH);
    return (fy_sum){lanes[0].total + lanes[1].total + lanes[2].total + lanes[3].total,
                    lanes[0].moment + lanes[1].moment + lanes[2].moment + lanes[3].moment};
}

VECTOR static void compare(uint64_t *differs, const uintptr_t *words, const void *others,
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
VECTOR static bool any_within(const void *words, size_t count, uintptr_t first, size_t size)
{
    const uint64_t sign = UINT64_C(1) << 63;
    __m256i any = _mm256_setzero_si256();
    for (size_t i = 0; i < count; i += WIDTH)
        any = _mm256_or_si256(
            any, _mm256_cmpgt_epi64(each(size ^ sign),
                                    _mm256_sub_epi64(load(words, i), each(first ^ sign))));
    return top_bits(any) != 0;
}

const fy_loops *fy_vector_loops(void)
{
    static const fy_loops loops = {pack_bits, unpack_bits, pack_bytes, scan_bytes, gather,
                                   keep,      sum,         sum_links,  compare,    any_within};
    /* valgrind would report the reads beside each object. */
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && !fy_under_valgrind()
               ? &loops
               : NULL;
}
#else
const fy_loops *fy_vector_loops(void)
{
    return NULL;
}
#endif
