/* Times ferry beside hand-written copies. */
#include "kernel.h"
#include "measure.h"

#include <errno.h>
#include <getopt.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MILLION = 1000000, EXIT_USAGE = 2 };

static const bench_case cases[] = {
    {"tree-1k", "scattered tree, 1,000 nodes", &scattered_tree, 1000, 100, .send = {0.5, 1, false}},
    {"tree-100k", "scattered tree, 100,000 nodes", &scattered_tree, 100000, 500,
     .send = {1.5, 3, false}},
    {"tree-4m", "scattered tree, 4M nodes: send, pull and ferry_push_values", &scattered_tree,
     4000000, 2000, .pulls = true, .pushes_values = true, .send = {12, 25, false},
     .pull = {8, 20, false}, .push_values = {40, 80, true}, .cpu_send = {2, 0, false}},
    {"ordered-4m", "tree in address order, 4M nodes", &ordered_tree, 4000000, 2000,
     .send = {4, 10, false}},
    {"graph-4m", "random graph, 4M nodes with two links each", &random_graph, 4000000, 2000,
     .send = {12, 25, false}, .cpu_send = {2, 0, false}},
    {"list-1m", "scattered list, 1M nodes", &scattered_list, MILLION, 2000,
     .send = {0.9, 1.5, false}},
    {"jagged", "256 MiB in jagged rows, each way", &jagged_rows, 256, 1, .pulls = true,
     .send = {60, 90, true}, .pull = {60, 90, true}},
    {"json", "cJSON document, 1M nodes, each way", &json_document, MILLION, 2000, .pulls = true},
    {"hash", "chained hash table, 1M string keys", &chained_hash_table, MILLION, 2000,
     .pulls = false},
    {"scene", "scene graph, 1M nodes of three types", &scene_graph, MILLION, 2000, .pulls = false},
    {"huge", "4.5 GiB in jagged rows, each way (only if named)", &jagged_rows, 4608, 2,
     .pulls = true, .opt_in = true},
};

enum { CASES = sizeof cases / sizeof *cases };

static void usage(FILE *to)
{
    fputs("usage: ferry_bench [OPTION]... [CASE]...\n"
          "  --device cpu|cuda  by default EXAMPLE_DEVICE, or the GPU if there is one\n"
          "  --threads N        the most that ferry may use\n"
          "  --json FILE        the document for the json case\n"
          "  --quick            tiny sizes: checks the copies, and the times mean nothing\n"
          "cases:\n",
          to);
    for (size_t i = 0; i < CASES; i++)
        fprintf(to, "  %-18s %s\n", cases[i].name, cases[i].about);
}

static _Noreturn void refuse(const char *problem, const char *argument)
{
    fprintf(stderr, "error: %s: %s\n", problem, argument);
    usage(stderr);
    exit(EXIT_USAGE);
}

static int parse_threads(const char *text)
{
    char *end;
    const long threads = strtol(text, &end, 10);
    if (*end || threads < 1 || threads > 4096)
        refuse("not a number of threads", text);
    return (int)threads;
}

static settings parse_options(int argc, char **argv)
{
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'}, {"threads", required_argument, NULL, 't'},
        {"json", required_argument, NULL, 'j'},   {"quick", no_argument, NULL, 'q'},
        {"help", no_argument, NULL, 'h'},         {NULL, 0, NULL, 0}};
    settings how = {.device = getenv("EXAMPLE_DEVICE"), .heading = true};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'd':
            how.device = optarg;
            break;
        case 't':
            how.threads = parse_threads(optarg);
            break;
        case 'j':
            json_path = optarg;
            break;
        case 'q':
            how.quick = true;
            break;
        case 'h':
            usage(stdout);
            exit(EXIT_SUCCESS);
        default:
            usage(stderr);
            exit(EXIT_USAGE);
        }
    }
    return how;
}

static size_t find_case(const char *name)
{
    for (size_t i = 0; i < CASES; i++)
        if (strcmp(cases[i].name, name) == 0)
            return i;
    refuse("no such case", name);
}

/* A child for each case gives it a fresh heap and a cold ferry. This process never starts CUDA,
 * which would not survive the fork. Returns an exit status. */
static int run_in_child(const bench_case *which, const settings *how)
{
    const pid_t child = fork();
    require(child >= 0, strerror(errno));
    if (child == 0) {
        measure(which, how);
        _exit(EXIT_SUCCESS); /* the structure goes with the process, and is no leak */
    }
    int status;
    require(waitpid(child, &status, 0) == child, "lost a child process");
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    fprintf(stderr, "error: %s: %s\n", which->name, strsignal(WTERMSIG(status)));
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    settings how = parse_options(argc, argv);
    bool named[CASES] = {false};
    for (int i = optind; i < argc; i++)
        named[find_case(argv[i])] = true;

    int outcome = EXIT_SUCCESS;
    for (size_t i = 0; i < CASES; i++) {
        if (optind < argc ? !named[i] : cases[i].opt_in)
            continue;
        const int status = run_in_child(&cases[i], &how);
        if (status == EXIT_NO_GPU && how.heading)
            return status;
        if (status != EXIT_SUCCESS)
            outcome = EXIT_FAILURE;
        how.heading = false;
    }
    return outcome;
}
