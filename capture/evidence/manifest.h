/* manifest.json, in two steps: the facts of the run, which are redacted like any other file, and
 * then those facts with the list of the finished files. */
#pragma once

#include "capture/evidence/staging.h"
#include "capture/evidence/timeline.h"

#define MANIFEST_SCHEMA_VERSION 1

struct run_facts {
    const char *browser; /* may be NULL */
    int64_t start_us;
    int64_t duration_us;
    enum error_code error_code;
    const char *error; /* NULL after a success */
    bool redacted;
    struct string_list command;
    const struct timeline *timeline;
    const struct string_list *notes;
    const cJSON *artifacts; /* the sources' description of their files in `staging` */
    const struct staging *staging;
};

bool manifest_write_facts(const struct run_facts *facts, const char *path, struct error *err);

/* The caller deletes the result. */
cJSON *manifest_read_facts(const char *path, struct error *err);

/* Appends the names of the clean files, but for the manifest's own. */
void manifest_list_files(const struct staging *staging, struct string_list *names);

bool manifest_write(const cJSON *facts, const struct staging *staging, const char *path,
                    struct error *err);
