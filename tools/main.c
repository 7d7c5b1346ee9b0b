/* The ferry command. Subcommands that read source are in a library of their own, so that the others
 * work on a machine without libclang. */
#include "check/command/check.h"
#include "common/command.h"
#include "info/info.h"
#include "source_commands.h"

#include <ferry.h>
#include <stdio.h>

typedef struct command {
    const char *name, *summary;
    command_main *run; /* NULL if it is NAME_main in the source library */
} command;

static const command commands[] = {
    {"info", "list the devices, with their pointer widths and limits", info_main},
    {"check", "run a CUDA or OpenCL program, and report its pointer mistakes", check_main},
    {"lint", "find pointer mistakes in CUDA and OpenCL source, with no GPU", NULL},
    {"layout", "compare structs across targets, or between two definitions", NULL},
    {"gen", "write FERRY_TYPE descriptions, or OpenCL declarations, from a header", NULL},
};

enum { COMMANDS = sizeof commands / sizeof *commands };

static void print_help(FILE *to)
{
    fputs("usage: ferry COMMAND [ARGUMENT]...\n"
          "       ferry --help | --version\n\n"
          "Gets pointers safely between a host and a CUDA or OpenCL device.\n\n",
          to);
    for (size_t i = 0; i < COMMANDS; i++)
        fprintf(to, "  %-8s %s\n", commands[i].name, commands[i].summary);
    fputs(
        "\nExamples:\n"
        "  ferry info\n"
        "  ferry check ./solver\n"
        "  ferry lint -p build\n"
        "  ferry layout host.h kernel.cl\n"
        "  ferry gen --opencl tree.h > tree.cl.h\n\n"
        "'ferry COMMAND --help' has the options. The exit status is 0 if all is well, 1 if errors\n"
        "were found, and 2 if the job could not be done.\n",
        to);
}

static int run(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_COULD_NOT;
    }
    const char *name = argv[1];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_help(stdout);
        return EXIT_CLEAN;
    }
    if (strcmp(name, "--version") == 0) {
        puts("ferry " FERRY_VERSION);
        return EXIT_CLEAN;
    }
    for (size_t i = 0; i < COMMANDS; i++)
        if (strcmp(name, commands[i].name) == 0)
            return (commands[i].run ? commands[i].run : load_source_command(name))(argc - 1,
                                                                                   argv + 1);
    bad_usage("", "there is no command '%s'", name);
}

int main(int argc, char **argv)
{
    const int status = run(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        give_up("the output could not all be written");
    return status;
}
