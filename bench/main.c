/* Times ferry beside what a program would do without it. */
#include "bench.h"
#include "children.h"
#include "kernel.h"
#include "raw.h"
#include "report.h"

#include <getopt.h>
#include <sched.h>

extern const command shapes_command, first_command, cliffs_command, steps_command, cpp_command,
    trip_command, calls_command, memory_command, opencl_command, mpi_command, demo_command;

/* clang-format off */
static const command *const commands[] = {
    &shapes_command,
    &first_command,
    &cliffs_command,
#ifdef HAVE_STEPS
    &steps_command,
    &cpp_command,
#endif
    &trip_command,
    &calls_command,
    &memory_command,
    &opencl_command,
#ifdef HAVE_MPI
    &mpi_command,
#endif
    &demo_command,
    NULL,
};
/* clang-format on */

enum { EXIT_USAGE = 2, MOST_CASES = 64, MOST_THREADS = 4096, FEWEST_OBJECTS = 32 };
enum { QUICK_SHRINK = 500 };

settings options;
static const command *chosen_command;
static const bench_case *chosen_cases[MOST_CASES];

/* ---- For the cases --------------------------------------------------------------------------- */

ferry_device *take_turn(void)
{
    ferry_device *device = raw_open(options.device);
    report_device(device);
    await_turn();
    return device;
}

size_t unless_quick(size_t usual)
{
    return options.quick ? FEWEST_OBJECTS + usual / QUICK_SHRINK : usual;
}

size_t chosen_size(size_t index, size_t usual)
{
    const double unit = options.sizes[index].times_usual ? (double)usual : 1;
    const size_t size = unless_quick((size_t)(options.sizes[index].number * unit));
    return size < FEWEST_OBJECTS ? FEWEST_OBJECTS : size;
}

double median(trial *run, void *context)
{
    return median_seconds(run, context, options.quick ? 0 : 0.06);
}

/* ---- The command line ------------------------------------------------------------------------ */

static void usage(FILE *to)
{
    fputs("usage: ferry_bench COMMAND [OPTION]... [CASE]...\n"
          "  --device NAME   cpu, cuda or opencl; by default EXAMPLE_DEVICE, or else the best\n"
          "  --csv FILE      write the rows there too, for scripts/chart.py\n"
          "  --threads LIST  for shapes and cliffs; by default 1,2,all\n"
          "  --sizes LIST    for shapes: objects, or times the usual size; by default 1000,1x\n"
          "  --json FILE     the document for the cases named json\n"
          "  --targets       show the project's own targets\n"
          "  --quick         tiny sizes: checks the results, and the times mean nothing\n",
          to);
    if (chosen_command) {
        fprintf(to, "cases of %s, which all run if none is named:\n", chosen_command->name);
        for (const bench_case *each = chosen_command->cases; each->name; each++)
            fprintf(to, "  %-15s %s\n", each->name, each->about);
        return;
    }
    fputs("commands, whose cases COMMAND --help lists:\n", to);
    for (const command *const *each = commands; *each; each++)
        fprintf(to, "  %-15s %s\n", (*each)->name, (*each)->about);
}

static _Noreturn void refuse(const char *problem, const char *argument)
{
    fprintf(stderr, "error: %s: %s\n", problem, argument);
    usage(stderr);
    exit(EXIT_USAGE);
}

static void add_threads(const char *text)
{
    char *end = NULL;
    const long threads = strcmp(text, "all") == 0 ? options.cores : strtol(text, &end, 10);
    if ((end && *end) || threads < 1 || threads > MOST_THREADS)
        refuse("not a number of threads", text);
    for (size_t i = 0; i < options.thread_count; i++)
        if (options.threads[i] == threads)
            return;
    options.threads[options.thread_count++] = (int)threads;
}

static void add_size(const char *text)
{
    char *end;
    const double number = strtod(text, &end);
    const bool times_usual = strcmp(end, "x") == 0;
    if ((*end && !times_usual) || !(number > 0 && number <= (times_usual ? 100 : 4e8)))
        refuse("not a size up to 400000000 or 100x", text);
    options.sizes[options.size_count].number = number;
    options.sizes[options.size_count++].times_usual = times_usual;
}

static void parse_list(const char *list, void (*add)(const char *item))
{
    char *copy = require_memory(strdup(list)), *rest = copy;
    for (size_t items = 0; rest; items++) {
        if (items == LONGEST_LIST)
            refuse("a list has at most 8 items", list);
        add(strsep(&rest, ","));
    }
    free(copy);
}

static int core_count(void)
{
    cpu_set_t cores[8];
    require(sched_getaffinity(0, sizeof cores, cores) == 0, "the cores cannot be counted");
    return CPU_COUNT_S(sizeof cores, cores);
}

/* Returns whether help was asked for. */
static bool parse_options(int argc, char **argv)
{
    static const struct option known[] = {{"device", required_argument, NULL, 'd'},
                                          {"csv", required_argument, NULL, 'c'},
                                          {"threads", required_argument, NULL, 't'},
                                          {"sizes", required_argument, NULL, 's'},
                                          {"json", required_argument, NULL, 'j'},
                                          {"targets", no_argument, NULL, 'g'},
                                          {"quick", no_argument, NULL, 'q'},
                                          {"help", no_argument, NULL, 'h'},
                                          {NULL, 0, NULL, 0}};
    options = (settings){.device = getenv("EXAMPLE_DEVICE"), .cores = core_count()};
    const char *threads = options.cores > 1 ? "1,2,all" : "1", *sizes = "1000,1x";
    bool help = false;
    for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (option == '?') {
            usage(stderr);
            exit(EXIT_USAGE);
        }
        options.device = option == 'd' ? optarg : options.device;
        options.csv_path = option == 'c' ? optarg : options.csv_path;
        options.json_path = option == 'j' ? optarg : options.json_path;
        threads = option == 't' ? optarg : threads;
        sizes = option == 's' ? optarg : sizes;
        options.targets |= option == 'g';
        options.quick |= option == 'q';
        help |= option == 'h';
    }
    parse_list(threads, add_threads);
    parse_list(sizes, add_size);
    return help;
}

static const command *find_command(const char *name)
{
    for (const command *const *each = commands; *each; each++)
        if (strcmp((*each)->name, name) == 0)
            return *each;
    refuse("no such command", name);
}

static const bench_case *find_case(const char *name)
{
    for (const bench_case *each = chosen_command->cases; each->name; each++)
        if (strcmp(each->name, name) == 0)
            return each;
    refuse("no such case", name);
}

static size_t choose_cases(char **names)
{
    size_t count = 0;
    for (; *names ? names[count] : chosen_command->cases[count].name; count++) {
        require(count < MOST_CASES, "too many cases");
        chosen_cases[count] = *names ? find_case(names[count]) : &chosen_command->cases[count];
    }
    return count;
}

static void run_case(size_t index)
{
    options.running_case = chosen_cases[index]->name;
    chosen_cases[index]->run(chosen_cases[index]->data);
}

int main(int argc, char **argv)
{
    const bool help = parse_options(argc, argv);
    if (optind < argc)
        chosen_command = find_command(argv[optind]);
    if (help || !chosen_command) {
        usage(help ? stdout : stderr);
        return help ? EXIT_SUCCESS : EXIT_USAGE;
    }
    options.command = chosen_command->name;
    report_prepare();
    return run_in_children(choose_cases(argv + optind + 1), run_case);
}
