#include "capture/page/requests.h"

#include <string.h>

#include "capture/app/app.h"
#include "capture/cdp/targets.h"
#include "capture/redact/redactor.h"
#include "trace/har_summary.h"
#include "util/text.h"

/* Requests of a page that has gone never finish, so the oldest make way. */
#define MAX_UNFINISHED 4096
#define MAX_EDITED_MODULES 4096
#define MAX_URL_LENGTH 2000

struct request {
    char *id;
    char *url;
    double status; /* 0 until the response comes */
};

struct requests {
    struct cdp *cdp;
    struct logs *logs;
    VECTOR(struct request) unfinished; /* only handlers touch these */
    pthread_mutex_t lock;
    struct string_list edited_modules;
};

static struct request *find(struct requests *requests, const struct cdp_event *event)
{
    const char *id = json_string(event->params, "requestId", "");
    for (size_t i = requests->unfinished.count; i-- > 0;) {
        if (text_equals(requests->unfinished.items[i].id, id))
            return &requests->unfinished.items[i];
    }
    return NULL;
}

static void forget(struct requests *requests, struct request *request)
{
    if (!request)
        return;
    free(request->id);
    free(request->url);
    const struct request *end = requests->unfinished.items + --requests->unfinished.count;
    memmove(request, request + 1, (end - request) * sizeof *request);
}

static void clear_modules(struct requests *requests)
{
    while (requests->edited_modules.count)
        free(requests->edited_modules.items[--requests->edited_modules.count]);
}

static void on_request(void *context, const struct cdp_event *event)
{
    struct requests *requests = context;
    const char *url = json_string(event->params, "request.url", "");
    forget(requests, find(requests, event));
    /* The browser asks for an icon by itself, and our modules are no business of the page's. */
    if (text_ends_with(url, "/favicon.ico") || strstr(url, APP_RESERVED_PATH))
        return;
    if (requests->unfinished.count == MAX_UNFINISHED)
        forget(requests, requests->unfinished.items);
    VECTOR_PUSH(&requests->unfinished,
                (struct request){xstrdup(json_string(event->params, "requestId", "")),
                                 xstrndup(url, MAX_URL_LENGTH)});

    pthread_mutex_lock(&requests->lock);
    if (text_equals(json_string(event->params, "type", ""), "Script") && strstr(url, "?t=")) {
        if (requests->edited_modules.count == MAX_EDITED_MODULES)
            clear_modules(requests);
        VECTOR_PUSH(&requests->edited_modules, xstrdup(url));
    }
    pthread_mutex_unlock(&requests->lock);
}

static void on_response(void *context, const struct cdp_event *event)
{
    struct requests *requests = context;
    struct request *request = find(requests, event);
    double status = json_number(event->params, "response.status", 0);
    if (request)
        request->status = status;
    if (!request || status < 400)
        return;
    char *type = xasprintf("http %.0f", status);
    char *url = redact_url(request->url, REDACTED);
    logs_add(requests->logs, &event->session, type, url, NULL);
    free(url);
    free(type);
}

static void on_end(void *context, const struct cdp_event *event)
{
    struct requests *requests = context;
    struct request *request = find(requests, event);
    const char *reason = json_string(event->params, "errorText", NULL);
    if (request && request->status < 400 && har_broke_off(request->status, reason)) {
        char *url = redact_url(request->url, REDACTED);
        char *text =
            xasprintf("%s %s", url,
                      *reason ? reason : json_string(event->params, "blockedReason", "blocked"));
        logs_add(requests->logs, &event->session, "request failed", text, NULL);
        free(text);
        free(url);
    }
    forget(requests, request);
}

static void on_target(void *context, const struct cdp_event *event)
{
    (void)context;
    /* No bodies are kept: they would only swell the renderer. */
    cdp_send(&event->session, "Network.enable", "{maxTotalBufferSize:0,maxResourceBufferSize:0}");
}

struct requests *requests_new(struct cdp *cdp, struct logs *logs)
{
    static const struct cdp_handler handlers[] = {
        {TARGET_ATTACHED, on_target},
        {"Network.requestWillBeSent", on_request},
        {"Network.responseReceived", on_response},
        {"Network.loadingFinished", on_end},
        {"Network.loadingFailed", on_end},
        {0},
    };
    struct requests *requests = xalloc(sizeof *requests);
    *requests = (struct requests){cdp, logs, .lock = PTHREAD_MUTEX_INITIALIZER};
    cdp_listen(cdp, NULL, handlers, requests);
    return requests;
}

char *requests_module_url(struct requests *requests, const char *url)
{
    char *prefix = xasprintf("%s?t=", url);
    char *found = NULL;
    pthread_mutex_lock(&requests->lock);
    for (size_t i = requests->edited_modules.count; !found && i-- > 0;) {
        if (text_starts_with(requests->edited_modules.items[i], prefix))
            found = xstrdup(requests->edited_modules.items[i]);
    }
    pthread_mutex_unlock(&requests->lock);
    free(prefix);
    return found;
}

void requests_free(struct requests *requests)
{
    if (!requests)
        return;
    cdp_unlisten(requests->cdp, requests);
    while (requests->unfinished.count)
        forget(requests, &requests->unfinished.items[requests->unfinished.count - 1]);
    clear_modules(requests);
    free(requests->unfinished.items);
    free(requests->edited_modules.items);
    free(requests);
}
