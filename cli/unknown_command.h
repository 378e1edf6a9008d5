/* A first word that names no command is run as a script. These tell a slip from a script. */
#pragma once

#include "util/error.h"

/* Whether it is a bare word such as "back" or "go-back", and no script file has that name. */
bool may_be_command(const char *word);

/* Replaces the error by one that says "unknown command", and names a command that is spelled much
 * like it. Returns false. */
bool refuse_unknown_command(const char *word, struct error *err);
