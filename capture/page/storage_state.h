/* --storage-state and --save-storage-state: a login that outlasts the page. One thread at a time.
 */
#pragma once

#include "capture/cdp/targets.h"
#include "capture/options.h"
#include "capture/page/log_queue.h"

struct storage_state;

/* Reads the one file and opens the other, so that a bad one fails before a browser starts. The
 * arguments outlive the state. */
struct storage_state *storage_state_open(const struct page_options *options,
                                         struct log_queue *log_queue, struct error *err);

/* Fills the browser, before the app loads, and from then on notes the origins that it visits.
 * `own_url` is that of a server of ours, or NULL. Its port is new each time, so it inherits what
 * the file has for the first loopback origin. */
bool storage_state_restore(struct storage_state *state, struct targets *targets,
                           const char *own_url, struct wait wait, struct error *err);

/* After storage_state_restore. Does nothing without --save-storage-state, or a second time. */
bool storage_state_save(struct storage_state *state, struct error *err);

/* Leaves the file as it was, whatever is called later. */
void storage_state_discard(struct storage_state *state);

/* Accepts NULL. */
void storage_state_free(struct storage_state *state);
