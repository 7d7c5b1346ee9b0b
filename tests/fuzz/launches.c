/* CUDA source whose launches may be written `<< <grid, block >> >`. An input is the text. */
#include "fuzz/fuzz.h"
#include "source/spaced_launches.h"

#define BLANKS " \t\r\n"

static void leave_out(char *text, const char *unwanted)
{
    char *kept = text;
    for (; *text; text++)
        if (!strchr(unwanted, *text))
            *kept++ = *text;
    *kept = '\0';
}

static bool are_equal_without(const char *a, const char *b, const char *unwanted)
{
    char *left = strdup(a), *right = strdup(b);
    FUZZ_REQUIRE(left && right);
    leave_out(left, unwanted);
    leave_out(right, unwanted);
    const bool equal = strcmp(left, right) == 0;
    free(left);
    free(right);
    return equal;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *before = fuzz_text(data, size), *after = fuzz_text(data, size);
    const bool changed = join_spaced_launches(after);
    FUZZ_REQUIRE(changed == (strcmp(before, after) != 0));

    /* Signs trade places with blanks, and all else stays on its line and at its offset. */
    FUZZ_REQUIRE(are_equal_without(before, after, BLANKS));
    FUZZ_REQUIRE(are_equal_without(before, after, "<>"));
    for (size_t i = 0; i < size; i++)
        FUZZ_REQUIRE(after[i] == before[i] || (before[i] && strchr(BLANKS "<>", before[i])));
    free(before);
    free(after);
    return 0;
}
