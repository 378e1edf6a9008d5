/* Fetches source maps from a live page. They die with its server, so artifacts keep copies. */
#pragma once

#include "capture/page/page.h"
#include "trace/script_maps.h"

typedef bool script_filter(void *context, const struct script *script);

/* A script_filter for the scripts whose URLs are in `urls`, a struct intern. */
bool live_maps_among(void *urls, const struct script *script);

/* Returns the maps of the scripts that `wanted` picks, in one window or frame. `wanted` runs on the
 * I/O thread. A map that cannot be had in time is left out, so this cannot fail. */
struct script_maps *live_maps_collect(const struct page *page, const struct target *target,
                                      script_filter *wanted, void *context, struct wait wait);

/* The path that the app is served under, which the caller frees, or NULL. */
char *live_maps_base(const struct page *page);

/* An empty collection that names files as the page's app does. */
struct script_maps *live_maps_new(const struct page *page);

/* Starts a debugger that never pauses. Once this returns, it has announced every script. */
bool live_maps_start_debugger(const struct cdp_session *session, struct wait wait);

/* Borrows from the parameters of Debugger.scriptParsed. */
struct script live_maps_script(const cJSON *params);

/* Adds the map that one script names, if it can be had in time. */
void live_maps_add(struct script_maps *maps, const struct target *target,
                   const struct script *script, struct wait wait);

/* Appends a script or a map. It comes through the browser, which has the page's cookies and may be
 * on another host. */
bool live_maps_download(const struct target *target, const char *url, struct wait wait,
                        struct buffer *out);
