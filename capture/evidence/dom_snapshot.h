/* The window's DOM at the first error and at the end, as HTML files that can run and fetch nothing.
 * One thread at a time. */
#pragma once

#include "capture/evidence/timeline.h"

#define DOM_AT_ERROR_NAME "dom-error.html"
#define DOM_AT_END_NAME "dom-end.html"

/* Start one as {0}. */
struct dom_snapshot {
    int64_t at_us;
    cJSON *reply; /* NULL if there is none */
};

/* Writes the file, and adds the timeline's row for it. Without a snapshot it does nothing. */
bool dom_snapshot_write(const struct dom_snapshot *snapshot, const char *path,
                        struct timeline *timeline, struct error *err);

void dom_snapshot_free(struct dom_snapshot *snapshot);

struct dom_watcher;

/* Takes a snapshot at the page's first error. With a `window_us` it takes one at later errors too,
 * now and then, and forgets those that are older. What `masks` select is left empty. */
struct dom_watcher *dom_watcher_start(struct page *page, const struct string_list *masks,
                                      int64_t window_us);

/* Gives the first snapshot of an error from `from_us` on, and one of now. */
void dom_watcher_take(struct dom_watcher *watcher, int64_t from_us, struct dom_snapshot *at_error,
                      struct dom_snapshot *now);

/* Before the page closes. Accepts NULL. */
void dom_watcher_free(struct dom_watcher *watcher);
