/* Turns a page's console calls, errors and failed requests into lines in vitexec's format, and
 * hands them to its log_router. Other parts add their lines here too, such as those on dialogs.
 *
 * Listeners also get every line as LOG_LINE, with its `type` ("log", "page error", "http 404"...),
 * `text` and the protocol's `stackTrace`. */
#pragma once

#include "capture/page/log_router.h"

#define LOG_LINE "tabcap.log"

struct logs;

struct logs *logs_new(struct cdp *cdp, struct log_queue *owner);

struct log_router *logs_router(const struct logs *logs);

/* Adds a line of our own about the page. Any thread; `stack` may be NULL. */
void logs_add(struct logs *logs, const struct cdp_session *session, const char *type,
              const char *text, const cJSON *stack);

/* Accepts NULL. */
void logs_free(struct logs *logs);
