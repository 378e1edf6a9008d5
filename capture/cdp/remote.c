#include "capture/cdp/remote.h"

#include <stdio.h>
#include <string.h>

#include "capture/cdp/websocket_transport.h"
#include "capture/net/http_client.h"
#include "util/text.h"
#include "util/url.h"

#define CONNECT_US (45 * SECOND_US)
#define CLOSE_US (3 * SECOND_US)
#define MAX_LISTED_TABS 10
/* What a window has above its page. */
#define TOOLBAR_HEIGHT 144
/* What a Playwright server answers to a plain request, and its error for a command of CDP. */
#define PLAYWRIGHT_PAGE "Running"
#define PLAYWRIGHT_ERROR "Browser.getVersion: failed"
#define NOT_CDP "does not speak the DevTools protocol (CDP), nor that of a Playwright server"

/* Whether an option would have us load the tab, or change its size or its cookies. */
static bool changes_tab(const struct page_options *options)
{
    struct option_values values;
    option_values_init(&values, &page_option_group);
    const struct page_options *usual = values.fields;
    bool resizes = options->viewport.width != usual->viewport.width ||
                   options->viewport.height != usual->viewport.height ||
                   options->device_scale_factor != usual->device_scale_factor;
    option_values_free(&values);
    return resizes || options->device || options->touch || options->url || options->root ||
           options->config || options->path || options->storage_state;
}

bool remote_check_options(const struct page_options *options, struct error *err)
{
    if (options->external_tab)
        return true;
    const char *dependent = options->attach                  ? "--attach"
                            : options->browser_headers.count ? "--browser-header"
                                                             : NULL;
    if (dependent && !options->browser_ws_endpoint)
        return error_set(err, ERROR_USAGE, "%s needs --browser-ws-endpoint", dependent);
    if (options->attach && options->download_dir)
        return error_set(err, ERROR_USAGE,
                         "an attached tab saves downloads where its browser does, so --attach does "
                         "not go with --download-dir");
    return !options->attach || !changes_tab(options) ||
           error_set(err, ERROR_USAGE,
                     "--attach takes a tab as it is, so it goes with none of --url, --root, "
                     "--config, --path, --device, --viewport, --device-scale-factor, --touch and "
                     "--storage-state");
}

/* Keeps the endpoint's query, which may be its token, unless `url` has its own. */
static void set_path(struct endpoint *endpoint, const char *url)
{
    struct url parts = url_split(url);
    const char *old_query = strchr(endpoint->path, '?');
    const char *query = parts.query ? parts.query : old_query ? old_query + 1 : NULL;
    char *path =
        xasprintf("%s%s%s", *parts.path ? parts.path : "/", query ? "?" : "", query ? query : "");
    free(endpoint->path);
    endpoint->path = path;
    url_free(&parts);
}

/* Takes only the path. A browser behind a port mapping names a host that we cannot reach, and the
 * user's headers are for the host that they gave. */
static bool read_version(struct endpoint *endpoint, struct http_response *response,
                         const char *name, struct error *err)
{
    struct buffer *body = &response->body;
    if (strstr(buffer_text(body), "Host header is specified"))
        return error_set(err, ERROR_BROWSER,
                         "%s answers only to an IP address or localhost: give one, or add "
                         "--browser-header 'Host: localhost'",
                         name);
    if (response->status != 200 && response->status != 404)
        return error_set(err, ERROR_BROWSER, "%s refused the connection with HTTP status %d", name,
                         response->status);
    cJSON *version = body->size ? json_parse(body->data, body->size) : NULL;
    const char *url = json_string(version, "webSocketDebuggerUrl", "");
    struct endpoint announced = {0};
    endpoint->websocket = endpoint_parse(&announced, url, NULL);
    if (endpoint->websocket)
        set_path(endpoint, url);
    endpoint_free(&announced);
    cJSON_Delete(version);
    return endpoint->websocket || error_set(err, ERROR_BROWSER, "%s " NOT_CDP, name);
}

/* Turns an http endpoint into the WebSocket that its /json/version names. */
static bool discover(struct endpoint *endpoint, const char *name, struct wait wait,
                     bool *playwright, struct error *err)
{
    char *folder = xstrndup(endpoint->path, strcspn(endpoint->path, "?"));
    char *path = xasprintf("%s%sjson/version", folder, text_ends_with(folder, "/") ? "" : "/");
    if (!strstr(folder, "/json/version"))
        set_path(endpoint, path);
    struct http_response response = {0};
    bool ok = http_get(endpoint, wait, &response, err)
                  ? read_version(endpoint, &response, name, err)
                  : error_context(err, "%s cannot be reached", name);
    *playwright = text_equals(buffer_text(&response.body), PLAYWRIGHT_PAGE);
    http_response_free(&response);
    free(path);
    free(folder);
    return ok;
}

