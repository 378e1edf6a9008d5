#include "capture/net/websocket_client.h"

#include <string.h>

/* A fleet may start the browser before it answers the handshake. */
#define CONNECT_SECONDS 30
#define HEAD_BYTES 16384
#define MAX_DESCRIPTORS 256

struct lws_context *websocket_client_new(const struct lws_protocols *protocols, bool secure,
                                         void *user, struct error *err)
{
    struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN,
        .options = secure ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0,
        .protocols = protocols,
        /* Otherwise http_proxy would apply, even to 127.0.0.1. */
        .http_proxy_address = "",
        .user = user,
        .gid = -1,
        .uid = -1,
        .timeout_secs = CONNECT_SECONDS,
        .fd_limit_per_thread = MAX_DESCRIPTORS,
        .pt_serv_buf_size = WEBSOCKET_CLIENT_CHUNK_BYTES,
        .max_http_header_data = HEAD_BYTES,
    };
    lws_set_log_level(0, NULL);
    struct lws_context *context = lws_create_context(&info);
    if (!context)
        error_set(err, ERROR_SYSTEM, "cannot set up a network client");
    return context;
}

struct lws *websocket_client_connect(struct lws_context *context, const struct endpoint *endpoint)
{
    /* A link can die without a word. */
    static const lws_retry_bo_t pings = {.secs_since_valid_ping = 5, .secs_since_valid_hangup = 30};
    struct lws_client_connect_info info = {
        .context = context,
        .address = endpoint->host,
        .port = endpoint->port,
        .host = endpoint->host_header,
        .path = endpoint->path,
        .ssl_connection = LCCSCF_HTTP_NO_FOLLOW_REDIRECT | (endpoint->secure ? LCCSCF_USE_SSL : 0),
        .alpn = "http/1.1",
        .local_protocol_name = WEBSOCKET_CLIENT_PROTOCOL,
        .retry_and_idle_policy = &pings,
    };
    return lws_client_connect_via_info(&info);
}

int websocket_client_append_headers(const struct endpoint *endpoint, char **cursor, size_t room)
{
    if (endpoint->headers.size >= room)
        return -1;
    *cursor = mempcpy(*cursor, buffer_text(&endpoint->headers), endpoint->headers.size);
    return 0;
}

void websocket_client_explain(const char *reason, struct error *err)
{
    if (reason && (strcasestr(reason, "SSL") || strstr(reason, "cert")))
        reason = ENDPOINT_TLS_FAILURE;
    error_set(err, ERROR_BROWSER, "%s", reason ? reason : "no connection");
}
