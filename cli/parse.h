/* Turns a command line into an invocation. */
#pragma once

#include "cli/command.h"

/* `words` ends with NULL and outlives `call`, which starts as {0} and is freed also on failure. */
bool parse_command_line(char **words, struct invocation *call, struct error *err);

void invocation_free(struct invocation *call);
