/* Turns a command line into an invocation. */
#pragma once

#include "cli/command.h"

/* `words` ends with NULL and outlives `call`, which starts as {0} and is freed also on failure. */
bool parse_command_line(char **words, struct invocation *call, struct error *err);

/* The option that a word such as -o or --top=5 names, or NULL. Before a command's name, which is
 * where the command without one stands, that may be any command's. */
const struct option *parse_find_option(const struct command *command, const char *word);

/* The first word that is neither an option nor an option's value, or the end, or "--". */
char **parse_first_operand(char **words);

void invocation_free(struct invocation *call);
