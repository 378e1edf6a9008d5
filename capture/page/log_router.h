/* Hands each log line to the run whose script is on its stack, or else to the page's owner, in the
 * order in which the lines came. Any thread. */
#pragma once

#include "capture/cdp/cdp.h"
#include "capture/page/log_queue.h"

struct log_router;

struct log_router *log_router_new(struct log_queue *owner);

/* Until it is removed, the lines of this run go to `log_queue`. */
void log_router_add(struct log_router *router, const char *run_id, const struct cdp_session *window,
                    struct log_queue *log_queue);

/* First delivers the lines so far. Those that the page does not explain within `wait` go to the
 * owner. */
void log_router_remove(struct log_router *router, const char *run_id, struct wait wait);

/* Never blocks. `stack` is the protocol's, and may be NULL. */
void log_router_write(struct log_router *router, const struct cdp_session *session,
                      const char *text, const cJSON *stack);

/* Before the connection is freed. */
void log_router_free(struct log_router *router);
