#include "capture/engine/page.h"

#include "capture/engine/navigation.h"
#include "util/text.h"

#define MAX_LOADS 4
#define BUSY_US (500 * MILLISECOND_US)

static void on_complaint(void *context, const char *text)
{
    const struct page *page = context;
    journal_write(page->journal, JOURNAL_NOTE, "Vite: %s", text);
}

static void on_target(void *context, const struct cdp_event *event)
{
    const struct page_options *options = ((const struct page *)context)->options;
    const struct cdp_session *session = &event->session;
    const char *type = json_string(event->params, "type", "");
    if (text_equals(type, "page") || text_equals(type, "iframe"))
        cdp_send(session, "Page.enable", "{}");
    if (!text_equals(type, "page"))
        return;
    int width = options->viewport.width;
    int height = options->viewport.height;
    cdp_send(
        session, "Emulation.setDeviceMetricsOverride",
        "{width:%d,height:%d,screenWidth:%d,screenHeight:%d,deviceScaleFactor:%f,mobile:false}",
        width, height, width, height, options->device_scale_factor);
    cdp_send(session, "Emulation.setFocusEmulationEnabled", "{enabled:true}");
    if (options->touch)
        cdp_send(session, "Emulation.setTouchEmulationEnabled", "{enabled:true,maxTouchPoints:5}");
}

static void assemble(struct page *page)
{
    static const struct cdp_handler handlers[] = {{TARGET_ATTACHED, on_target}, {0}};
    page->cdp = browser_cdp(page->browser);
    cdp_listen(page->cdp, NULL, handlers, page);
    page->targets = targets_new(page->cdp);
    page->logs = logs_new(page->cdp, page->journal);
    page->requests = requests_new(page->cdp, page->logs);
    page->dialogs = dialogs_new(page->cdp, page->logs);
    page->modules = plain_modules_new(page->cdp, page->app, page->requests);
    page->input = input_new();
}

/* Sent somewhere before it has taken in our settings, a new window's renderer can crash. */
static bool await_window(const struct page *page, struct wait wait, struct error *err)
{
    struct cdp_session session = page_session(page);
    return cdp_call(&session, wait, NULL, err, "Runtime.evaluate", "{expression:'0'}");
}

static bool start(struct page *page, struct wait wait, struct error *err)
{
    if (!tempdir_create(&page->folder, err))
        return false;
    /* Both only begin here, and start up side by side. */
    page->app =
        app_start(page->options, page->folder.path, (struct app_listener){on_complaint, page}, err);
    page->browser = page->app ? browser_launch(page->options, page->folder.path, err) : NULL;
    if (!page->browser)
        return false;
    assemble(page);
    return browser_await(page->browser, wait, err) && targets_start(page->targets, wait, err) &&
           await_window(page, wait, err) &&
           (!page->app->ops->await || page->app->ops->await(page->app, wait, err));
}

struct page *page_open(const struct page_options *options, struct journal *journal,
                       struct wait wait, struct error *err)
{
    struct page *page = xalloc(sizeof *page);
    *page = (struct page){options, journal, .leases = LEASES_INITIALIZER};
    if (start(page, wait, err))
        return page;
    page_close(page);
    return NULL;
}

/* Loads the page once, and says whether the server has since outdated what it served. */
static bool load_once(struct page *page, const char *url, bool again, struct wait wait,
                      bool *outdated, struct error *err)
{
    struct app *app = page->app;
    struct target window = targets_window(page->targets);
    char *before = NULL;
    char *after = NULL;
    bool complete = true;
    bool ok = (!app->ops->version || app->ops->version(app, wait, &before, err)) &&
              navigation_go(&window, again ? NULL : url, wait, &complete, err) &&
              (!app->ops->version || app->ops->version(app, wait, &after, err));
    if (!complete)
        journal_write(page->journal, JOURNAL_NOTE,
                      "the page is still loading something; going on without it");
    *outdated = after && !text_equals(before, after);
    free(after);
    free(before);
    return ok;
}

bool page_load(struct page *page, struct wait wait, struct error *err)
{
    char *url = app_route_url(page->app, page->options->path);
    bool ok = true;
    bool outdated = true;
    for (int loads = 0; ok && outdated && loads < MAX_LOADS; loads++)
        ok = load_once(page, url, loads > 0, wait, &outdated, err);
    if (!ok)
        error_context(err, "opening %s", url);
    free(url);
    return ok;
}

struct cdp_session page_session(const struct page *page)
{
    return targets_window(page->targets).session;
}

bool page_check(const struct page *page, struct error *err)
{
    struct cdp_session session = page_session(page);
    return cdp_check(&session, err) &&
           (!page->app->ops->check || page->app->ops->check(page->app, err));
}

void page_await_paint(const struct page *page, int64_t limit_us)
{
    struct cdp_session session = page_session(page);
    cdp_call(&session, wait_for(limit_us), NULL, NULL, "Runtime.evaluate",
             "{expression:%s,awaitPromise:true}",
             "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))\n"
             "//# sourceURL=tabcap://paint.js");
}

bool page_interrupt(const struct page *page)
{
    struct cdp_session session = page_session(page);
    struct error silence = {0};
    cdp_call(&session, wait_for(BUSY_US), NULL, &silence, "Runtime.evaluate", "{expression:'0'}");
    return silence.code == ERROR_TIMEOUT && cdp_call(&session, wait_for(2 * SECOND_US), NULL, NULL,
                                                     "Runtime.terminateExecution", "{}");
}

void page_close(struct page *page)
{
    if (!page)
        return;
    cdp_unlisten(page->cdp, page);
    input_free(page->input);
    plain_modules_free(page->modules);
    dialogs_free(page->dialogs);
    requests_free(page->requests);
    logs_free(page->logs);
    targets_free(page->targets);
    browser_free(page->browser);
    app_free(page->app);
    tempdir_remove(&page->folder);
    leases_free(&page->leases);
    free(page);
}
