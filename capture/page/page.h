/* An app, open in a browser. Runs come and go in it, also several at once.
 *
 * The fields are set by page_open and never change; each part has its own lock. */
#pragma once

#include "capture/app/app.h"
#include "capture/cdp/browser.h"
#include "capture/cdp/targets.h"
#include "capture/input/input.h"
#include "capture/page/browser_clock.h"
#include "capture/page/certificates.h"
#include "capture/page/dialogs.h"
#include "capture/page/downloads.h"
#include "capture/page/endless_loops.h"
#include "capture/page/http_auth.h"
#include "capture/page/leases.h"
#include "capture/page/plain_modules.h"
#include "capture/page/requests.h"
#include "capture/page/storage_state.h"
#include "capture/page/tunnel.h"
#include "capture/redact/secret_memory.h"
#include "util/tempdir.h"

/* How long a page gets to answer a command that takes no time, before it counts as stuck. */
#define PAGE_PATIENCE_US (10 * SECOND_US)

struct page {
    const struct page_options *options; /* points to `in_effect` */
    struct log_queue *log_queue;        /* the owner's */
    struct tempdir folder;
    struct app *app;
    struct browser *browser;
    struct cdp *cdp;
    struct targets *targets;
    struct logs *logs;
    struct requests *requests;
    struct dialogs *dialogs;
    struct downloads *downloads;
    struct interceptor *interceptor;
    struct http_auth *auth;
    struct certificates *certificates;
    struct endless_loops *loops;
    struct plain_modules *modules;
    struct input *input;
    struct inspector *inspector;
    struct secret_memory *secrets;
    struct leases leases;
    /* Stamps by the browser go through this to be compared with clock_now_us(). */
    struct browser_clock clock;
    struct page_options in_effect; /* the caller's, with an attached tab's size as it was found */
    struct target_scope scope;
    struct host_rules exposed;
    struct tunnel *tunnel;
    struct storage_state *storage;
};

/* Starts the server and the browser, whose window stays blank until page_load. `options` and
 * `log_queue` outlive the page. */
struct page *page_open(const struct page_options *options, struct log_queue *log_queue,
                       struct wait wait, struct error *err);

/* Opens the app's route, and waits until it has loaded. An attached tab stays as it is. */
bool page_load(struct page *page, struct wait wait, struct error *err);

/* The session of the window that runs go to. */
struct cdp_session page_session(const struct page *page);

/* The window's size in CSS pixels. That of an attached tab is its user's to change. */
struct dimensions page_size(const struct page *page);

/* Fails if the browser, the window's renderer or the app's server is gone. */
bool page_check(const struct page *page, struct error *err);

/* Waits, for `limit_us` at most, until the window has painted what it holds now. */
void page_await_paint(const struct page *page, int64_t limit_us);

/* The same for any of the page's windows. */
void window_await_paint(struct cdp_session session, int64_t limit_us);

/* For a page that is about to close: if we opened it, stops whatever JavaScript keeps the window
 * from answering, and says whether it did. */
bool page_interrupt(const struct page *page);

/* Writes --save-storage-state, unless `err` holds an error already: a login that failed must not
 * replace one that worked. No run may be left. Accepts NULL. */
bool page_finish(struct page *page, struct error *err);

/* Ends the browser, or what is ours in it, and the server, and removes their files. Does what
 * page_finish does if that was not called, with a note for a failure. No run may be left. Accepts
 * NULL. */
void page_close(struct page *page);
