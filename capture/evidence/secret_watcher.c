#include "capture/evidence/secret_watcher.h"

#include "capture/page/extra_headers.h"
#include "capture/page/injection.h"
#include "capture/page/logs.h"
#include "capture/page/remote_value.h"
#include "capture/redact/redact_file.h"
#include "util/embed.h"
#include "util/files.h"
#include "util/url.h"

EMBED(secret_watcher_source, "capture/evidence/secret_watcher.js");

#define COOKIES_WAIT_US (2 * SECOND_US)

struct secret_watcher {
    struct page *page;
    enum watch_level level;
    struct injection *injection;
};

static void learn(const struct secret_watcher *watcher, const char *text, struct place place)
{
    if (text)
        secret_memory_learn(page_secrets(watcher->page), text, place);
}

/* A HAR has these too, but may fail to be saved, and covers only its own capture. */
static void on_network(void *context, const struct cdp_event *event)
{
    static const char *const places[] = {"headers", "request.headers", "response.headers",
                                         "redirectResponse.headers"};
    static const char *const sent[] = {"url", "request.url", "request.urlFragment",
                                       "request.postData"};
    for (size_t i = 0; i < COUNT_OF(sent); i++)
        learn(context, json_string(event->params, sent[i], NULL), (struct place){ORIGIN_SENT});
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const cJSON *headers = json_get(event->params, places[i]);
        const cJSON *header;
        cJSON_ArrayForEach (header, headers) {
            if (header->string)
                learn(context, cJSON_GetStringValue(header),
                      (struct place){ORIGIN_DATA, PLACE_HEADER, span_of(header->string)});
        }
    }
}

static void on_log_line(void *context, const struct cdp_event *event)
{
    learn(context, json_string(event->params, "text", NULL), (struct place){ORIGIN_DATA});
}

static struct place storage_place(const char *name)
{
    return (struct place){ORIGIN_DATA, PLACE_FIELD, span_of(name)};
}

static void on_storage(void *context, const struct cdp_event *event)
{
    learn(context, json_string(event->params, "newValue", NULL),
          storage_place(json_string(event->params, "key", "")));
}

static void on_report(void *context, const struct cdp_event *event)
{
    struct secret_watcher *watcher = context;
    if (!text_equals(json_string(event->params, "name", NULL), injection_id(watcher->injection)))
        return;
    cJSON *report = remote_parse_payload(event->params);
    const char *name = json_string(report, "name", "");
    const char *value = json_string(report, "value", "");
    if (text_equals(json_string(report, "kind", NULL), "field"))
        secret_memory_enter(page_secrets(watcher->page), json_number(report, "field", 0), name,
                            value);
    else
        learn(watcher, value, storage_place(name));
    cJSON_Delete(report);
}

static void switch_storage_events(const struct cdp_session *session, const char *type, bool on)
{
    if (text_equals(type, "page") || text_equals(type, "iframe"))
        cdp_send(session, on ? "DOMStorage.enable" : "DOMStorage.disable", "{}");
}

static void on_target(void *context, const struct cdp_event *event)
{
    (void)context;
    switch_storage_events(&event->session, json_string(event->params, "type", ""), true);
}

static void switch_all_storage_events(const struct page *page, bool on)
{
    size_t count;
    struct target *targets = targets_list(page_targets(page), &count);
    for (size_t i = 0; i < count; i++)
        switch_storage_events(&targets[i].session, targets[i].type, on);
    free(targets);
}

