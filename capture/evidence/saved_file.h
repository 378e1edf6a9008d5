/* Redaction after the fact, of a HAR, a trace or a bundle. Any thread. */
#pragma once

#include "capture/redact/redact_file.h"
#include "util/string_list.h"

/* Fill in the first five fields, and leave the rest zero. */
struct saved_redaction {
    const char *input; /* "-" is standard input */
    const char *output;
    struct redactor_options options;
    const struct progress *progress; /* may be NULL */
    struct secrets secrets;          /* those that the user named */

    cJSON *account;
    struct string_list notes;
};

bool saved_file_redact(struct saved_redaction *job, struct error *err);
void saved_redaction_free(struct saved_redaction *job);

/* Redaction reads a file twice. Returns `path`, or for a pipe the path of a copy that only `*fd`
 * keeps, so that no crash leaves its secrets behind; NULL after a failure. */
char *saved_file_spool(const char *path, int *fd, struct error *err);

/* Frees what that returned, removes any copy, and has `err` name the original instead. */
void saved_file_unspool(char *spooled, const char *path, int fd, struct error *err);

/* Adds the values of the variables that --secret-env names. They are those of `environment`, an
 * object, unless it is NULL. */
bool learn_secret_variables(struct secrets *secrets, const struct string_list *names,
                            const cJSON *environment, struct error *err);
