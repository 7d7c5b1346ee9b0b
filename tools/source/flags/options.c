#include "source/flags/options.h"

#include <fnmatch.h>
#include <string.h>

/* nvcc's options that take a value, each by its long name and its short one. */
#define IDLE_WITH_VALUE                                                                           \
    "?(-)-@(output-file|o|output-directory|odir|dependency-output|MF|dependency-target-name|MT|"  \
    "MQ|library|l|library-path|L|compiler-bindir|ccbin|archiver-binary|arbin|cudart|cudadevrt|"   \
    "libdevice-directory|ldir|target-dir?(ectory)|optimization-info|opt-info|Ofast-compile|Ofc|"  \
    "dopt|optimize|ftemplate-backtrace-limit|machine|@(linker|archive|ptxas|nvlink)-options|"     \
    "X@(linker|archive|ptxas|nvlink|cudafe|fatbin|cicc|assembler)|static-global-template-stub|"   \
    "device-entity-has-hidden-visibility|threads|t|split-compile?(-extended)|fdevice-time-trace|" \
    "keep-dir|time|run-args|?(input-|dependency-)drive-prefix|?(i|d)dp|gpu-code|code|entries|e|"  \
    "maxrregcount|ftz|prec-@(div|sqrt)|fmad|diag-@(error|suppress|warn)|host-linker-script|hls|"  \
    "brief-diag?(nostics)|jump-table-density|jtd|device-stack-protector|compress-mode|"           \
    "frandom-seed|sanitize|default-stream|relocatable-device-code|rdc)"

#define IDLE                                                                                      \
    "?(-)-@(c|compile|cuda|cubin|fatbin|ptx|optix-ir|ltoir|M?(M)?(D|P)|generate-*|device-w|dw|"   \
    "device-link|dlink|no-device-link|nodlink|link|lib|run|objdir-as-tempdir|objtemp|profile|pg|" \
    "allow-unsupported-compiler|use-local-env|force-cl-env-setup|debug|lineinfo|dlink-time-opt|"  \
    "?(d|gen-opt-)lto|shared|no-host-device-*|nohd*|m64|forward-unknown-*|dont-use-profile|"      \
    "noprof|dryrun|verbose|v|fdevice-syntax-only|keep|save-temps|clean?(-targets)|use_fast_math|" \
    "extra-device-vectorization|disable-warnings|keep-device-functions|s?(ou)rc?(e)-in-ptx|"      \
    "restrict|W*|res?(ource)-usage|no-compress|compile-as-tools-patch|astoolspatch|jobserver|"    \
    "?(no-)display-error-number|?(no-)err-no|aug?(ment)-h*|reloc?(atable)-@(link|ptx)|r|"         \
    "pedantic-errors)"

/* To nvcc, -Werror takes one of these as the next word. */
#define WARNING_KINDS                                                          \
    "@(all-warnings|cross-execution-space-call|reorder|default-stream-launch|" \
    "missing-launch-bounds|ext-lambda-captures-this|deprecated-declarations)?(,*)"

static const valued_option valued_options[] = {
    {"-I", "--include-path", "-I", MEANS_PATH, true},
    {"-isystem", "--system-include", "-isystem", MEANS_PATH, true},
    {"-iquote", NULL, "-iquote", MEANS_PATH, true},
    {"-idirafter", NULL, "-idirafter", MEANS_PATH, true},
    {"-imacros", NULL, "-imacros", MEANS_PATH, false},
    {"--sysroot", "-isysroot", "--sysroot=", MEANS_PATH, false},
    {"-include", "--pre-include", NULL, MEANS_HEADER, false},
    {"-include-pch", NULL, NULL, MEANS_PRECOMPILED_HEADER, false},
    {"-D", "--define-macro", "-D", MEANS_TEXT, true},
    {"-U", "--undefine-macro", "-U", MEANS_TEXT, true},
    {"-x", "--x", "-x", MEANS_TEXT, true},
    {"-std", "--std", "-std=", MEANS_TEXT, false},
    {"-target", "--target", "--target=", MEANS_TEXT, false},
    {"-ftemplate-depth", "--ftemplate-depth", "-ftemplate-depth=", MEANS_TEXT, false},
    {"-gencode", "--generate-code", NULL, MEANS_GPU, false},
    {"-arch", "--gpu-architecture", NULL, MEANS_GPU, false},
    {"--cuda-gpu-arch", "--offload-arch", NULL, MEANS_GPU_OF_CLANG, false},
    {"--cuda-path", NULL, NULL, MEANS_TOOLKIT, false},
    {"-Xcompiler", "--compiler-options", NULL, MEANS_LIST_OF_FLAGS, false},
    {"-Wp,", NULL, NULL, MEANS_LIST_OF_FLAGS, true},
    {"-optf", "--options-file", NULL, MEANS_FILE_OF_FLAGS, false},
};

