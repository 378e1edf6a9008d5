/* An app, open in a browser. Runs come and go in it, also several at once.
 *
 * Any thread: page_open makes the parts, and each has its own lock. */
#pragma once

#include "capture/app/app.h"
#include "capture/cdp/browser.h"
#include "capture/cdp/targets.h"
#include "capture/clock/page_clock.h"
#include "capture/input/input.h"
#include "capture/page/browser_clock.h"
#include "capture/page/dialogs.h"
#include "capture/page/downloads.h"
#include "capture/page/endless_loops.h"
#include "capture/page/leases.h"
#include "capture/page/plain_modules.h"
#include "capture/page/requests.h"
#include "capture/redact/secret_memory.h"

/* How long a page gets to answer a command that takes no time, before it counts as stuck. */
#define PAGE_PATIENCE_US (10 * SECOND_US)

struct page;

/* Starts the server and the browser, whose window stays blank until page_load. `options` and
 * `log_queue` outlive the page. */
struct page *page_open(const struct page_options *options, struct log_queue *log_queue,
                       struct wait wait, struct error *err);

/* Opens the app's route, and waits until it has loaded. An attached tab stays as it is. */
bool page_load(struct page *page, struct wait wait, struct error *err);

/* The parts, which last as long as the page. Code that needs one or two takes those, not the page.
 */
const struct page_options *page_options(const struct page *page);
struct app *page_app(const struct page *page);
struct browser *page_browser(const struct page *page);
struct cdp *page_cdp(const struct page *page);
struct targets *page_targets(const struct page *page);
struct logs *page_logs(const struct page *page);
struct dialogs *page_dialogs(const struct page *page);
struct downloads *page_downloads(const struct page *page);
struct interceptor *page_interceptor(const struct page *page);
struct routes *page_routes(const struct page *page);
struct extra_headers *page_headers(const struct page *page);
struct conditions *page_conditions(const struct page *page);
struct endless_loops *page_loops(const struct page *page);
struct plain_modules *page_modules(const struct page *page);
struct input *page_input(const struct page *page);
struct inspector *page_inspector(const struct page *page);
struct secret_memory *page_secrets(const struct page *page);
struct leases *page_leases(struct page *page);

struct page_clock *page_clock(const struct page *page);

/* Stamps by the browser go through this to be compared with clock_now_us(). */
struct browser_clock *page_browser_clock(struct page *page);

/* Whether some of the browser's requests are made from this machine: --browser-expose-network. */
bool page_has_tunnel(const struct page *page);

/* The browser context that is the page's own; "" if it is the default one. */
const char *page_context_id(const struct page *page);

/* The session of the window that runs go to. */
struct cdp_session page_session(const struct page *page);

/* The window's size in CSS pixels. That of an attached tab is its user's to change. */
struct dimensions page_size(const struct page *page);

/* Takes note that the tab's owner has resized it. No run may be under way. */
void page_set_size(struct page *page, struct dimensions size);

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
