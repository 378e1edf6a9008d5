/* The steps that were taken in a page, and the storage that it began with, as steps.json and
 * storage.json. Start one as {0}. One thread at a time. */
#pragma once

#include "capture/redact/secrets.h"
#include "util/json.h"
#include "util/mem.h"

#define STEPS_NAME "steps.json"
#define STORAGE_NAME "storage.json"
#define STORAGE_SCHEMA_VERSION 1

struct logged_step {
    int64_t at_us;
    char *id; /* by which the page may replace it; may be NULL */
    char *json;
    bool is_secret;  /* its `value` is */
    bool is_hurried; /* the next one came while a request was under way */
};

struct logged_document {
    int64_t at_us;
    char *origin;
    char *url;   /* NULL unless it was in the window that had the steps */
    char *start; /* its `cookies` and `storage`, as step_recorder.js reports them */
};

struct step_log {
    VECTOR(struct logged_step) steps; /* in the order of their times */
    VECTOR(struct logged_document) documents;
    struct logged_step unmet; /* the latest expectation that failed, if it has `json` */
    int64_t unmet_at_us;
    size_t size_bytes;
    bool is_cut_short;
    bool forgets; /* step_log_forget_before is to be called, so later documents matter too */
};

/* A step with the `id` of a recent one replaces it, and keeps its time. */
void step_log_add_take(struct step_log *log, struct logged_step step);

void step_log_add_document_take(struct step_log *log, struct logged_document document);

/* From then on, the steps begin by loading the document that was there at `at_us`. */
void step_log_forget_before(struct step_log *log, int64_t at_us);

struct step_log step_log_copy(const struct step_log *log);

struct step_ending {
    int64_t at_us;
    bool has_failed; /* then an expectation that has just failed is the last step */
};

/* Writes nothing if there is no step. A secret value is left for the redactor if `secrets` has it,
 * and masked here otherwise; with NULL, it stays. */
bool step_log_write_steps(const struct step_log *log, struct step_ending ending,
                          const struct secrets *secrets, const char *path, struct error *err);

/* What each origin's first document began with. Writes nothing if that was nothing. */
bool step_log_write_storage(const struct step_log *log, const char *path, struct error *err);

void step_log_free(struct step_log *log);
