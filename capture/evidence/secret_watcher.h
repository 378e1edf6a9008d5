/* Learns the secrets that a live page shows, into the page's memory of them: those in its requests,
 * log lines, fields, storage and cookies. One thread at a time. */
#pragma once

#include "capture/page/page.h"

enum watch_level {
    WATCH_SESSION, /* all that costs the page next to nothing */
    WATCH_SAVE,    /* also the cookies at its end */
    WATCH_CAPTURE, /* also each write to storage */
    WATCH_BUNDLE,  /* also covers the secret fields in all that the page paints */
};

struct secret_watcher;

struct secret_watcher *secret_watcher_start(struct page *page, enum watch_level level);

/* Takes a last look at the page, lifts the covers, and frees the watcher. Accepts NULL. */
void secret_watcher_stop(struct secret_watcher *watcher);

/* Adds the secrets in a page's options, and in its --storage-state. */
void learn_option_secrets(struct secrets *secrets, const struct page_options *options);

/* Whether the endpoint is more than a host and a port. Whoever has such an address has the browser.
 */
bool endpoint_is_secret(const char *endpoint);
