/* Masks the secrets in a file, gzipped or not. JSON of any size takes only the memory of its
 * longest string, and stays valid: nothing changes but the insides of strings. Any thread. */
#pragma once

#include "capture/redact/matcher.h"
#include "util/outfile.h"

enum content {
    CONTENT_JSON,    /* one value, or one on each line */
    CONTENT_TEXT,    /* such as a script */
    CONTENT_DERIVED, /* our own words, around text that is masked already */
    CONTENT_BINARY,  /* not for these functions */
};

/* Writes to `out`, and leaves it unfinished. */
bool redact_file(const struct redactor *redactor, const char *path, enum content content,
                 struct outfile *out, struct error *err);

/* Fails, with ERROR_CHECK, if a secret is in the file. */
bool redact_file_check(const struct redactor *redactor, const char *path, enum content content,
                       struct error *err);
