/* Serves the calls that one run's script makes through runtime.js. Each call runs on a thread of
 * its own, so calls overlap, but each begins only when the one before it has begun. */
#pragma once

#include "capture/page/page.h"

struct calls;

/* `holder` is the run's name for leases. All arguments outlive the result. */
struct calls *calls_start(struct page *page, const struct cdp_session *window, const char *run_id,
                          const char *holder, struct wait wait);

/* Cancels the calls in progress, and releases what the run holds down. */
void calls_end(struct calls *calls);
