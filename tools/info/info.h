/* ferry info. */
#ifndef TOOLS_INFO_H
#define TOOLS_INFO_H

#include "common/command.h"

command_main info_main;

#endif
