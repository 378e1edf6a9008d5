/* A Chromium of our own, with a fresh profile, on a pipe; or a connection to one that runs already.
 * Ours opens no port, and exits by itself when the pipe closes, so it does not outlive a killed
 * owner. */
#pragma once

#include "capture/cdp/cdp.h"
#include "capture/options.h"

struct browser;

/* Returns at once: the browser starts while the caller does other things. Its profile and log go
 * into `folder`. */
struct browser *browser_launch(const struct page_options *options, const char *folder,
                               struct error *err);

/* Waits for the browser's first answer. If it exits instead, the error has its last words. */
bool browser_await(struct browser *browser, struct wait wait, struct error *err);

/* Connects to --browser-ws-endpoint, or to the browser of a lent tab, and waits for its first
 * answer, in place of both the above. */
struct browser *browser_connect(const struct page_options *options, const char *folder,
                                struct wait wait, struct error *err);

struct cdp *browser_cdp(const struct browser *browser);

/* Such as "Chrome/156.0.8078.159", after browser_await. */
const char *browser_version(const struct browser *browser);

/* Ends our browser and all its processes, or the connection to another. Accepts NULL. */
void browser_free(struct browser *browser);
