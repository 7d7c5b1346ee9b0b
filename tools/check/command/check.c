/* ferry check: the options, and the exit status. */
#include "check/command/check.h"

#include "check/command/folder.h"
#include "check/command/logs.h"
#include "check/command/program.h"
#include "check/command/suppressions.h"
#include "common/command.h"

#include <stdio.h>

static const char help[] =
    "usage: ferry check [OPTION]... [--] PROGRAM [ARGUMENT]...\n\n"
    "Runs a CUDA or OpenCL program as it was built, and reports its pointer mistakes: leaks, bad\n"
    "frees, bad copies, refused calls, and host pointers given to kernels. It does not look\n"
    "inside kernels. "
    "Build the program with -g to see source lines.\n\n"
    "  --log-file FILE      report to FILE, not to standard error. For a log per process, %p in\n"
    "                       FILE stands for its ID and %r for its MPI rank; %% is a percent sign\n"
    "  --json               report as JSON, when the program has ended\n"
    "  --suppressions FILE  leave out findings that match a line of FILE: a kind, then a "
    "function,\n"
    "                       source file or library. Both may have wildcards. May be repeated\n"
    "  -h, --help           show this help\n\n"
    "Examples:\n"
    "  ferry check ./solver --steps 100\n"
    "  ferry check --json --log-file report.json python3 train.py\n"
    "  mpirun -n 4 ferry check --log-file rank-%r.log ./solver\n\n"
    "The exit status is 1 if errors were found, and 2 if the program could not be checked or made\n"
    "no GPU calls. Otherwise it is the program's own.\n";

int check_main(int argc, char **argv)
{
    static const struct option options[] = {{"log-file", required_argument, NULL, 'l'},
                                            {"json", no_argument, NULL, 'j'},
                                            {"suppressions", required_argument, NULL, 's'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const char *log_pattern = NULL;
    bool as_json = false;
    for (int option = 0; (option = next_option(argc, argv, "+:h", options)) != -1;) {
        if (option == 'h') {
            fputs(help, stdout);
            return EXIT_CLEAN;
        }
        if (option == 'l')
            log_pattern = optarg;
        else if (option == 's')
            suppressions_read(optarg);
        else
            as_json = true;
    }
    if (optind == argc)
        bad_usage(argv[0], "there is no program to check");

    logs_start(log_pattern, as_json);
    const outcome ended = run_checked(argv + optind, folder_make());
    const int verdict = logs_finish(ended);
    folder_remove();
    suppressions_clear();
    return verdict == EXIT_CLEAN ? end_as(ended) : verdict;
}
