/* What the shells' scripts in cli/completions ask on each Tab: `tabcap --complete WORD...`. The
 * answer comes from the tables and the parser themselves, so it cannot fall behind them. */
#pragma once

/* `words` is a command line without "tabcap", up to the word being typed, and ends with NULL.
 * Prints a line for each candidate: the word, a tab and a description. A line that starts with the
 * tab asks the shell to add its own "files" or "folders". After --NAME= only the value is given. */
void complete_print(char **words);
