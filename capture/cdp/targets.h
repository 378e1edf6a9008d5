/* Attaches to the windows of one browser context, and to their frames and workers, and keeps the
 * list of them. Any thread may ask.
 *
 * A new target waits until the listeners have had TARGET_ATTACHED, on its own session and with its
 * `type`, `targetId` and `url`. What they send then takes effect before it runs any code. */
#pragma once

#include "capture/cdp/cdp.h"

#define TARGET_ATTACHED "tabcap.targetAttached"

struct target {
    struct cdp_session session;
    char id[CDP_ID_SIZE]; /* for a window or frame, also its frame's id */
    char type[24];        /* "page" for a window; "iframe", "worker", "service_worker"... */
    char parent_session_id[CDP_ID_SIZE];
};

struct targets;

struct targets *targets_new(struct cdp *cdp);

/* Starts attaching, and waits for the first window. */
bool targets_start(struct targets *targets, struct wait wait, struct error *err);

/* The window that scripts, input and captures go to. If it closes, the first one takes its place.
 */
struct target targets_window(struct targets *targets);
void targets_select(struct targets *targets, const struct target *window);

/* Returns a copy of the list, oldest first, which the caller frees. */
struct target *targets_list(struct targets *targets, size_t *count);

/* Accepts NULL. */
void targets_free(struct targets *targets);
