#include "capture/page/tunnel.h"

#include <string.h>
#include <strings.h>

#include "capture/net/http_client.h"
#include "util/base64.h"
#include "util/embed.h"
#include "util/json_write.h"
#include "util/queue.h"
#include "util/text.h"
#include "util/thread.h"

EMBED(quiet_vite_source, "capture/page/quiet_vite.js");

#define ADMISSION_US (10 * SECOND_US)

struct tunnel {
    struct cdp *cdp;
    struct targets *targets;
    const struct host_rules *rules;
    const struct app *app;
    struct log_queue *log_queue;
    struct http_client *client;
    bool any_certificate;
    struct buffer patterns; /* for Fetch.enable */
    struct queue *newcomers;
    atomic_int unadmitted;
    struct thread thread;
    struct cancel closing;
};

/* A request that the browser holds until we answer it. */
struct paused {
    struct log_queue *log_queue;
    struct cdp_session session;
    char *id;
    char *authority;
};

static void refuse(const struct paused *paused, const char *reason)
{
    log_queue_write(paused->log_queue, LINE_NOTE, "--browser-expose-network: a request to %s: %s",
                    paused->authority, reason);
    cdp_send(&paused->session, "Fetch.failRequest", "{requestId:%s,errorReason:'ConnectionFailed'}",
             paused->id);
}

static void fulfil(const struct paused *paused, const struct http_response *response)
{
    struct buffer headers = {0};
    struct buffer body = {0};
    for (size_t i = 0; i < response->headers.count; i++) {
        const struct http_header *header = &response->headers.items[i];
        json_write_separator(&headers);
        json_write(&headers, "{name:%s,value:%s}", header->name, header->value);
    }
    base64_encode(&body, buffer_text(&response->body), response->body.size);
    cdp_send(&paused->session, "Fetch.fulfillRequest",
             "{requestId:%s,responseCode:%d,responsePhrase:%s,responseHeaders:[%p],body:%s}",
             paused->id, response->status, response->phrase, buffer_text(&headers),
             buffer_text(&body));
    buffer_free(&body);
    buffer_free(&headers);
}

static void on_answer(void *context, struct http_response *response, const struct error *failure)
{
    struct paused *paused = context;
    if (response)
        fulfil(paused, response);
    else if (failure->code != ERROR_CANCELLED)
        refuse(paused, failure->message);
    free(paused->id);
    free(paused->authority);
    free(paused);
}

static bool copy_headers(const cJSON *request, struct endpoint *to, struct error *err)
{
    static const char *const ours[] = {"Host", "Connection", "Content-Length", "Transfer-Encoding",
                                       "Accept-Encoding"};
    const cJSON *headers = json_get(request, "headers");
    const cJSON *header;
    cJSON_ArrayForEach (header, headers) {
        bool wanted = header->string && cJSON_IsString(header);
        for (size_t i = 0; wanted && i < COUNT_OF(ours); i++)
            wanted = strcasecmp(header->string, ours[i]) != 0;
        if (wanted && !endpoint_add_header(to, header->string, header->valuestring, err))
            return false;
    }
    /* The browser does not unpack a body that we hand it. */
    return endpoint_add_header(to, "Accept-Encoding", "identity", err);
}

static bool copy_body(const cJSON *request, struct buffer *body, struct error *err)
{
    const cJSON *entries = json_get(request, "postDataEntries");
    bool whole = entries || !json_bool(request, "hasPostData");
    const cJSON *entry;
    cJSON_ArrayForEach (entry, entries) {
        const char *bytes = json_string(entry, "bytes", NULL);
        whole = whole && bytes;
        if (whole)
            base64_decode(body, bytes, strlen(bytes));
    }
    return whole ||
           error_set(err, ERROR_BROWSER, "an upload of a file or stream cannot be carried");
}

static void carry(struct tunnel *tunnel, const struct cdp_event *event, const struct endpoint *to)
{
    const cJSON *request = json_get(event->params, "request");
    struct paused *paused = xalloc(sizeof *paused);
    *paused = (struct paused){tunnel->log_queue, event->session,
                              xstrdup(json_string(event->params, "requestId", "")),
                              xstrdup(to->authority)};
    struct http_request copy = {json_string(request, "method", "GET"), endpoint_copy(to),
                                .receive = on_answer, .context = paused};
    copy.endpoint.any_certificate = tunnel->any_certificate || host_is_loopback(to->host);
    /* Browsers take these names for loopback, but a resolver might ask the network. */
    if (text_ends_with(to->host, ".localhost"))
        xstrset(&copy.endpoint.host, "localhost");
    struct error failure = {0};
    if (text_equals(json_string(request, "headers.Accept", ""), "text/event-stream"))
        error_set(&failure, ERROR_BROWSER, "an event stream cannot be carried");
    if (strpbrk(copy.method, " \r\n"))
        error_set(&failure, ERROR_BROWSER, "its method is malformed");
    if (!failure.code && copy_headers(request, &copy.endpoint, &failure) &&
        copy_body(request, &copy.body, &failure))
        http_client_send_take(tunnel->client, &copy);
    else
        on_answer(paused, NULL, &failure);
    buffer_free(&copy.body);
    endpoint_free(&copy.endpoint);
}

