#include "capture/page/page.h"

#include "capture/page/page_state.h"

#define MAX_SIDE 16384

const struct page_options *page_options(const struct page *page)
{
    return page->options;
}

struct app *page_app(const struct page *page)
{
    return page->app;
}

struct browser *page_browser(const struct page *page)
{
    return page->browser;
}

struct cdp *page_cdp(const struct page *page)
{
    return page->cdp;
}

struct targets *page_targets(const struct page *page)
{
    return page->targets;
}

struct logs *page_logs(const struct page *page)
{
    return page->logs;
}

struct dialogs *page_dialogs(const struct page *page)
{
    return page->dialogs;
}

struct downloads *page_downloads(const struct page *page)
{
    return page->downloads;
}

struct interceptor *page_interceptor(const struct page *page)
{
    return page->interceptor;
}

struct routes *page_routes(const struct page *page)
{
    return page->routes;
}

struct extra_headers *page_headers(const struct page *page)
{
    return page->headers;
}

struct conditions *page_conditions(const struct page *page)
{
    return page->conditions;
}

struct endless_loops *page_loops(const struct page *page)
{
    return page->loops;
}

struct plain_modules *page_modules(const struct page *page)
{
    return page->modules;
}

struct input *page_input(const struct page *page)
{
    return page->input;
}

struct inspector *page_inspector(const struct page *page)
{
    return page->inspector;
}

struct secret_memory *page_secrets(const struct page *page)
{
    return page->secrets;
}

struct leases *page_leases(struct page *page)
{
    return &page->leases;
}

struct page_clock *page_clock(const struct page *page)
{
    return page->clock;
}

struct browser_clock *page_browser_clock(struct page *page)
{
    return &page->browser_clock;
}

bool page_has_tunnel(const struct page *page)
{
    return page->tunnel;
}

const char *page_context_id(const struct page *page)
{
    return page->scope.context_id;
}

struct cdp_session page_session(const struct page *page)
{
    return targets_window(page->targets).session;
}

struct dimensions page_size(const struct page *page)
{
    struct dimensions size = page->options->viewport;
    struct cdp_session session = page_session(page);
    cJSON *result;
    if (page->options->attach && !page->options->device &&
        cdp_call(&session, wait_for(PAGE_PATIENCE_US), &result, NULL, "Runtime.evaluate",
                 "{expression:'({width: innerWidth, height: innerHeight})',returnByValue:true}")) {
        double width = json_number(result, "result.value.width", 0);
        double height = json_number(result, "result.value.height", 0);
        if (width >= 1 && width <= MAX_SIDE && height >= 1 && height <= MAX_SIDE)
            size = (struct dimensions){(int)width, (int)height};
        cJSON_Delete(result);
    }
    return size;
}

void page_set_size(struct page *page, struct dimensions size)
{
    page->in_effect.viewport = size;
}

bool page_check(const struct page *page, struct error *err)
{
    struct cdp_session session = page_session(page);
    return cdp_check(&session, err) && app_check(page->app, err);
}

void page_await_paint(const struct page *page, int64_t limit_us)
{
    window_await_paint(page_session(page), limit_us);
}

void window_await_paint(struct cdp_session session, int64_t limit_us)
{
    cdp_call(&session, wait_for(limit_us), NULL, NULL, "Runtime.evaluate",
             "{expression:%s,awaitPromise:true}",
             "new Promise((done) => {\n"
             "  const real = globalThis[Symbol.for('tabcap.realTime')] ?? globalThis;\n"
             "  real.requestAnimationFrame(() => real.requestAnimationFrame(done));\n"
             "})\n"
             "//# sourceURL=tabcap://paint.js");
}

bool page_interrupt(const struct page *page)
{
    struct cdp_session session = page_session(page);
    return !page->options->attach && endless_loops_stop_any(&session);
}
