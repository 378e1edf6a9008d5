/* libwebsockets, set up as a client that listens on nothing, uses no proxy, follows no redirect and
 * verifies certificates. One thread services a context; others may only call lws_cancel_service. */
#pragma once

#include <libwebsockets.h>

#include "capture/cdp/endpoint.h"

#define WEB_CLIENT_PROTOCOL "tabcap"
#define WEB_CLIENT_CHUNK_BYTES (256 << 10)

/* `protocols` has one entry, named WEB_CLIENT_PROTOCOL. Without `secure` no certificates are
 * loaded, which saves time, and TLS fails. */
struct lws_context *web_client_new(const struct lws_protocols *protocols, bool secure, void *user,
                                   struct error *err);

/* Starts a WebSocket, or for an http endpoint a stream of bytes. A failure to start may or may not
 * have been reported to the callback already. */
struct lws *web_client_connect(struct lws_context *context, const struct endpoint *endpoint,
                               void *user);

/* Puts LWS_CALLBACK_CLIENT_CONNECTION_ERROR's text, which may be NULL, in a user's words. */
void web_client_explain(const char *reason, struct error *err);
