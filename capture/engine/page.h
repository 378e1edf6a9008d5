/* An app, open in a browser. Runs come and go in it, also several at once.
 *
 * The fields are set by page_open and never change; each part has its own lock. */
#pragma once

#include "capture/app/app.h"
#include "capture/cdp/browser.h"
#include "capture/cdp/targets.h"
#include "capture/engine/dialogs.h"
#include "capture/engine/input.h"
#include "capture/engine/leases.h"
#include "capture/engine/plain_modules.h"
#include "capture/engine/requests.h"
#include "util/tempdir.h"

/* How long a page gets to answer a command that takes no time, before it counts as stuck. */
#define PAGE_PATIENCE_US (10 * SECOND_US)

struct page {
    const struct page_options *options;
    struct journal *journal; /* the owner's */
    struct tempdir folder;
    struct app *app;
    struct browser *browser;
    struct cdp *cdp;
    struct targets *targets;
    struct logs *logs;
    struct requests *requests;
    struct dialogs *dialogs;
    struct plain_modules *modules;
    struct input *input;
    struct leases leases;
};

/* Starts the server and the browser, whose window stays blank until page_load. `options` and
 * `journal` outlive the page. */
struct page *page_open(const struct page_options *options, struct journal *journal,
                       struct wait wait, struct error *err);

/* Opens the app's route, and waits until it has loaded. */
bool page_load(struct page *page, struct wait wait, struct error *err);

/* The session of the window that runs go to. */
struct cdp_session page_session(const struct page *page);

/* Fails if the browser, the window's renderer or the app's server is gone. */
bool page_check(const struct page *page, struct error *err);

/* Waits, for `limit_us` at most, until the window has painted what it holds now. */
void page_await_paint(const struct page *page, int64_t limit_us);

/* Stops the JavaScript that keeps the window from answering, if any does, and says whether it did.
 */
bool page_interrupt(const struct page *page);

/* Ends the browser and the server, and removes their files. No run may be left. Accepts NULL. */
void page_close(struct page *page);
