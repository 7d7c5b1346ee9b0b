#include "suspects.h"

#include "outside.h"

#include <string.h>

enum { WORD = sizeof(uintptr_t), LEAST_HANDLE = 1 << 16 };

/* 0 outside the bytes. */
static uintptr_t word_at(const char *bytes, size_t size, size_t at)
{
    uintptr_t word = 0;
    if (at < size && size - at >= WORD)
        memcpy(&word, bytes + at, WORD);
    return word;
}

/* A vector is (begin, end, end of its block). libstdc++'s string is (text, length, capacity), with
 * short text in the capacity's place, and libc++'s long one is (block size + 1, length, text). */
static bool is_container(const char *bytes, size_t size, size_t at, host_block target)
{
    const uintptr_t word = word_at(bytes, size, at), next = word_at(bytes, size, at + WORD);
    const size_t two_words = (size_t)2 * WORD;
    if (word == (uintptr_t)bytes + at + two_words)
        return next < two_words;
    if (target.kind != HOST_HEAP || word != target.start)
        return false;
    const uintptr_t third = word_at(bytes, size, at + two_words);
    if (third == word + target.size)
        return next - word <= target.size;
    if (third && third == target.size - 1)
        return next <= third;
    return word_at(bytes, size, at - two_words) == target.size + 1;
}

static fy_suspect weigh_host_pointer(const char *bytes, size_t size, size_t at, fy_suspect suspect)
{
    if (is_container(bytes, size, at, suspect.target)) {
        suspect.sort = SORT_CONTAINER;
        suspect.odds = ODDS_SURE;
    } else {
        /* malloc leaves pointers to free memory in what it gives out. A program that is not
         * position-independent has its heap where counts and sizes lie too. */
        const bool is_likely = fy_is_live_host(suspect.target) && suspect.value > UINT32_MAX;
        suspect.odds = is_likely ? ODDS_LIKELY : ODDS_FAINT;
    }
    return suspect;
}

static bool ends_another_word(const char *bytes, size_t size, uintptr_t word)
{
    for (size_t at = 0; at < size; at += WORD)
        if (fy_is_end_pointer(word, word_at(bytes, size, at)))
            return true;
    return false;
}

fy_suspect fy_suspect_in(const void *bytes, size_t size, size_t at)
{
    fy_suspect suspect = {.value = word_at(bytes, size, at), .offset = at};
    if (suspect.value < LEAST_HANDLE)
        return suspect;
    const fy_block *object = fy_block_live((place){suspect.value, 0});
    if (object && object->made.size) {
        suspect.sort = SORT_HANDLE;
        suspect.odds = ODDS_LIKELY;
        return suspect;
    }
    suspect.target = host_block_at(suspect.value);
    if (suspect.target.kind != HOST_UNKNOWN)
        return weigh_host_pointer(bytes, size, at, suspect);

    const fy_block *freed = fy_block_recorded(fy_address(suspect.value));
    if (freed) {
        const bool is_likely = size <= SMALL_STRUCT && freed->made.start.at == suspect.value &&
                               !ends_another_word(bytes, size, suspect.value);
        suspect.sort = SORT_FREED;
        suspect.odds = is_likely ? ODDS_LIKELY : ODDS_FAINT;
    }
    return suspect;
}
