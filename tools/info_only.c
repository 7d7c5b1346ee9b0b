/* Takes the place of the other subcommands in a build that has only ferry info. */
#include "check/command/check.h"
#include "source_commands.h"

static int refuse(int argc, char **argv)
{
    (void)argc;
    give_up("this build has only 'ferry info'; 'ferry %s' needs a full build, on Linux", argv[0]);
}

int check_main(int argc, char **argv)
{
    return refuse(argc, argv);
}

command_main *load_source_command(const char *name)
{
    (void)name;
    return refuse;
}
