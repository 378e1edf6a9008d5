/* Follows what a page downloads, puts each finished file in the download folder, and logs its path.
 * In a tab that is not ours the browser saves the file where it always does. Any thread. */
#pragma once

#include "capture/cdp/targets.h"
#include "capture/options.h"
#include "capture/page/logs.h"

struct downloads;

/* Before targets_start. The browser writes into `scratch`, a folder that goes with the page. The
 * arguments outlive the result. */
struct downloads *downloads_new(struct cdp *cdp, const struct page_options *options,
                                const struct target_scope *scope, const char *scratch,
                                struct logs *logs);

/* How many downloads have begun. */
size_t downloads_count(struct downloads *downloads);

/* Waits for those that the page has asked for to begin, and for all after the first `skipped` to
 * end, until `wait` is over or nothing has arrived for a few seconds. */
void downloads_await(struct downloads *downloads, size_t skipped, struct wait wait);

/* Gives an array of the downloads after the first `skipped`, and appends a line for each. */
cJSON *downloads_describe(struct downloads *downloads, size_t skipped, struct buffer *text);

/* Before the browser closes: gives those under way some time, and logs the rest as failed. Accepts
 * NULL. */
void downloads_free(struct downloads *downloads);
