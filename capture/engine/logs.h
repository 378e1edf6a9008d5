/* Turns a page's console calls, errors and failed requests into lines in vitexec's format, and
 * hands each to the run whose script is on its stack, or else to the page's owner.
 *
 * Listeners also get every line as LOG_LINE, with its `type` ("log", "page error", "http 404"...),
 * `text` and the protocol's `stackTrace`. */
#pragma once

#include "capture/cdp/cdp.h"
#include "capture/engine/journal.h"

#define LOG_LINE "tabcap.log"

struct logs;

struct logs *logs_new(struct cdp *cdp, struct journal *owner);

/* Any thread. Until `logs_unroute`, the lines of this run go to `journal`. */
void logs_route(struct logs *logs, const char *run_id, struct journal *journal);
void logs_unroute(struct logs *logs, const char *run_id);

/* Adds a line of our own about the page. Any thread; `stack` may be NULL. */
void logs_add(struct logs *logs, const struct cdp_session *session, const char *type,
              const char *text, const cJSON *stack);

/* Accepts NULL. */
void logs_free(struct logs *logs);
