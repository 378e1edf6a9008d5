/* The first load of a page that page_open has put together. */
#include <string.h>
#include <sys/param.h>

#include "capture/net/local_server.h"
#include "capture/page/conditions.h"
#include "capture/page/extra_headers.h"
#include "capture/page/har_replay.h"
#include "capture/page/http_auth.h"
#include "capture/page/lazy_imports.h"
#include "capture/page/navigation.h"
#include "capture/page/page_state.h"
#include "capture/page/storage_state.h"
#include "capture/redact/redactor.h"
#include "util/text.h"

#define MAX_LOADS 4
#define SERVER_START_US (10 * SECOND_US)
#define SERVER_RETRY_US (50 * MILLISECOND_US)

/* Loads the page once, and says whether the server has since outdated what it served. */
static bool load_once(struct page *page, const char *url, bool again, struct wait wait,
                      bool *outdated, struct error *err)
{
    struct app *app = page->app;
    struct target window = targets_window(page->targets);
    char *before = NULL;
    char *after = NULL;
    bool complete = true;
    struct lazy_imports *imports = lazy_imports_new(&window.session);
    bool ok = app_version(app, wait, &before, err) &&
              navigation_go(&window, again ? NULL : url, page->options->url, wait, &complete, err);
    /* The virtual clock's first step waits for them. */
    if (ok && complete && !page_clock_is_virtual(page->clock))
        complete = lazy_imports_await(imports, wait);
    lazy_imports_free(imports);
    ok = ok && app_version(app, wait, &after, err);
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
    if (!page->options->url || page_is_remote(page->options) ||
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
    if (!(page_is_loaded(page->options) ? trust_attached_tab : load)(page, wait, err))
        return false;
    conditions_page_loaded(page->conditions, wait);
    return true;
}
