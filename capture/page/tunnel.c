#include "capture/page/tunnel.h"

#include <string.h>
#include <strings.h>

#include "capture/net/http_client.h"
#include "capture/page/init_scripts.h"
#include "util/embed.h"
#include "util/json_write.h"
#include "util/text.h"

EMBED(quiet_vite_source, "capture/page/quiet_vite.js");

struct tunnel {
    struct cdp *cdp;
    const struct host_rules *rules;
    struct log_queue *log_queue;
    struct http_client *client;
    bool any_certificate;
};

/* A request that the browser holds until we answer it. */
struct paused {
    struct log_queue *log_queue;
    struct request_handle request;
    char *authority;
};

static void refuse(const struct paused *paused, const char *reason)
{
    log_queue_write(paused->log_queue, LINE_NOTE, "--browser-expose-network: a request to %s: %s",
                    paused->authority, reason);
    request_fail(&paused->request, "ConnectionFailed");
}

static void fulfil(const struct paused *paused, const struct http_response *response)
{
    struct buffer headers = {0};
    for (size_t i = 0; i < response->headers.count; i++) {
        const struct http_header *header = &response->headers.items[i];
        json_write_separator(&headers);
        json_write(&headers, "{name:%s,value:%s}", header->name, header->value);
    }
    request_fulfil(&paused->request, (struct request_answer){
                                         response->status, response->phrase, buffer_text(&headers),
                                         response->body.data, response->body.size});
    buffer_free(&headers);
}

static void on_answer(void *context, struct http_response *response, const struct error *failure)
{
    struct paused *paused = context;
    if (response)
        fulfil(paused, response);
    else if (failure->code != ERROR_CANCELLED)
        refuse(paused, failure->message);
    free(paused->authority);
    free(paused);
}

static bool copy_header(struct endpoint *to, const char *name, const char *value, struct error *err)
{
    static const char *const ours[] = {"Host", "Connection", "Content-Length", "Transfer-Encoding",
                                       "Accept-Encoding"};
    bool wanted = name && value;
    for (size_t i = 0; wanted && i < COUNT_OF(ours); i++)
        wanted = strcasecmp(name, ours[i]) != 0;
    return !wanted || endpoint_add_header(to, name, value, err);
}

static bool copy_headers(const struct paused_request *request, struct endpoint *to,
                         struct error *err)
{
    bool ok = true;
    const cJSON *headers = request_headers(request);
    const cJSON *header;
    cJSON_ArrayForEach (header, headers)
        ok = ok && copy_header(to, header->string, cJSON_GetStringValue(header), err);
    return ok;
}

static void carry(struct tunnel *tunnel, const struct paused_request *request,
                  const struct endpoint *to)
{
    struct paused *paused = xalloc(sizeof *paused);
    *paused = (struct paused){tunnel->log_queue, request->handle, xstrdup(to->authority)};
    struct http_request copy = {request->method, endpoint_copy(to), .receive = on_answer,
                                .context = paused};
    copy.endpoint.any_certificate = tunnel->any_certificate || host_is_loopback(to->host);
    /* Browsers take these names for loopback, but a resolver might ask the network. */
    if (text_ends_with(to->host, ".localhost"))
        xstrset(&copy.endpoint.host, "localhost");
    struct error failure = {0};
    if (text_equals(request_header(request, "Accept"), "text/event-stream"))
        error_set(&failure, ERROR_BROWSER, "an event stream cannot be carried");
    if (strpbrk(copy.method, " \r\n"))
        error_set(&failure, ERROR_BROWSER, "its method is malformed");
    if (!request_read_body(request, &copy.body))
        error_set(&failure, ERROR_BROWSER, "an upload of a file or stream cannot be carried");
    if (!failure.code && copy_headers(request, &copy.endpoint, &failure))
        http_client_send_take(tunnel->client, &copy);
    else
        on_answer(paused, NULL, &failure);
    buffer_free(&copy.body);
    endpoint_free(&copy.endpoint);
}

static bool take_request(void *context, struct paused_request *request)
{
    struct tunnel *tunnel = context;
    struct endpoint to = {0};
    bool allowed = endpoint_parse(&to, request->url, NULL) && !to.websocket &&
                   host_rules_allow(tunnel->rules, to.host, to.port);
    if (allowed)
        carry(tunnel, request, &to);
    endpoint_free(&to);
    return allowed;
}

static void on_target(void *context, const struct cdp_event *event)
{
    (void)context;
    if (!text_ends_with(json_string(event->params, "type", ""), "worker"))
        init_script_send(event, quiet_vite_source);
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

struct tunnel *tunnel_new(struct cdp *cdp, struct interceptor *interceptor,
                          const struct host_rules *rules, const struct app *app,
                          bool any_certificate, struct log_queue *log_queue, struct error *err)
{
    static const struct cdp_handler handlers[] = {{TARGET_ATTACHED, on_target}, {0}};
    struct http_client *client = http_client_new(err);
    if (!client)
        return NULL;
    struct tunnel *tunnel = xalloc(sizeof *tunnel);
    *tunnel = (struct tunnel){cdp, rules, log_queue, client, any_certificate};
    struct buffer patterns = {0};
    write_patterns(&patterns, rules);
    interceptor_add_rule(interceptor, RULE_TUNNEL,
                         (struct interception_rule){take_request, tunnel});
    interceptor_set_patterns(interceptor, RULE_TUNNEL, buffer_text(&patterns));
    buffer_free(&patterns);
    if (app_compiles(app))
        cdp_listen(cdp, NULL, handlers, tunnel);
    return tunnel;
}

void tunnel_free(struct tunnel *tunnel)
{
    if (!tunnel)
        return;
    cdp_unlisten(tunnel->cdp, tunnel);
    http_client_free(tunnel->client);
    free(tunnel);
}
