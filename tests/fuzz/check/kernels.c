/* The text of a checked program's OpenCL kernels. An input is a kernel's name, and then the text.
 */
#include "check/opencl/source.h"
#include "fuzz/fuzz.h"

#define COMMENT "/* k(global int **p) { */\n// #include\n"

enum { PARAMETERS = 4 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *input = fuzz_text(data, size), *rest = input, *commented = NULL;
    const char *kernel = fuzz_line(&rest);
    char *text = strdup(rest); /* so that ASan sees a read before its start */
    FUZZ_REQUIRE(text && asprintf(&commented, COMMENT "%s", text) > 0);
    const bool has_star = strchr(text, '*');

    const bool follows = source_may_follow_pointers(text);
    FUZZ_REQUIRE(!follows || has_star || strstr(text, "include"));
    FUZZ_REQUIRE(follows == source_may_follow_pointers(commented));
    for (unsigned i = 0; i < PARAMETERS; i++) {
        const bool shows = source_shows_pointer(text, kernel, i);
        FUZZ_REQUIRE(!shows || has_star);
        FUZZ_REQUIRE(shows == source_shows_pointer(commented, kernel, i));
    }
    free(commented);
    free(text);
    free(input);
    return 0;
}
