#include "capture/page/page.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "capture/cdp/closed_network.h"
#include "capture/cdp/remote.h"
#include "capture/cdp/worker_start.h"
#include "capture/net/local_server.h"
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
#include "capture/page/navigation.h"
#include "capture/page/page_scripts.h"
#include "capture/page/requests.h"
#include "capture/page/routes.h"
#include "capture/page/storage_state.h"
#include "capture/page/tunnel.h"
#include "capture/redact/redactor.h"
#include "util/tempdir.h"
#include "util/text.h"

#define MAX_LOADS 4
#define MAX_SIDE 16384
#define SERVER_START_US (10 * SECOND_US)
#define SERVER_RETRY_US (50 * MILLISECOND_US)
#define BUSY_US (500 * MILLISECOND_US)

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
    struct routes *routes;
    struct har_replay *replay; /* may be NULL */
    struct extra_headers *headers;
    struct conditions *conditions;
    struct init_scripts *init_scripts;
    struct http_auth *auth;
    struct certificates *certificates;
    struct endless_loops *loops;
    struct plain_modules *modules;
    struct input *input;
    struct inspector *inspector;
    struct secret_memory *secrets;
    struct leases leases;
    struct page_clock *clock;
    struct browser_clock browser_clock;
    struct page_options in_effect; /* the caller's, with an attached tab's size as it was found */
    struct target_scope scope;
    struct host_rules exposed;
    struct tunnel *tunnel;
    struct storage_state *storage;
};

static bool is_remote(const struct page_options *options)
{
    return options->browser_ws_endpoint || options->external_tab;
}

/* An attached tab is a site that is running already, unless its owner hands it over blank. */
static bool is_loaded(const struct page_options *options)
{
    return options->attach && !(options->external_tab && options->external_tab->blank);
}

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
    if (is_loaded(options))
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
    if (options->clock == CLOCK_KIND_VIRTUAL && is_loaded(options))
        return error_set(err, ERROR_USAGE,
                         "--clock virtual needs a page that tabcap loads: an attached tab's timers "
                         "are running already");
    if (!remote_check_options(options, err) || !http_auth_check(options->http_credentials, err) ||
        !download_folder_check(options->download_dir, err) || !conditions_check(options, err) ||
        (rules && !host_rules_parse(&page->exposed, rules, err)))
        return false;
    if (is_loaded(options) && !options->url)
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
           (is_remote(options) ? use_remote_browser : use_own_browser)(page, wait, err) &&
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

/* Loads the page once, and says whether the server has since outdated what it served. */
static bool load_once(struct page *page, const char *url, bool again, struct wait wait,
                      bool *outdated, struct error *err)
{
    struct app *app = page->app;
    struct target window = targets_window(page->targets);
    char *before = NULL;
    char *after = NULL;
    bool complete = true;
    bool ok =
        app_version(app, wait, &before, err) &&
        navigation_go(&window, again ? NULL : url, page->options->url, wait, &complete, err) &&
        app_version(app, wait, &after, err);
    if (!complete)
        log_queue_write(page->log_queue, LINE_NOTE,
                        "the page is still loading something; going on without it");
    *outdated = after && !text_equals(before, after);
    free(after);
    free(before);
    return ok;
}

/* The origin of `url` gets --http-credentials and --header. */
static bool trust(struct page *page, const char *url, struct wait wait, struct error *err)
{
    http_auth_trust(page->auth, url);
    extra_headers_trust(page->headers, url);
    return !page->options->headers.count || interceptor_await(page->interceptor, wait, err);
}

static bool trust_attached_tab(struct page *page, struct wait wait, struct error *err)
{
    struct cdp_session session = page_session(page);
    cJSON *result;
    bool ok = cdp_call(&session, wait, &result, err, "Target.getTargetInfo", "{}");
    ok = ok && trust(page, json_string(result, "targetInfo.url", ""), wait, err);
    cJSON_Delete(result);
    return ok;
}

/* Leaves time for the browser to say what is wrong, should none come. */
static void await_local_server(const struct page *page, const char *url, struct wait wait)
{
    if (!page->options->url || is_remote(page->options) ||
        (page->replay && !har_replay_has_app(page->replay)) || !local_server_is_absent(url))
        return;
    wait = wait_within(wait, MIN(SERVER_START_US, (wait.deadline_us - clock_now_us()) / 2));
    log_queue_write(page->log_queue, LINE_NOTE, "waiting for the server at --url to start");
    while (wait_sleep(wait, SERVER_RETRY_US, NULL) && local_server_is_absent(url))
        continue;
}

static bool load(struct page *page, struct wait wait, struct error *err)
{
    char *url = app_route_url(page->app, page->options->path);
    await_local_server(page, url, wait);
    bool ok = trust(page, url, wait, err);
    bool outdated = true;
    for (int loads = 0; ok && outdated && loads < MAX_LOADS; loads++)
        ok = load_once(page, url, loads > 0, wait, &outdated, err);
    /* On the virtual clock, a canvas would be blank until time passes. */
    ok = ok && page_clock_step(page->clock, wait, err);
    if (!ok) {
        storage_state_discard(page->storage);
        bool out_of_reach = page->options->browser_ws_endpoint && !page->tunnel &&
                            !page->options->url && strstr(err->message, "ERR_CONNECTION_REFUSED");
        char *shown = redact_url(url, REDACTED);
        error_context(err, "opening %s%s", shown,
                      out_of_reach ? " (a browser on another host needs --browser-expose-network "
                                     "'<loopback>')"
                                   : "");
        free(shown);
    }
    free(url);
    return ok;
}

bool page_load(struct page *page, struct wait wait, struct error *err)
{
    if (!(is_loaded(page->options) ? trust_attached_tab : load)(page, wait, err))
        return false;
    conditions_page_loaded(page->conditions, wait);
    return true;
}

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
    if (page->cdp && is_remote(page->options))
        remote_leave(page->cdp, &page->scope);
    browser_free(page->browser);
    host_rules_free(&page->exposed);
    app_free(page->app);
    tempdir_remove(&page->folder);
    leases_free(&page->leases);
    secret_memory_free(page->secrets);
    free(page);
}
