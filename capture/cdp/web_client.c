#include "capture/cdp/web_client.h"

#include <string.h>

/* A fleet may start the browser before it answers the handshake. */
#define CONNECT_SECONDS 30
#define MAX_DESCRIPTORS 256

struct lws_context *web_client_new(const struct lws_protocols *protocols, bool secure, void *user,
                                   struct error *err)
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
        .pt_serv_buf_size = WEB_CLIENT_CHUNK_BYTES,
        .max_http_header_data = 16384,
    };
    lws_set_log_level(0, NULL);
    struct lws_context *context = lws_create_context(&info);
    if (!context)
        error_set(err, ERROR_SYSTEM, "cannot set up a network client");
    return context;
}

struct lws *web_client_connect(struct lws_context *context, const struct endpoint *endpoint,
                               void *user)
{
    /* A link can die without a word. */
    static const lws_retry_bo_t pings = {.secs_since_valid_ping = 5, .secs_since_valid_hangup = 30};
    struct lws_client_connect_info info = {
        .context = context,
        .address = endpoint->host,
        .port = endpoint->port,
        .host = endpoint->host_header,
        .path = endpoint->websocket ? endpoint->path : "/",
        .method = endpoint->websocket ? NULL : "RAW",
        .ssl_connection = LCCSCF_HTTP_NO_FOLLOW_REDIRECT | (endpoint->secure ? LCCSCF_USE_SSL : 0),
        .alpn = "http/1.1",
        .local_protocol_name = WEB_CLIENT_PROTOCOL,
        .retry_and_idle_policy = endpoint->websocket ? &pings : NULL,
        .opaque_user_data = user,
    };
    return lws_client_connect_via_info(&info);
}

void web_client_explain(const char *reason, struct error *err)
{
    error_set(err, ERROR_BROWSER, "%s", reason ? reason : "no connection");
}
