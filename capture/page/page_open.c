/* Puts a page's parts together, in our own browser or a remote one, and takes them apart again. */
#include <stdio.h>

#include "capture/cdp/closed_network.h"
#include "capture/cdp/remote.h"
#include "capture/cdp/worker_start.h"
#include "capture/page/certificates.h"
#include "capture/page/condition_options.h"
#include "capture/page/conditions.h"
#include "capture/page/devices.h"
#include "capture/page/download_folder.h"
#include "capture/page/extra_headers.h"
#include "capture/page/har_replay.h"
#include "capture/page/http_auth.h"
#include "capture/page/init_scripts.h"
#include "capture/page/inspector.h"
#include "capture/page/page_scripts.h"
#include "capture/page/page_state.h"
#include "capture/page/routes.h"
#include "capture/page/storage_state.h"
#include "capture/page/tunnel.h"
#include "util/text.h"

#define BUSY_US (500 * MILLISECOND_US)

static void on_complaint(void *context, const char *text)
{
    const struct page *page = context;
    log_queue_write(page->log_queue, LINE_NOTE, "Vite: %s", text);
}

static void on_target(void *context, const struct cdp_event *event)
{
    const struct page_options *options = ((const struct page *)context)->options;
    const struct cdp_session *session = &event->session;
    const char *type = json_string(event->params, "type", "");
    if (text_equals(type, "page") || text_equals(type, "iframe"))
        cdp_send(session, "Page.enable", "{}");
    page_scripts_add(session, type, options);
    if (!text_equals(type, "page"))
        return;
    cdp_send(session, "Emulation.setFocusEmulationEnabled", "{enabled:true}");
    if (options->browser_ws_endpoint && !options->attach && !options->headed)
        cdp_send(session, "Emulation.setScrollbarsHidden", "{hidden:true}");
}

static enum auth_watch where_to_expect_passwords(const struct page_options *options)
{
    if (options->http_credentials)
        return AUTH_WATCH_ALL;
    if (page_is_loaded(options))
        return AUTH_WATCH_NONE;
    return options->url ? AUTH_WATCH_ALL : AUTH_WATCH_MOST;
}

static void assemble(struct page *page)
{
    static const struct cdp_handler handlers[] = {{TARGET_ATTACHED, on_target}, {0}};
    cdp_listen(page->cdp, NULL, handlers, page);
    worker_start_listen(page->cdp, page);
    page->targets = targets_new(page->cdp, &page->scope);
    page->clock = page_clock_new(page->cdp, page->options);
    page->logs = logs_new(page->cdp, page->log_queue);
    page->requests = requests_new(page->cdp);
    page->dialogs = dialogs_new(page->cdp, page->logs);
    if (page->options->external_tab)
        dialogs_set_attended(page->dialogs, true);
    page->downloads =
        downloads_new(page->cdp, page->options, &page->scope, page->folder.path, page->logs);
    page->interceptor = interceptor_new(page->cdp);
    routes_start(page->routes, page->interceptor, page->targets);
    if (page->replay)
        har_replay_start(page->replay, page->cdp, page->interceptor, page->logs, page->app->url);
    page->headers = extra_headers_new(page->interceptor);
    extra_headers_set(page->headers, &page->options->headers);
    http_auth_watch(page->interceptor, where_to_expect_passwords(page->options));
    page->auth = http_auth_new(page->cdp, page->options->http_credentials, page->log_queue);
    page->certificates = certificates_new(page->cdp, page->options, page->log_queue);
    page->loops = endless_loops_new(page->cdp);
    page->modules = plain_modules_new(page->cdp, page->interceptor, page->app);
    page->conditions = conditions_new(page->browser, page->targets, &page->scope, &page->in_effect);
    init_scripts_start(page->init_scripts, page->cdp);
    page->input = input_new(page->clock);
    page->inspector = inspector_new(page->cdp, page->targets, &page->leases, page->clock);
}

