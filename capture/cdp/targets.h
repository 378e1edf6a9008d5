/* Attaches to the windows of one browser context, and to their frames and workers, and keeps the
 * list of them. Any thread may ask. Targets outside its scope are let go at once.
 *
 * A new target waits until the listeners have had TARGET_ATTACHED, on its own session and with its
 * `type`, `targetId` and `url`. If it `isNew`, what they send takes effect before it runs any code.
 */
#pragma once

#include "capture/cdp/cdp.h"

#define TARGET_ATTACHED "tabcap.targetAttached"

struct target {
    struct cdp_session session;
    char id[CDP_ID_SIZE]; /* for a window or frame, also its frame's id */
    char type[24];        /* "page" for a window; "iframe", "worker", "service_worker"... */
    char parent_session_id[CDP_ID_SIZE];
};

/* Which targets are ours. With neither, all of them: the browser is our own. */
struct target_scope {
    char context_id[CDP_ID_SIZE]; /* those of this context */
    char tab_id[CDP_ID_SIZE];     /* this tab, and the windows that it opens from now on */
};

struct targets;

struct targets *targets_new(struct cdp *cdp, const struct target_scope *scope);

/* Starts attaching, and waits for the first window. */
bool targets_start(struct targets *targets, struct wait wait, struct error *err);

/* The window that scripts, input and captures go to. If it closes, the first one takes its place.
 */
struct target targets_window(struct targets *targets);
void targets_select(struct targets *targets, const struct target *window);

/* Returns a copy of the list, oldest first, which the caller frees. */
struct target *targets_list(struct targets *targets, size_t *count);

/* Opens a blank tab that is not listed or announced, for the caller to close. Only while no page of
 * ours matters, since a window that one opens meanwhile is missed too. */
bool targets_open_unlisted(struct targets *targets, struct wait wait, struct target *tab,
                           struct error *err);

/* Accepts NULL. */
void targets_free(struct targets *targets);