static const struct {
    const char *pattern, *flags;
} replacements[] = {
    {"?(-)-@(@(rdc|relocatable-device-code)=true|dc|device-c|fgpu-rdc)",
     "-fgpu-rdc -D__CUDACC_RDC__"},
    {"?(-)-default-stream=per-thread", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1"},
    {"?(-)-?(expt-)extended-lambda", "-D__CUDACC_EXTENDED_LAMBDA__"},
    {"?(-)-expt-relaxed-constexpr", "-D__CUDACC_RELAXED_CONSTEXPR__"},
    {"@(-G|--device-debug)", "-D__CUDACC_DEBUG__"},
    {"@(-ewp|--extensible-whole-program)", "-fgpu-rdc -D__CUDACC_EWP__"},
    {"@(-noeh|--no-exceptions)", "-fno-exceptions"},
    /* The directives stay unread, since libclang does not show the code under them. The numbers
     * are gcc's. */
    {"-@(f|q)openmp?(=*)", "-D_OPENMP=201511"},
    {"-fopenacc", "-D_OPENACC=201711"},
};

static bool fits(const char *pattern, const char *flag)
{
    return fnmatch(pattern, flag, FNM_EXTMATCH) == 0;
}

static const char *after_name(const char *flag, const char *name, bool joins)
{
    if (!name || strncmp(flag, name, strlen(name)) != 0)
        return NULL;
    const char *rest = flag + strlen(name);
    return joins || !*rest || *rest == '=' ? rest : NULL;
}

const valued_option *valued_option_of(const char *flag, const char **rest)
{
    for (size_t i = 0; i < sizeof valued_options / sizeof *valued_options; i++) {
        const valued_option *option = &valued_options[i];
        if ((*rest = after_name(flag, option->name, option->joins)) ||
            (*rest = after_name(flag, option->other_name, false)))
            return option;
    }
    return NULL;
}

const char *flags_in_place_of(const char *flag)
{
    for (size_t i = 0; i < sizeof replacements / sizeof *replacements; i++)
        if (fits(replacements[i].pattern, flag))
            return replacements[i].flags;
    return NULL;
}

/* Those for optimisation and instruction sets define macros. */
bool changes_meaning(const char *flag)
{
    return fits("@(-O?([0-3sgz])|-m@(32|64|arch=*|avx*|sse*|ssse3|fma|f16c|bmi?(2)|aes|popcnt|"
                "ms-bitfields)|-f?(no-)@(pack-struct*|short-enums|short-wchar|?(un)signed-char|"
                "ms-extensions|exceptions|rtti|char8_t|fast-math|constexpr-depth=*)|"
                "-pthread|-ansi|-stdlib=*|-cl-*)",
                flag);
}

bool changes_nothing(const char *flag)
{
    return fits(IDLE, flag) || fits(IDLE_WITH_VALUE "=*", flag) || fits(WARNING_KINDS, flag);
}

bool changes_nothing_with_next(const char *flag)
{
    return fits(IDLE_WITH_VALUE, flag);
}
