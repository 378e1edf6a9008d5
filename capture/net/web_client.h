/* libwebsockets, set up as a client that listens on nothing, uses no proxy, follows no redirect and
 * verifies certificates unless told not to. One thread services a context; others may only call
 * lws_cancel_service. */
#pragma once

#include <libwebsockets.h>

#include "capture/net/endpoint.h"

#define WEB_CLIENT_PROTOCOL "tabcap"
#define WEB_CLIENT_CHUNK_BYTES (256 << 10)
#define WEB_CLIENT_HEAD_BYTES 16384
/* libwebsockets cuts a longer request line short, and sends it anyway. */
#define WEB_CLIENT_PATH_BYTES 2000

/* `protocols` has one entry, named WEB_CLIENT_PROTOCOL. Without `secure` no certificates are
 * loaded, which saves time, and TLS fails. */
struct lws_context *web_client_new(const struct lws_protocols *protocols, bool secure, void *user,
                                   struct error *err);

/* Starts a WebSocket, an https request with `method`, or for http a plain stream of bytes. A
 * failure to start may or may not have been reported to the callback already. */
struct lws *web_client_connect(struct lws_context *context, const struct endpoint *endpoint,
                               const char *method, void *user);

/* For LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER, with its arguments and its result. */
int web_client_append_headers(const struct endpoint *endpoint, char **cursor, size_t room);

/* Puts LWS_CALLBACK_CLIENT_CONNECTION_ERROR's text, which may be NULL, in a user's words. */
void web_client_explain(const char *reason, struct error *err);