static void on_request(void *context, const struct cdp_event *event)
{
    struct tunnel *tunnel = context;
    struct endpoint to = {0};
    bool allowed = endpoint_parse(&to, json_string(event->params, "request.url", ""), NULL) &&
                   !to.websocket && host_rules_allow(tunnel->rules, to.host, to.port);
    /* Where no server compiles scripts, plain_modules.c answers these, next in line. */
    bool is_module = !app_compiles(tunnel->app) && text_starts_with(to.path, APP_RESERVED_PATH);
    if (allowed && !is_module)
        carry(tunnel, event, &to);
    else
        cdp_send(&event->session, "Fetch.continueRequest", "{requestId:%s}",
                 json_string(event->params, "requestId", ""));
    endpoint_free(&to);
}

static void on_service_worker(void *context, const struct cdp_event *event);

/* Takes a session that is the tunnel's alone, since a session has one set of patterns. */
static struct cdp_request *begin_intercepting(struct tunnel *tunnel,
                                              const struct cdp_session *session)
{
    static const struct cdp_handler handlers[] = {
        {"Fetch.requestPaused", on_request},
        {"Target.attachedToTarget", on_service_worker},
        {0},
    };
    cdp_claim(tunnel->cdp, session->id, handlers, tunnel);
    return cdp_begin(session, "Fetch.enable", "{patterns:[%p]}", tunnel->patterns.data);
}

static void on_service_worker(void *context, const struct cdp_event *event)
{
    struct target worker = {
        cdp_session(event->session.cdp, json_string(event->params, "sessionId", "?"))};
    cdp_abandon(begin_intercepting(context, &worker.session));
    targets_resume(&worker);
}

/* Resumes the target. */
static void intercept(struct tunnel *tunnel, const struct target *target)
{
    struct wait wait = wait_within((struct wait){INT64_MAX, &tunnel->closing}, ADMISSION_US);
    struct cdp_session session;
    if (!cdp_attach(tunnel->cdp, target->id, wait, &session, NULL)) {
        targets_resume(target);
        return;
    }
    struct cdp_request *request = begin_intercepting(tunnel, &session);
    /* A service worker's script waits only for those who attach to it through its frame. */
    cdp_send(&session, "Target.setAutoAttach",
             "{autoAttach:true,waitForDebuggerOnStart:true,flatten:true,"
             "filter:[{type:'service_worker'}]}");
    /* The browser takes commands in order, but only a running renderer confirms this one. */
    targets_resume(target);
    cdp_await(request, wait, NULL, NULL);
}

static void admit_newcomers(void *context)
{
    struct tunnel *tunnel = context;
    for (struct target *target; (target = queue_pop(tunnel->newcomers, UNTIL_CLOSED));) {
        intercept(tunnel, target);
        atomic_fetch_sub(&tunnel->unadmitted, 1);
        free(target);
    }
}

static void on_newcomer(void *context, const struct target *target)
{
    struct tunnel *tunnel = context;
    /* Their frames see to these. */
    if (text_equals(target->type, "worker") || text_equals(target->type, "service_worker")) {
        targets_resume(target);
        return;
    }
    if (app_compiles(tunnel->app))
        cdp_send(&target->session, "Page.addScriptToEvaluateOnNewDocument", "{source:%s}",
                 quiet_vite_source);
    struct target *copy = xalloc(sizeof *copy);
    *copy = *target;
    atomic_fetch_add(&tunnel->unadmitted, 1);
    queue_push_take(tunnel->newcomers, copy, 0);
}

/* These only spare most other requests the trip here: the rules decide. */
static void write_patterns(struct buffer *out, const struct host_rules *rules)
{
    static const char *const loopback[] = {"localhost", "127.", "::1"};
    for (size_t i = 0; i < rules->all.count; i++) {
        const char *host = rules->all.items[i].pattern;
        for (size_t j = 0; j < (host ? 1 : COUNT_OF(loopback)); j++) {
            char *pattern = xasprintf("http*://*%s*", host ? host : loopback[j]);
            json_write_separator(out);
            json_write(out, "{urlPattern:%s}", pattern);
            free(pattern);
        }
    }
}

struct tunnel *tunnel_new(struct cdp *cdp, struct targets *targets, const struct host_rules *rules,
                          const struct app *app, bool any_certificate, struct log_queue *log_queue,
                          struct error *err)
{
    struct http_client *client = http_client_new(true, err);
    if (!client)
        return NULL;
    struct tunnel *tunnel = xalloc(sizeof *tunnel);
    *tunnel = (struct tunnel){cdp, targets, rules, app, log_queue, client, any_certificate};
    write_patterns(&tunnel->patterns, rules);
    tunnel->newcomers = queue_new(SIZE_MAX, free);
    thread_start(&tunnel->thread, "tabcap-tunnel", admit_newcomers, tunnel);
    targets_set_gate(targets, (struct target_gate){on_newcomer, tunnel});
    return tunnel;
}

bool tunnel_await(struct tunnel *tunnel, struct wait wait, struct error *err)
{
    while (atomic_load(&tunnel->unadmitted) > 0) {
        if (!wait_sleep(wait, MILLISECOND_US, err))
            return false;
    }
    return true;
}

void tunnel_free(struct tunnel *tunnel)
{
    if (!tunnel)
        return;
    targets_set_gate(tunnel->targets, (struct target_gate){0});
    cancel_request(&tunnel->closing);
    queue_close(tunnel->newcomers);
    thread_join(&tunnel->thread);
    cdp_unlisten(tunnel->cdp, tunnel);
    http_client_free(tunnel->client);
    queue_free(tunnel->newcomers);
    buffer_free(&tunnel->patterns);
    free(tunnel);
}