/* Sent somewhere before it has taken in our settings, a new window's renderer can crash. */
static bool await_window(const struct page *page, struct wait wait, struct error *err)
{
    struct cdp_session session = page_session(page);
    return cdp_ping(&session, wait, err);
}

static struct browser *launch(const struct page *page, struct error *err)
{
    struct page_options options = *page->options;
    struct string_list flags = {0};
    for (size_t i = 0; i < options.browser_args.count; i++)
        VECTOR_PUSH(&flags, xstrdup(options.browser_args.items[i]));
    if (page->replay)
        closed_network_add_flags(&flags, har_replay_has_app(page->replay) ? page->app->url : NULL);
    options.browser_args = flags;
    struct browser *browser = browser_launch(&options, page->folder.path, err);
    string_list_free(&flags);
    return browser;
}

static bool use_own_browser(struct page *page, struct wait wait, struct error *err)
{
    page->browser = launch(page, err);
    if (!page->browser)
        return false;
    page->cdp = browser_cdp(page->browser);
    assemble(page);
    return browser_await(page->browser, wait, err) && targets_start(page->targets, wait, err) &&
           await_window(page, wait, err);
}

/* A tab repeats to each newcomer what it has logged before. */
static bool attach_without_history(struct page *page, struct wait wait, struct error *err)
{
    static const struct cdp_handler history[] = {
        {"Runtime.consoleAPICalled", cdp_ignore},
        {"Runtime.exceptionThrown", cdp_ignore},
        {0},
    };
    cdp_claim(page->cdp, NULL, history, &page->scope);
    bool ok = targets_start(page->targets, wait, err) &&
              (await_window(page, wait_within(wait, PAGE_PATIENCE_US), err) ||
               error_context(err, "waiting for the tab, which may be busy or show a dialog"));
    size_t count;
    struct target *all = targets_list(page->targets, &count);
    wait = wait_within(wait, BUSY_US);
    for (size_t i = 1; ok && i < count; i++)
        cdp_ping(&all[i].session, wait, NULL);
    free(all);
    cdp_unlisten(page->cdp, &page->scope);
    if (ok && !page->options->device)
        page->in_effect.viewport = page_size(page);
    return ok;
}

static bool find_scope(struct page *page, struct wait wait, struct error *err)
{
    const struct page_options *options = page->options;
    if (options->external_tab) {
        snprintf(page->scope.tab_id, CDP_ID_SIZE, "%s", options->external_tab->tab_id);
        return true;
    }
    return options->attach
               ? remote_find_tab(page->cdp, options->attach, wait, &page->scope, err)
               : remote_open_context(page->cdp, options->viewport, wait, &page->scope, err);
}

static bool use_remote_browser(struct page *page, struct wait wait, struct error *err)
{
    const struct page_options *options = page->options;
    page->browser = browser_connect(options, page->folder.path, wait, err);
    if (!page->browser)
        return false;
    page->cdp = browser_cdp(page->browser);
    if (!find_scope(page, wait, err))
        return false;
    assemble(page);
    if (options->browser_expose_network) {
        page->tunnel = tunnel_new(page->cdp, page->interceptor, &page->exposed, page->app,
                                  options->ignore_https_errors, page->log_queue, err);
        if (!page->tunnel)
            return false;
    }
    if (!(options->attach ? attach_without_history(page, wait, err)
                          : targets_start(page->targets, wait, err)))
        return false;
    struct cdp_session window = page_session(page);
    return browser_clock_measure(&page->browser_clock, &window, wait, err) &&
           interceptor_await(page->interceptor, wait, err);
}

/* With no app named, the HAR's own first page is opened. */
static bool open_replay(struct page *page, struct error *err)
{
    if (!page->options->replay_har)
        return true;
    page->replay = har_replay_open(page->options, err);
    if (!page->replay)
        return false;
    if (page->options->url || har_replay_has_app(page->replay))
        return true;
    page->in_effect.url = (char *)har_replay_first_page(page->replay);
    return page->in_effect.url ||
           error_set(err, ERROR_USAGE, "%s has no page to open: give --url or --root",
                     page->options->replay_har);
}

