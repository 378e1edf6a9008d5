/* The latest of what has happened in a page's windows, as JSON records. Each has `timeMs`, counted
 * from the opening of the page. Any thread. */
#pragma once

#include "capture/cdp/cdp.h"

#define PAGE_HISTORY_SIZE 1000

enum page_history_kind {
    PAGE_HISTORY_CONSOLE,  /* type, text */
    PAGE_HISTORY_ERRORS,   /* type, text, stack: uncaught ones, and console.error */
    PAGE_HISTORY_REQUESTS, /* method, url, resource, and in time status, mocked, failure,
                            * durationMs, sizeBytes */
    PAGE_HISTORY_ACTIONS,  /* by, action, and in time effects */
    PAGE_HISTORY_KINDS,
};

struct page_history;

struct page_history *page_history_new(struct cdp *cdp);

/* How many records of a kind there have ever been. */
uint64_t page_history_count(struct page_history *history, enum page_history_kind kind);

/* An array of the records after the first `skipped`, for the caller to delete. `lost`, which may be
 * NULL, gets the number of those that have made way for newer ones. */
cJSON *page_history_copy(struct page_history *history, enum page_history_kind kind,
                         uint64_t skipped, uint64_t *lost);

void page_history_clear(struct page_history *history, enum page_history_kind kind);

double page_history_now_ms(const struct page_history *history);

/* `effects` is NULL if page_history_add_effects is to tell them, for the last action of that
 * wording. */
void page_history_add_action(struct page_history *history, const char *by, const char *action,
                             const char *effects);
void page_history_add_effects(struct page_history *history, const char *action,
                              const char *effects);

bool page_history_request_failed(const cJSON *request);

/* Appends "GET 404 URL" and what else is known, without a line end. */
void page_history_describe_request(struct buffer *out, const cJSON *request);

/* Accepts NULL. */
void page_history_free(struct page_history *history);
