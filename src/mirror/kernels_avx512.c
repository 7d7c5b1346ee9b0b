/* A cell is two vectors of eight granules, and its planes are their masks. A masked load or store
 * does not touch the lanes that it leaves out, even across the edge of a page. */
#include "mirror/kernels.h"

#ifdef __x86_64__
#include "os/checkers.h"

#include <immintrin.h>

#define AVX512 __attribute__((target("avx512f,avx512bw,avx512vl,bmi,bmi2,popcnt")))

enum { VECTOR = 64 };

static __mmask8 half_plane(fy_cell cell, unsigned plane, unsigned half)
{
    return (__mmask8)(fy_plane(cell, plane) >> 8 * half);
}

AVX512 static __m256i link_places(const fy_part *part, fy_cell cell)
{
    const unsigned rank = fy_plane(cell, FY_RANK);
    unsigned slots = fy_plane(cell, FY_SLOT);
    __m512i places;
    if (rank & FY_ODD_CELL) {
        places = _mm512_cvtepu16_epi32(
            _mm256_loadu_si256((const void *)part->odd_cells[rank - FY_ODD_CELL]));
    } else {
        const __m512i steps =
            _mm512_setr_epi32(0, 8, 16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112, 120);
        places = _mm512_add_epi32(steps, _mm512_set1_epi32((int)rank));
        slots = _pext_u32(slots, fy_plane(cell, FY_SPACE));
    }
    return _mm512_cvtepi32_epi16(_mm512_mask_compress_epi32(places, (__mmask16)slots, places));
}

/* The compressions merge into their input: the zeroing form waits for the old value of its
 * destination on some processors. */
FY_DOUBTFUL_READS AVX512 static void list_links(const fy_part *part, fy_links *links)
{
    const fy_cell *cells = part->cells;
    const char *host = (const char *)part->host;
    size_t count = 0;
    for (size_t index = 0; index < FY_LEAF_CELLS; index++, host += FY_CELL_SPAN) {
        const fy_cell cell = cells[index];
        if (fy_plane(cell, FY_SLOT) == 0)
            continue;
        _mm256_storeu_si256((void *)&links->places[count], link_places(part, cell));
        for (unsigned half = 0; half < 2; half++) {
            const __mmask8 slots = half_plane(cell, FY_SLOT, half);
            const __m512i words = _mm512_maskz_loadu_epi64(slots, host + half * VECTOR);
            _mm512_storeu_si512(&links->host[count],
                                _mm512_mask_compress_epi64(words, slots, words));
            count += fy_count_ones(slots);
        }
    }
    links->count = count;
}

AVX512 static __m512i load_sent(const char *host, __mmask8 live, const uint64_t *ragged,
                                size_t word)
{
    const __m512i words = _mm512_maskz_loadu_epi64(live, host);
    return ragged ? _mm512_mask_loadu_epi8(words, ragged[word], host) : words;
}

AVX512 static void compress(const fy_part *part, char *image)
{
    const fy_cell *cells = part->cells;
    const uint64_t *ragged = part->ragged;
    const char *host = (const char *)part->host;
    for (size_t index = 0; index < FY_LEAF_CELLS; index++, host += FY_CELL_SPAN) {
        const fy_cell cell = cells[index];
        if (fy_plane(cell, FY_SPACE) == 0)
            continue;
        if (fy_plane(cell, FY_RANK) & FY_ODD_CELL) {
            fy_compress_cell(part, index, image);
            continue;
        }
        char *to = image + fy_plane(cell, FY_RANK);
        for (unsigned half = 0; half < 2; half++) {
            const __mmask8 space = half_plane(cell, FY_SPACE, half);
            const __m512i words = load_sent(host + half * VECTOR, half_plane(cell, FY_LIVE, half),
                                            ragged, 2 * index + half);
            _mm512_storeu_si512(to, _mm512_maskz_compress_epi64(space, words));
            to += FY_GRANULE * fy_count_ones(space);
        }
    }
}

AVX512 static void write_changed_bytes(char *host, __m512i wanted, __mmask64 sent)
{
    const __mmask64 changed =
        _mm512_mask_cmpneq_epi8_mask(sent, _mm512_maskz_loadu_epi8(sent, host), wanted);
    if (changed)
        _mm512_mask_storeu_epi8(host, changed, wanted);
}

AVX512 static void expand(const fy_part *part, const char *image)
{
    const fy_cell *cells = part->cells;
    const uint64_t *ragged = part->ragged;
    char *host = (char *)part->host;
    for (size_t index = 0; index < FY_LEAF_CELLS; index++, host += FY_CELL_SPAN) {
        const fy_cell cell = cells[index];
        if (fy_plane(cell, FY_SPACE) == 0)
            continue;
        if (fy_plane(cell, FY_RANK) & FY_ODD_CELL) {
            fy_expand_cell(part, index, image);
            continue;
        }
        const char *from = image + fy_plane(cell, FY_RANK);
        for (unsigned half = 0; half < 2; half++) {
            const __mmask8 space = half_plane(cell, FY_SPACE, half);
            const __m512i packed = _mm512_loadu_si512(from);
            const uint64_t live =
                _pdep_u64(half_plane(cell, FY_LIVE, half), 0x0101010101010101) * 0xff;
            write_changed_bytes(host + half * VECTOR,
                                _mm512_mask_expand_epi64(packed, space, packed),
                                live | (ragged ? ragged[2 * index + half] : 0));
            from += FY_GRANULE * fy_count_ones(space);
        }
    }
}

AVX512 static void write_changes(char *host, const char *image, size_t size)
{
    const uintptr_t end = (uintptr_t)host + size;
    for (size_t done = 0, length = 0; done < size; done += length) {
        const uintptr_t at = (uintptr_t)host + done;
        length = fy_stretch_end(at, end, VECTOR) - at;
        __builtin_prefetch((const void *)(at + 16 * VECTOR), 1);
        __builtin_prefetch(image + done + 16 * VECTOR);
        const __mmask64 sent = fy_ones(0, length);
        write_changed_bytes(host + done, _mm512_maskz_loadu_epi8(sent, image + done), sent);
    }
}

const fy_kernels *fy_avx512_kernels(void)
{
    static const fy_kernels kernels = {list_links, compress, expand, write_changes};
    const bool supported = __builtin_cpu_supports("avx512bw") &&
                           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("bmi2");
    return supported ? &kernels : NULL;
}
#else
const fy_kernels *fy_avx512_kernels(void)
{
    return NULL;
}
#endif
