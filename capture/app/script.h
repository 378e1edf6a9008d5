/* The user's script, as text. */
#pragma once

#include "util/error.h"

#define SCRIPT_LIMIT_BYTES ((size_t)16 << 20)

/* A run's script is served under a name that starts with this and goes on with the run's id, which
 * is how a stack tells whose it is. */
#define SCRIPT_URL_MARK "tabcap-run-"

struct user_script {
    char *code;
    char *name;   /* for stack traces */
    char *path;   /* absolute; NULL for inline code */
    char *folder; /* absolute: where relative imports start */
};

/* Reads "-" from standard input. Otherwise `argument` is a file, as written or under ./tabcap or
 * ./vitexec, or else code. A missing file's name is an error. `script` starts as {0}. */
bool user_script_find(const char *argument, struct user_script *script, struct error *err);

/* For code that is known to be code. */
void user_script_inline(const char *code, struct user_script *script);

void user_script_free(struct user_script *script);
