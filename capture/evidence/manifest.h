/* manifest.json, in two steps: the facts of the run, which are redacted like any other file, and
 * then those facts with the list of the finished files. */
#pragma once

#include "capture/evidence/repeat_command.h"
#include "capture/evidence/staging.h"
#include "capture/evidence/timeline.h"

#define MANIFEST_NAME "manifest.json"
#define MANIFEST_SCHEMA_VERSION 1

struct run_facts {
    const char *browser;     /* may be NULL */
    const cJSON *conditions; /* so may this */
    int64_t start_us;
    int64_t duration_us;
    enum error_code error_code;
    const char *error; /* NULL after a success */
    bool redacted;
    const struct repeat_command *command;
    const struct timeline *timeline;
    const struct string_list *notes;
    const cJSON *artifacts; /* the sources' description of their files in `staging` */
    const struct staging *staging;
};

bool manifest_write_facts(const struct run_facts *facts, const char *path, struct error *err);

/* Writes the facts of a whole manifest, whose bundle is about to be redacted. */
bool manifest_write_old_facts(const cJSON *manifest, const char *path, struct error *err);

/* Reads those back, and puts before them what no redaction may change: the schema's version, and
 * the tool with its `version`. The caller deletes the result. */
cJSON *manifest_read_facts(const char *path, const char *version, struct error *err);

/* A whole manifest, or NULL unless the file is one of ours. The caller deletes it. */
cJSON *manifest_read(const char *path);

/* Appends the names of the clean files, but for the manifest's own. */
void manifest_list_files(const struct staging *staging, struct string_list *names);

bool manifest_write(const cJSON *facts, const struct staging *staging, const char *path,
                    struct error *err);
