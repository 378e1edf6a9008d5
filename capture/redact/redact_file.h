/* Learns and masks the secrets of a file, gzipped or not. JSON of any size takes the memory of its
 * largest record, and stays valid: outside of strings, only sourcesContent changes. Any thread. */
#pragma once

#include "capture/redact/redactor.h"
#include "util/outfile.h"
#include "util/progress.h"

enum content {
    CONTENT_JSON,
    CONTENT_JSON_LINES,
    CONTENT_TEXT,    /* such as a script */
    CONTENT_DERIVED, /* our own words, around text that is masked already */
    CONTENT_BINARY,  /* not for these functions */
};

/* `progress` may be NULL. Fails with ERROR_CHECK if the set cannot hold all the secrets. */
bool learn_file_secrets(struct secrets *secrets, const char *path, enum content content,
                        const struct progress *progress, struct error *err);

/* The same for a file that will not be masked itself: of a long string, only the start is held. */
bool skim_json_secrets(struct secrets *secrets, const char *path, const struct progress *progress,
                       struct error *err);

struct file_masking {
    const struct redactor *redactor;
    enum content content;
    struct tally *tally;
    const struct progress *progress; /* may be NULL */
};

/* Writes to `out`, and leaves it unfinished. What was masked is looked through once more, and if a
 * known secret is still there, this fails with ERROR_CHECK. */
bool redact_file(const struct file_masking *masking, const char *path, struct outfile *out,
                 struct error *err);

/* For a derived file: fails with ERROR_CHECK if a known secret is in it. */
bool redact_file_check(const struct redactor *redactor, const char *path, struct error *err);