static bool greet(struct cdp *cdp, const char *name, struct wait wait, char **version,
                  bool *playwright, struct error *err)
{
    struct cdp_session root = cdp_session(cdp, "");
    struct error failure = {0};
    cJSON *result;
    cdp_call(&root, wait, &result, &failure, "Browser.getVersion", "{}");
    xstrset(version, json_string(result, "product", NULL));
    cJSON_Delete(result);
    if (*version)
        return true;
    if (failure.code == ERROR_TIMEOUT || failure.code == ERROR_CANCELLED)
        return error_set(err, failure.code, "connecting to %s: %s", name, failure.message);
    *playwright = text_equals(failure.message, PLAYWRIGHT_ERROR);
    return cdp_check(&root, err) && error_set(err, ERROR_BROWSER, "%s " NOT_CDP, name);
}

struct cdp *remote_connect(const struct page_options *options, struct wait wait, char **name,
                           char **version, bool *playwright, struct error *err)
{
    struct endpoint endpoint = {0};
    struct transport *transport = NULL;
    wait = wait_within(wait, CONNECT_US);
    if (endpoint_of_browser(&endpoint, options->browser_ws_endpoint, &options->browser_headers,
                            err)) {
        *name = xasprintf("the browser at %s", endpoint.authority);
        if (endpoint.websocket || discover(&endpoint, *name, wait, playwright, err))
            transport = websocket_transport_new_take(&endpoint, err);
    }
    endpoint_free(&endpoint);
    struct cdp *cdp = transport ? cdp_new_take(transport, *name) : NULL;
    if (!cdp || greet(cdp, *name, wait, version, playwright, err))
        return cdp;
    cdp_free(cdp);
    return NULL;
}

bool remote_open_context(struct cdp *cdp, struct dimensions size, struct wait wait,
                         struct target_scope *scope, struct error *err)
{
    struct cdp_session root = cdp_session(cdp, "");
    cJSON *result;
    if (!cdp_call(&root, wait, &result, err, "Target.createBrowserContext",
                  "{disposeOnDetach:true}"))
        return error_context(err, "opening a context of our own (where a browser has none to give, "
                                  "as in Electron, use --attach)");
    snprintf(scope->context_id, CDP_ID_SIZE, "%s", json_string(result, "browserContextId", "?"));
    cJSON_Delete(result);
    return cdp_call(&root, wait, NULL, err, "Target.createTarget",
                    "{url:'about:blank',browserContextId:%s,newWindow:true,width:%d,height:%d}",
                    scope->context_id, size.width, size.height + TOOLBAR_HEIGHT);
}

static bool is_tab(const cJSON *info, const char *text)
{
    const char *url = json_string(info, "url", "");
    return text_equals(json_string(info, "type", ""), "page") && !json_get(info, "subtype") &&
           !text_starts_with(url, "devtools:") &&
           (strcasestr(url, text) || strcasestr(json_string(info, "title", ""), text));
}

/* Counts the tabs that match, and lists the first few. Gives the last one in `*found`. */
static int list_tabs(const cJSON *infos, const char *text, const cJSON **found, struct buffer *list)
{
    int count = 0;
    const cJSON *info;
    cJSON_ArrayForEach (info, infos) {
        if (!is_tab(info, text))
            continue;
        *found = info;
        /* A query may hold a token. */
        const char *url = json_string(info, "url", "");
        char *place = xstrndup(url, strcspn(url, "?#"));
        if (++count <= MAX_LISTED_TABS)
            buffer_printf(list, "\n  \"%.60s\" %.100s", json_string(info, "title", ""), place);
        free(place);
    }
    return count;
}

bool remote_find_tab(struct cdp *cdp, const char *text, struct wait wait,
                     struct target_scope *scope, struct error *err)
{
    struct cdp_session root = cdp_session(cdp, "");
    cJSON *result;
    if (!cdp_call(&root, wait, &result, err, "Target.getTargets", "{}"))
        return false;
    const cJSON *infos = json_get(result, "targetInfos");
    const cJSON *tab = NULL;
    struct buffer list = {0};
    int count = list_tabs(infos, text, &tab, &list);
    if (count == 1) {
        snprintf(scope->tab_id, CDP_ID_SIZE, "%s", json_string(tab, "targetId", "?"));
    } else if (count > 1) {
        error_set(err, ERROR_USAGE,
                  "--attach: %d tabs match, so give text that only one has in its URL or title:%s",
                  count, list.data);
    } else if (list_tabs(infos, "", &tab, &list)) {
        error_set(err, ERROR_USAGE, "--attach: no tab has \"%s\" in its URL or title:%s", text,
                  list.data);
    } else {
        error_set(err, ERROR_BROWSER, "--attach: the browser has no tab");
    }
    buffer_free(&list);
    cJSON_Delete(result);
    return count == 1;
}

void remote_leave(struct cdp *cdp, const struct target_scope *scope)
{
    struct cdp_session root = cdp_session(cdp, "");
    /* Either reply also shows that all we sent has arrived, such as the release of a key. */
    if (*scope->context_id)
        cdp_call(&root, wait_for(CLOSE_US), NULL, NULL, "Target.disposeBrowserContext",
                 "{browserContextId:%s}", scope->context_id);
    else
        cdp_call(&root, wait_for(CLOSE_US), NULL, NULL, "Browser.getVersion", "{}");
}
