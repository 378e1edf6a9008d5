/* The cookies of a storage state, into the browser and out again.
 *
 * A server of ours is at 127.0.0.1, where the app's own is at localhost. So each cookie for
 * localhost is set for both hosts, and what the page does to either copy counts for the two. */
#pragma once

#include "capture/cdp/cdp.h"
#include "capture/page/log_queue.h"

struct stored_cookies {
    const cJSON *list; /* the file's, or NULL */
    bool for_own_server;
};

/* Notes each cookie that the browser does not take. */
bool stored_cookies_restore(const struct stored_cookies *stored, const struct cdp_session *window,
                            struct log_queue *log_queue, struct wait wait, struct error *err);

/* Appends one of `all` the browser's cookies as a file has it, unless its copy was deleted. */
void stored_cookies_write(const struct stored_cookies *stored, const cJSON *all,
                          const cJSON *cookie, struct buffer *out);
