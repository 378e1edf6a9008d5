/* libwebsockets, set up as a client that listens on nothing, uses no proxy, follows no redirect and
 * verifies certificates. One thread services a context; others may only call
 * lws_cancel_service. */
#pragma once

#include <libwebsockets.h>

#include "capture/net/endpoint.h"

#define WEBSOCKET_CLIENT_PROTOCOL "tabcap"
#define WEBSOCKET_CLIENT_CHUNK_BYTES (256 << 10)

/* `protocols` has one entry, named WEBSOCKET_CLIENT_PROTOCOL. Without `secure` no certificates are
 * loaded, which saves time, and TLS fails. */
struct lws_context *websocket_client_new(const struct lws_protocols *protocols, bool secure,
                                         void *user, struct error *err);

/* A failure to start may or may not have been reported to the callback already. */
struct lws *websocket_client_connect(struct lws_context *context, const struct endpoint *endpoint);

/* For LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER, with its arguments and its result. */
int websocket_client_append_headers(const struct endpoint *endpoint, char **cursor, size_t room);

/* Puts LWS_CALLBACK_CLIENT_CONNECTION_ERROR's text, which may be NULL, in a user's words. */
void websocket_client_explain(const char *reason, struct error *err);
