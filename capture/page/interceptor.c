#include "capture/page/interceptor.h"

#include <stdio.h>
#include <string.h>

#include "capture/cdp/targets.h"
#include "capture/net/http_header.h"
#include "util/base64.h"
#include "util/json_write.h"
#include "util/mem.h"
#include "util/text.h"

#define PASSED_ON "tabcap.requestPassedOn"
#define CONFIRMATION_US (2 * SECOND_US)

struct interceptor {
    struct cdp *cdp;
    struct interception_rule rules[RULE_COUNT];
    pthread_mutex_t lock;
    char *patterns[RULE_COUNT];
    VECTOR(struct cdp_session) sessions;
    uint64_t version; /* of the patterns and the sessions */
    uint64_t confirmed_version;
};

/* Needs the lock. Returns NULL if there is nothing to enable. */
static struct cdp_request *begin_enabling(const struct interceptor *interceptor,
                                          const struct cdp_session *session)
{
    struct buffer all = {0};
    for (size_t rank = 0; rank < RULE_COUNT; rank++) {
        if (interceptor->patterns[rank])
            buffer_printf(&all, "%s%s", all.size ? "," : "", interceptor->patterns[rank]);
    }
    struct cdp_request *request =
        all.size ? cdp_begin(session, "Fetch.enable", "{handleAuthRequests:%i,patterns:[%p]}",
                             interceptor->patterns[RULE_HTTP_AUTH] != NULL, all.data)
                 : NULL;
    buffer_free(&all);
    return request;
}

static void on_target(void *context, const struct cdp_event *event)
{
    struct interceptor *interceptor = context;
    const char *type = json_string(event->params, "type", "");
    /* The requests of other workers come through their frame's session. */
    if (!text_equals(type, "page") && !text_equals(type, "iframe") &&
        !text_equals(type, "service_worker") && !text_equals(type, "shared_worker"))
        return;
    pthread_mutex_lock(&interceptor->lock);
    VECTOR_PUSH(&interceptor->sessions, event->session);
    struct cdp_request *request = begin_enabling(interceptor, &event->session);
    /* A new target waits for this. One that ran before we came has to confirm it. */
    interceptor->version += request && !json_bool(event->params, "isNew");
    pthread_mutex_unlock(&interceptor->lock);
    if (request)
        cdp_abandon(request);
}

static void on_target_gone(void *context, const struct cdp_event *event)
{
    struct interceptor *interceptor = context;
    pthread_mutex_lock(&interceptor->lock);
    for (size_t i = interceptor->sessions.count; i-- > 0;) {
        struct cdp_session *session = &interceptor->sessions.items[i];
        if (text_equals(session->id, json_string(event->params, "sessionId", "")))
            *session = interceptor->sessions.items[--interceptor->sessions.count];
    }
    pthread_mutex_unlock(&interceptor->lock);
}

static void send_on(const struct paused_request *request)
{
    struct buffer headers = {0};
    const cJSON *header;
    cJSON_ArrayForEach (header, request->changed_headers) {
        json_write(&headers, "%p{name:%s,value:%s}", headers.size ? "," : ",\"headers\":[",
                   header->string, cJSON_GetStringValue(header));
    }
    cdp_send(&request->handle.session, "Fetch.continueRequest", "{requestId:%s%p%p}",
             request->handle.id, buffer_text(&headers), headers.size ? "]" : "");
    buffer_free(&headers);
}

static void offer(const struct interceptor *interceptor, const struct cdp_event *event, size_t rank)
{
    struct paused_request request = {
        .handle = request_handle_of(event),
        .params = event->params,
        .url = json_string(event->params, "request.url", ""),
        .method = json_string(event->params, "request.method", "GET"),
        .type = json_string(event->params, "resourceType", ""),
    };
    bool is_taken = false;
    for (; !is_taken && rank < RULE_COUNT; rank++) {
        const struct interception_rule *rule = &interceptor->rules[rank];
        is_taken = rule->take && rule->take(rule->context, &request);
    }
    if (!is_taken)
        send_on(&request);
    cJSON_Delete(request.changed_headers);
}

static void on_request(void *context, const struct cdp_event *event)
{
    offer(context, event, 0);
}

static void on_passed_on(void *context, const struct cdp_event *event)
{
    struct cdp_event paused = {event->session, event->method, json_get(event->params, "paused")};
    offer(context, &paused, (size_t)json_number(event->params, "from", 0) + 1);
}

struct interceptor *interceptor_new(struct cdp *cdp)
{
    static const struct cdp_handler handlers[] = {
        {TARGET_ATTACHED, on_target},
        {"Target.detachedFromTarget", on_target_gone},
        {"Fetch.requestPaused", on_request},
        {PASSED_ON, on_passed_on},
        {0},
    };
    struct interceptor *interceptor = xalloc(sizeof *interceptor);
    *interceptor = (struct interceptor){.cdp = cdp, .lock = PTHREAD_MUTEX_INITIALIZER};
    cdp_listen(cdp, NULL, handlers, interceptor);
    return interceptor;
}

void interceptor_add_rule(struct interceptor *interceptor, enum interception_rank rank,
                          struct interception_rule rule)
{
    interceptor->rules[rank] = rule;
}

