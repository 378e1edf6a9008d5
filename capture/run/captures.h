/* The sources that a run's options ask for, led through the steps of source.h together. One that
 * fails costs only its own file. One thread at a time. */
#pragma once

#include "capture/sources/source.h"

struct captures;

/* Copies `capture`, whose fields before `page` are set. */
struct captures *captures_open(const struct capture *capture, struct error *err);

/* Starts the sources that have not started; with `loading`, only those that want the page's load.
 * `holder` is the run's name for leases, which the caller releases. */
bool captures_start(struct captures *captures, struct page *page, const char *holder, bool loading,
                    struct wait wait, struct error *err);

/* The capture that keeps the last seconds for --keep-last, for others to save from; or NULL. Any
 * thread, between start and collect. */
const struct capture *captures_rolling(const struct captures *captures);

/* Fails if the page is gone, or a source can write no more. Between start and collect. */
bool captures_check(const struct captures *captures, struct error *err);

/* When the run began: the time of the video's first frame, if there is one. */
int64_t captures_start_us(const struct captures *captures);

/* A video or a trace should end with what was done last, which takes the page a frame to show.
 * Waits for that frame, if one of them is being captured. */
void captures_await_last_paint(struct captures *captures);

/* Stops the sources at `end_us`, and takes from the browser all that they need. */
void captures_collect(struct captures *captures, int64_t end_us);

/* Finishes the files, and sets a member of `artifacts` for each. Fails with the first
 * source's error; if `err` holds one already, the failures become notes. */
bool captures_finish(struct captures *captures, cJSON **artifacts, struct error *err);

/* Discards what is unfinished. Accepts NULL. */
void captures_free(struct captures *captures);
