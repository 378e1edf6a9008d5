/* --help, from the command and option tables. */
#pragma once

#include "cli/command.h"

/* For the command without a name, this also lists all the others. */
void help_print(const struct command *command);
