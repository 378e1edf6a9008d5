/* Sends a window somewhere, and waits for the page there. */
#pragma once

#include "capture/cdp/targets.h"

/* Reloads if `url` is NULL. Waits for the load event, but not for ever: one endless response would
 * hold that back. A few seconds after the document is parsed it returns with `*complete` false.
 * With `may_be_vite`, for a server that is not ours, it also sits out a reload that Vite has kept.
 */
bool navigation_go(const struct target *window, const char *url, bool may_be_vite, struct wait wait,
                   bool *complete, struct error *err);

/* Goes back in the window's history, or with a positive `distance` forward, and waits likewise. */
bool navigation_travel(const struct target *window, int distance, struct wait wait,
                       struct error *err);
