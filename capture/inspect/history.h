/* The latest of what has happened in a page's windows, as JSON records. Each has `timeMs`, counted
 * from the opening of the page. Any thread. */
#pragma once

#include "capture/cdp/cdp.h"

#define HISTORY_SIZE 1000

enum history_kind {
    HISTORY_CONSOLE,  /* type, text */
    HISTORY_ERRORS,   /* type, text, stack: uncaught ones, and console.error */
    HISTORY_REQUESTS, /* method, url, resource, and in time status, failure, durationMs, sizeBytes
                       */
    HISTORY_ACTIONS,  /* by, action, and in time effects */
    HISTORY_KINDS,
};

struct history;

struct history *history_new(struct cdp *cdp);

/* How many records of a kind there have ever been. */
uint64_t history_count(struct history *history, enum history_kind kind);

/* An array of the records after the first `skipped`, for the caller to delete. `lost`, which may be
 * NULL, gets the number of those that have made way for newer ones. */
cJSON *history_copy(struct history *history, enum history_kind kind, uint64_t skipped,
                    uint64_t *lost);

void history_clear(struct history *history, enum history_kind kind);

double history_now_ms(const struct history *history);

/* `effects` is NULL if history_add_effects is to tell them, for the last action of that wording. */
void history_add_action(struct history *history, const char *by, const char *action,
                        const char *effects);
void history_add_effects(struct history *history, const char *action, const char *effects);

bool history_request_failed(const cJSON *request);

/* Appends "GET 404 URL" and what else is known, without a line end. */
void history_describe_request(struct buffer *out, const cJSON *request);

/* Accepts NULL. */
void history_free(struct history *history);
