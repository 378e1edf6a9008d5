/* A browser that someone else started, and the part of it that is ours to use. */
#pragma once

#include "capture/cdp/targets.h"
#include "capture/options.h"

/* Refuses options that contradict each other. */
bool remote_check_options(const struct page_options *options, struct error *err);

/* Connects to --browser-ws-endpoint, and makes sure that a browser answers. The caller frees
 * `*name`, such as "the browser at host:9222", after the connection, and `*version`. A failure sets
 * `*playwright` if what answered is a Playwright server. */
struct cdp *remote_connect(const struct page_options *options, struct wait wait, char **name,
                           char **version, bool *playwright, struct error *err);

/* Makes a context with one blank window. The browser disposes of it when the connection ends. */
bool remote_open_context(struct cdp *cdp, struct dimensions size, struct wait wait,
                         struct target_scope *scope, struct error *err);

/* Finds the one tab with `text` in its URL or title, in any letter case. */
bool remote_find_tab(struct cdp *cdp, const char *text, struct wait wait,
                     struct target_scope *scope, struct error *err);

/* Closes what remote_open_context made, if anything, before the connection ends. */
void remote_leave(struct cdp *cdp, const struct target_scope *scope);
