/* libwebsockets 4.1 cannot put TLS under a plain stream of bytes, so an https answer goes through
 * its own HTTP reader. This starts an http_response with the head that it has read. */
#pragma once

#include "capture/net/http_response.h"
#include "capture/net/web_client.h"

/* For LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP. Loses the headers that neither it nor we can name. */
bool https_read_head(struct lws *connection, struct http_response *response, struct error *err);