void interceptor_set_patterns(struct interceptor *interceptor, enum interception_rank rank,
                              const char *patterns)
{
    pthread_mutex_lock(&interceptor->lock);
    bool differs = !text_equals(interceptor->patterns[rank] ?: "", patterns);
    xstrset(&interceptor->patterns[rank], *patterns ? patterns : NULL);
    interceptor->version += differs && interceptor->sessions.count;
    for (size_t i = 0; differs && i < interceptor->sessions.count; i++) {
        const struct cdp_session *session = &interceptor->sessions.items[i];
        struct cdp_request *request = begin_enabling(interceptor, session);
        if (request)
            cdp_abandon(request);
        else
            cdp_send(session, "Fetch.disable", "{}");
    }
    pthread_mutex_unlock(&interceptor->lock);
}

bool interceptor_await(struct interceptor *interceptor, struct wait wait, struct error *err)
{
    VECTOR(struct cdp_request *) requests = {0};
    pthread_mutex_lock(&interceptor->lock);
    uint64_t version = interceptor->version;
    bool is_confirmed = version == interceptor->confirmed_version;
    for (size_t i = 0; !is_confirmed && i < interceptor->sessions.count; i++)
        VECTOR_PUSH(&requests, begin_enabling(interceptor, &interceptor->sessions.items[i]));
    pthread_mutex_unlock(&interceptor->lock);

    struct wait patience = wait_within(wait, CONFIRMATION_US);
    for (size_t i = 0; i < requests.count; i++) {
        if (requests.items[i])
            cdp_await(requests.items[i], patience, NULL, NULL);
    }
    free(requests.items);
    if (!wait_check(wait, err))
        return false;
    pthread_mutex_lock(&interceptor->lock);
    if (version > interceptor->confirmed_version)
        interceptor->confirmed_version = version;
    pthread_mutex_unlock(&interceptor->lock);
    return true;
}

void interceptor_free(struct interceptor *interceptor)
{
    if (!interceptor)
        return;
    cdp_unlisten(interceptor->cdp, interceptor);
    for (size_t rank = 0; rank < RULE_COUNT; rank++)
        free(interceptor->patterns[rank]);
    free(interceptor->sessions.items);
    free(interceptor);
}

bool interceptor_pause_all(const struct cdp_session *tab, struct wait wait, struct error *err)
{
    return cdp_call(tab, wait, NULL, err, "Fetch.enable", "{}");
}

/* Paused requests */

struct request_handle request_handle_of(const struct cdp_event *paused)
{
    struct request_handle handle = {paused->session};
    snprintf(handle.id, sizeof handle.id, "%s", json_string(paused->params, "requestId", ""));
    return handle;
}

const cJSON *request_headers(const struct paused_request *request)
{
    return request->changed_headers ?: json_get(request->params, "request.headers");
}

void request_set_header(struct paused_request *request, const char *name, const char *value)
{
    if (!request->changed_headers)
        request->changed_headers = cJSON_Duplicate(request_headers(request), true);
    cJSON_DeleteItemFromObject(request->changed_headers, name);
    cJSON_AddStringToObject(request->changed_headers, name, value);
}

const char *request_header(const struct paused_request *request, const char *name)
{
    return cJSON_GetStringValue(cJSON_GetObjectItem(request_headers(request), name));
}

bool request_read_body(const struct paused_request *request, struct buffer *body)
{
    const cJSON *entries = json_get(request->params, "request.postDataEntries");
    bool whole = entries || !json_bool(request->params, "request.hasPostData");
    const cJSON *entry;
    cJSON_ArrayForEach (entry, entries) {
        const char *bytes = json_string(entry, "bytes", NULL);
        whole = whole && bytes;
        if (whole)
            base64_decode(body, bytes, strlen(bytes));
    }
    return whole;
}

void request_mark_mocked(const struct paused_request *request, const char *by)
{
    const char *id = json_string(request->params, "networkId", NULL);
    if (id)
        cdp_emit(&request->handle.session, REQUEST_MOCKED, "{requestId:%s,by:%s,url:%s}", id, by,
                 request->url);
}

void request_fulfil(const struct request_handle *request, struct request_answer answer)
{
    struct buffer body = {0};
    base64_encode(&body, answer.body ? answer.body : "", answer.body_size);
    /* Without a phrase, Chromium refuses a status that it has no name for. */
    cdp_send(&request->session, "Fetch.fulfillRequest",
             "{requestId:%s,responseCode:%d,responsePhrase:%s,responseHeaders:[%p],body:%s}",
             request->id, answer.status,
             answer.phrase && *answer.phrase ? answer.phrase : http_status_phrase(answer.status),
             answer.headers, buffer_text(&body));
    buffer_free(&body);
}

void request_fail(const struct request_handle *request, const char *reason)
{
    cdp_send(&request->session, "Fetch.failRequest", "{requestId:%s,errorReason:%s}", request->id,
             reason);
}

void request_pass_on(const struct request_handle *request, const char *params,
                     enum interception_rank from)
{
    cdp_emit(&request->session, PASSED_ON, "{from:%d,paused:%p}", (int)from, params);
}
