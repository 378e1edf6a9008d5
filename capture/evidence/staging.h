/* Holds files in a private folder until their secrets are out, so that none ever has one under the
 * name that the user gave. Start one as {0}. One thread at a time. */
#pragma once

#include "capture/redact/redact_file.h"
#include "util/mem.h"
#include "util/tempdir.h"

struct staged_file {
    char *name;
    enum content content;
    const char *source;   /* the name of the source that makes it, or NULL */
    char *shown_path;     /* where the user will find a source's file */
    char *raw_path;       /* where its maker writes it */
    char *clean_path;     /* the same for binary and derived files, which are not redacted */
    struct outfile *copy; /* outside any bundle; may be NULL */
    struct tally tally;
    bool is_left_out; /* of the bundle; it may still have a copy */
    bool is_learned;
    bool is_clean;
    bool is_delivered; /* the copy has its name */
};

struct staging {
    struct tempdir folder;
    VECTOR(struct staged_file *) files;
};

/* A name that ends in ".gz" is gzipped as it is cleaned. `copy_path` may be NULL. */
struct staged_file *staging_add(struct staging *staging, const char *name, enum content content,
                                const char *copy_path, struct error *err);

/* The file of this source, or NULL. */
const struct staged_file *staging_find(const struct staging *staging, const char *source);

/* The file of this name, or NULL. */
const struct staged_file *staging_named(const struct staging *staging, const char *name);

/* Adds the secrets of the files that have been written since the last call. */
bool staging_learn(struct staging *staging, struct secrets *secrets,
                   const struct progress *progress, struct error *err);

/* Redacts the files that have been written since the last call, or with a NULL `redactor` takes
 * them as they are. */
bool staging_clean(struct staging *staging, const struct redactor *redactor, struct error *err);

/* account_make, for the clean files. */
cJSON *staging_account(const struct staging *staging, const struct redactor *redactor,
                       const cJSON *earlier);

/* Finishes the copies of the clean files. */
bool staging_deliver(struct staging *staging, struct error *err);

/* Leaves the clean files where they are for good. */
void staging_keep(struct staging *staging);

void staging_free(struct staging *staging);
