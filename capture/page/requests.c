#include "capture/page/requests.h"

#include <string.h>

#include "capture/app/app.h"
#include "capture/cdp/targets.h"
#include "capture/page/interceptor.h"
#include "util/json_value.h"
#include "util/text.h"

/* Requests of a page that has gone never finish, so the oldest make way. */
#define MAX_UNFINISHED 4096
#define MAX_URL_BYTES 8000

/* Only handlers touch it. */
struct requests {
    struct cdp *cdp;
    VECTOR(cJSON *) unfinished; /* each as its events carry it */
};

static cJSON **find(const struct requests *requests, const struct cdp_event *event)
{
    const char *id = json_string(event->params, "requestId", "");
    for (size_t i = requests->unfinished.count; i-- > 0;) {
        if (text_equals(requests->unfinished.items[i]->child->valuestring, id))
            return &requests->unfinished.items[i];
    }
    return NULL;
}

static void forget(struct requests *requests, cJSON **request)
{
    cJSON_Delete(*request);
    cJSON **end = requests->unfinished.items + --requests->unfinished.count;
    memmove((void *)request, (void *)(request + 1), (end - request) * sizeof(void *));
}

static cJSON **add(struct requests *requests, const struct cdp_event *event)
{
    if (requests->unfinished.count == MAX_UNFINISHED)
        forget(requests, requests->unfinished.items);
    /* `find` counts on the id being first. */
    VECTOR_PUSH(&requests->unfinished,
                json_make("{requestId:%s}", json_string(event->params, "requestId", "")));
    return &requests->unfinished.items[requests->unfinished.count - 1];
}

static void announce(const struct cdp_event *cause, const char *method, const cJSON *request)
{
    if (json_get(request, "url"))
        cdp_emit_tree(&cause->session, method, request);
}

static void on_request(void *context, const struct cdp_event *event)
{
    const cJSON *params = event->params;
    cJSON **request = find(context, event);
    if (request && json_get(params, "redirectResponse")) {
        json_set(request, "status:%f", json_number(params, "redirectResponse.status", 0));
        announce(event, REQUEST_ENDED, *request);
        forget(context, request);
        request = NULL;
    }
    const char *url = json_string(params, "request.url", "");
    if (text_starts_with(url, "data:") || text_ends_with(url, "/favicon.ico") ||
        app_url_is_ours(url))
        return;
    request = request ? request : add(context, event);
    char *kept = xstrndup(url, MAX_URL_BYTES);
    json_set(request, "url:%s,method:%s,resource:%s", kept,
             json_string(params, "request.method", "GET"), json_string(params, "type", "Other"));
    free(kept);
    announce(event, REQUEST_BEGAN, *request);
}

/* The browser may hold a request up before the renderer has told of it. */
static void on_mocked(void *context, const struct cdp_event *event)
{
    cJSON **request = find(context, event);
    json_set(request ? request : add(context, event), "mocked:%s",
             json_string(event->params, "by", ""));
}

static void on_response(void *context, const struct cdp_event *event)
{
    cJSON **request = find(context, event);
    if (!request)
        return;
    json_set(request, "status:%f", json_number(event->params, "response.status", 0));
    announce(event, REQUEST_ANSWERED, *request);
}

static void on_end(void *context, const struct cdp_event *event)
{
    cJSON **request = find(context, event);
    if (!request)
        return;
    const char *failure = json_string(event->params, "errorText", NULL);
    if (failure)
        json_set(request, "failure:%s",
                 *failure ? failure : json_string(event->params, "blockedReason", "blocked"));
    else
        json_set(request, "sizeBytes:%f", json_number(event->params, "encodedDataLength", 0));
    announce(event, REQUEST_ENDED, *request);
    forget(context, request);
}

static void on_target(void *context, const struct cdp_event *event)
{
    (void)context;
    /* No bodies are kept: they would only swell the renderer. */
    cdp_send(&event->session, "Network.enable", "{maxTotalBufferSize:0,maxResourceBufferSize:0}");
}

struct requests *requests_new(struct cdp *cdp)
{
    static const struct cdp_handler handlers[] = {
        {TARGET_ATTACHED, on_target},
        {"Network.requestWillBeSent", on_request},
        {REQUEST_MOCKED, on_mocked},
        {"Network.responseReceived", on_response},
        {"Network.loadingFinished", on_end},
        {"Network.loadingFailed", on_end},
        {0},
    };
    struct requests *requests = xalloc(sizeof *requests);
    requests->cdp = cdp;
    cdp_listen(cdp, NULL, handlers, requests);
    return requests;
}

void requests_free(struct requests *requests)
{
    if (!requests)
        return;
    cdp_unlisten(requests->cdp, requests);
    for (size_t i = 0; i < requests->unfinished.count; i++)
        cJSON_Delete(requests->unfinished.items[i]);
    free((void *)requests->unfinished.items);
    free(requests);
}