static bool start(struct page *page, struct wait wait, struct error *err)
{
    const struct page_options *options = page->options;
    const char *rules = options->browser_expose_network;
    if (options->url && options->root)
        return error_set(err, ERROR_USAGE, "give --url or --root, not both");
    if (options->clock == CLOCK_KIND_VIRTUAL && page_is_loaded(options))
        return error_set(err, ERROR_USAGE,
                         "--clock virtual needs a page that tabcap loads: an attached tab's timers "
                         "are running already");
    if (!remote_check_options(options, err) || !http_auth_check(options->http_credentials, err) ||
        !download_folder_check(options->download_dir, err) || !conditions_check(options, err) ||
        (rules && !host_rules_parse(&page->exposed, rules, err)))
        return false;
    if (page_is_loaded(options) && !options->url)
        page->in_effect.url = "about:blank";
    device_fill_options(&page->in_effect);
    page->routes = routes_open(options->routes, err);
    page->init_scripts = page->routes ? init_scripts_open(&options->init_scripts, err) : NULL;
    page->storage = page->init_scripts ? storage_state_open(options, page->log_queue, err) : NULL;
    if (!page->storage || !open_replay(page, err) || !tempdir_create(&page->folder, err))
        return false;
    /* The server only begins here, and starts up side by side with the browser. */
    struct app *app = page->app =
        app_start(options, page->folder.path, (struct app_listener){on_complaint, page}, err);
    return app && (!page->replay || app_await(app, wait, err)) &&
           (page_is_remote(options) ? use_remote_browser : use_own_browser)(page, wait, err) &&
           conditions_start(page->conditions, wait, err) && app_await(app, wait, err) &&
           storage_state_restore(page->storage, page->targets, options->url ? NULL : app->url, wait,
                                 err);
}

struct page *page_open(const struct page_options *options, struct log_queue *log_queue,
                       struct wait wait, struct error *err)
{
    struct page *page = xalloc(sizeof *page);
    *page = (struct page){.options = &page->in_effect,
                          .log_queue = log_queue,
                          .secrets = secret_memory_new(),
                          .leases = LEASES_INITIALIZER,
                          .in_effect = *options};
    if (start(page, wait, err))
        return page;
    if (page->storage)
        storage_state_discard(page->storage);
    page_close(page);
    return NULL;
}

bool page_finish(struct page *page, struct error *err)
{
    if (!page || !page->storage)
        return true;
    if (err->code)
        storage_state_discard(page->storage);
    return storage_state_save(page->storage, err);
}

void page_close(struct page *page)
{
    if (!page)
        return;
    struct error failure = {0};
    if (!page_finish(page, &failure))
        log_queue_write(page->log_queue, LINE_NOTE, "%s", failure.message);
    storage_state_free(page->storage);
    downloads_free(page->downloads);
    cdp_unlisten(page->cdp, page);
    inspector_free(page->inspector);
    input_free(page->input);
    init_scripts_free(page->init_scripts);
    conditions_free(page->conditions);
    endless_loops_free(page->loops);
    certificates_free(page->certificates);
    http_auth_free(page->auth);
    interceptor_free(page->interceptor);
    routes_close(page->routes);
    har_replay_close(page->replay);
    extra_headers_free(page->headers);
    tunnel_free(page->tunnel);
    plain_modules_free(page->modules);
    dialogs_free(page->dialogs);
    requests_free(page->requests);
    logs_free(page->logs);
    page_clock_free(page->clock);
    targets_free(page->targets);
    if (page->cdp && page_is_remote(page->options))
        remote_leave(page->cdp, &page->scope);
    browser_free(page->browser);
    host_rules_free(&page->exposed);
    app_free(page->app);
    tempdir_remove(&page->folder);
    leases_free(&page->leases);
    secret_memory_free(page->secrets);
    free(page);
}
