/* The latest of what has happened in a page's windows, as JSON records. Each has `timeMs`, counted
 * from the opening of the page. Any thread. */
#pragma once

#include "capture/cdp/cdp.h"

#define ANNALS_SIZE 1000

enum annals_kind {
    ANNALS_CONSOLE,  /* type, text */
    ANNALS_ERRORS,   /* type, text, stack: uncaught ones, and console.error */
    ANNALS_REQUESTS, /* method, url, resource, and in time status, failure, durationMs, sizeBytes
                      */
    ANNALS_ACTIONS,  /* by, action, and in time effects */
    ANNALS_KINDS,
};

struct annals;

struct annals *annals_new(struct cdp *cdp);

/* How many records of a kind there have ever been. */
uint64_t annals_count(struct annals *annals, enum annals_kind kind);

/* An array of the records after the first `skipped`, for the caller to delete. `lost`, which may be
 * NULL, gets the number of those that have made way for newer ones. */
cJSON *annals_copy(struct annals *annals, enum annals_kind kind, uint64_t skipped, uint64_t *lost);

void annals_clear(struct annals *annals, enum annals_kind kind);

double annals_now_ms(const struct annals *annals);

/* `effects` is NULL if annals_add_effects is to tell them, for the last action of that wording. */
void annals_add_action(struct annals *annals, const char *by, const char *action,
                       const char *effects);
void annals_add_effects(struct annals *annals, const char *action, const char *effects);

bool annals_request_failed(const cJSON *request);

/* Appends "GET 404 URL" and what else is known, without a line end. */
void annals_describe_request(struct buffer *out, const cJSON *request);

/* Accepts NULL. */
void annals_free(struct annals *annals);
