/* While a worker waits for us it has no setTimeout, fetch or the like yet. They come just before
 * the first statement of its script, which is when code that uses or replaces them has to run. */
#pragma once

#include "capture/cdp/cdp.h"

/* Listeners get this at that statement. What they send takes effect before it. */
#define WORKER_STARTING "tabcap.workerStarting"

/* Once for a connection, until cdp_unlisten with that context. */
void worker_start_listen(struct cdp *cdp, void *context);

/* For a handler of TARGET_ATTACHED: asks for WORKER_STARTING on a new worker's session. */
void worker_start_request(const struct cdp_session *worker);