struct secret_watcher *secret_watcher_start(struct page *page, enum watch_level level)
{
    static const struct cdp_handler always[] = {
        {"Network.requestWillBeSent", on_network},
        {"Network.requestWillBeSentExtraInfo", on_network},
        {"Network.responseReceived", on_network},
        {"Network.responseReceivedExtraInfo", on_network},
        {"Network.webSocketCreated", on_network},
        {"Network.webSocketWillSendHandshakeRequest", on_network},
        {"Network.webSocketHandshakeResponseReceived", on_network},
        {"Page.navigatedWithinDocument", on_network},
        {"Runtime.bindingCalled", on_report},
        {LOG_LINE, on_log_line},
        {0},
    };
    static const struct cdp_handler in_capture[] = {
        {"DOMStorage.domStorageItemAdded", on_storage},
        {"DOMStorage.domStorageItemUpdated", on_storage},
        {TARGET_ATTACHED, on_target},
        {0},
    };
    struct secret_watcher *watcher = xalloc(sizeof *watcher);
    const char *settings = level == WATCH_BUNDLE ? "{\"covers\":true}" : "{\"covers\":false}";
    *watcher = (struct secret_watcher){
        page, level, injection_new_with_fields("tabcap.secrets", secret_watcher_source, settings)};
    cdp_listen(page_cdp(page), NULL, always, watcher);
    if (level >= WATCH_CAPTURE) {
        cdp_listen(page_cdp(page), NULL, in_capture, watcher);
        switch_all_storage_events(page, true);
    }
    injection_start(watcher->injection, page);
    return watcher;
}

/* For those that a script has set and no request has carried. */
static void read_cookies(const struct secret_watcher *watcher)
{
    struct cdp_session window = page_session(watcher->page);
    cJSON *result;
    cdp_call(&window, wait_for(COOKIES_WAIT_US), &result, NULL, "Network.getCookies", "{}");
    const cJSON *cookies = json_get(result, "cookies");
    const cJSON *cookie;
    cJSON_ArrayForEach (cookie, cookies)
        learn(watcher, json_string(cookie, "value", NULL),
              (struct place){ORIGIN_DATA, PLACE_COOKIE, span_of(json_string(cookie, "name", ""))});
    cJSON_Delete(result);
}

void secret_watcher_stop(struct secret_watcher *watcher)
{
    if (!watcher)
        return;
    /* As the script is removed, it reports what fields and storage hold. */
    injection_stop(watcher->injection);
    cdp_unlisten(page_cdp(watcher->page), watcher);
    if (watcher->level >= WATCH_CAPTURE)
        switch_all_storage_events(watcher->page, false);
    if (watcher->level >= WATCH_SAVE)
        read_cookies(watcher);
    injection_free(watcher->injection);
    free(watcher);
}

/* Options */

bool endpoint_is_secret(const char *endpoint)
{
    struct url url = url_split(endpoint);
    bool is_secret = url.userinfo || url.query || strlen(url.path) > 1;
    url_free(&url);
    return is_secret;
}

static void learn_text(struct secrets *secrets, const char *text)
{
    if (text)
        learn_secrets(secrets, span_of(text), (struct place){ORIGIN_SENT});
}

void learn_option_secrets(struct secrets *secrets, const struct page_options *options)
{
    learn_text(secrets, options->url);
    learn_text(secrets, options->path);
    learn_text(secrets, options->browser_ws_endpoint);
    if (options->browser_ws_endpoint && endpoint_is_secret(options->browser_ws_endpoint))
        secrets_add_given(secrets, "--browser-ws-endpoint", options->browser_ws_endpoint,
                          REASON_OPTION);
    for (size_t i = 0; i < options->browser_headers.count; i++) {
        struct span value = span_of(options->browser_headers.items[i]);
        struct span name = span_take_until(&value, ':');
        learn_secrets(secrets, value, (struct place){ORIGIN_SENT, PLACE_HEADER, name});
    }
    extra_headers_learn(&options->headers, secrets);
    const char *colon = options->http_credentials ? strchr(options->http_credentials, ':') : NULL;
    if (colon)
        secrets_add_given(secrets, "--http-credentials", colon + 1, REASON_OPTION);
    for (size_t i = 0; i < options->browser_args.count; i++)
        learn_text(secrets, options->browser_args.items[i]);
    /* The page reports a file that cannot be read. */
    if (options->storage_state && files_is_regular(options->storage_state))
        learn_file_secrets(secrets, options->storage_state, CONTENT_JSON, NULL, NULL);
}
