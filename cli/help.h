/* --help, from the command and option tables. */
#pragma once

#include "cli/command.h"

/* For the command without a name, this also lists all the others. */
void help_print(const struct command *command);

/* Appends an option's two columns: "-o, --out FILE", and what it means. */
void help_describe_option(const struct option *row, struct buffer *usage, struct buffer *meaning);
