#ifndef TOOLS_SOURCE_COMMANDS_H
#define TOOLS_SOURCE_COMMANDS_H

#include "common/command.h"

/* NAME_main from the source library. Gives up if it cannot be had. */
command_main *load_source_command(const char *name);

#endif
