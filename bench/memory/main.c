/* Times ferry's memory calls beside CUDA's. */
#include "runtime.h"
#include "sections.h"

#include <getopt.h>

enum { EXIT_USAGE = 2 };

static const struct {
    const char *name, *about;
    void (*measure)(const rig *on);
} sections[] = {
    {"pairs", "allocate and free", measure_pairs},
    {"copies", "pageable memory each way, 64 B to 256 MiB", measure_copies},
    {"relaunch", "a kernel that runs until it clears a flag", measure_relaunch},
    {"lookups", "ferry_where of random interior pointers", measure_lookups},
    {"holding", "memory held under random sizes and lifetimes", measure_holding},
};

enum { SECTIONS = sizeof sections / sizeof *sections };

static _Noreturn void exit_with_usage(int status)
{
    FILE *to = status == EXIT_SUCCESS ? stdout : stderr;
    fputs("usage: ferry_bench_memory [OPTION]... [SECTION]...\n"
          "  --device cpu|cuda  by default EXAMPLE_DEVICE, or the GPU if there is one\n"
          "  --quick            tiny sizes: checks the results, and the times mean nothing\n"
          "sections:\n",
          to);
    for (size_t i = 0; i < SECTIONS; i++)
        fprintf(to, "  %-18s %s\n", sections[i].name, sections[i].about);
    exit(status);
}

static size_t find_section(const char *name)
{
    for (size_t i = 0; i < SECTIONS; i++)
        if (strcmp(sections[i].name, name) == 0)
            return i;
    fprintf(stderr, "error: no such section: %s\n", name);
    exit_with_usage(EXIT_USAGE);
}

/* Each section has fresh devices, so that none inherits another's pools. */
static void run_section(size_t index, const char *device, bool quick, bool first)
{
    rig on = {.opened = raw_open(device), .cpu = raw_open("cpu"), .quick = quick};
    on.attached = is_gpu(on.opened) ? runtime_attach() : on.opened;
    if (first)
        print_heading(&on);
    sections[index].measure(&on);
    if (on.attached != on.opened)
        require_ok(ferry_close(on.attached));
    require_ok(ferry_close(on.opened));
    require_ok(ferry_close(on.cpu));
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"device", required_argument, NULL, 'd'},
                                            {"quick", no_argument, NULL, 'q'},
                                            {"help", no_argument, NULL, 'h'},
                                            {NULL, 0, NULL, 0}};
    const char *device = getenv("EXAMPLE_DEVICE");
    bool quick = false;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'd')
            device = optarg;
        else if (option == 'q')
            quick = true;
        else
            exit_with_usage(option == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
    }
    bool named[SECTIONS] = {false};
    for (int i = optind; i < argc; i++)
        named[find_section(argv[i])] = true;

    bool first = true;
    for (size_t i = 0; i < SECTIONS; i++) {
        if (optind == argc || named[i]) {
            run_section(i, device, quick, first);
            first = false;
        }
    }
    return EXIT_SUCCESS;
}
