/* Makes HTTP requests with libcurl, many at once, on a thread of its own. It uses no proxy, follows
 * no redirect and keeps no cookies. */
#pragma once

#include "capture/net/endpoint.h"
#include "util/wait.h"

/* As base64, this still fits into one message to Chromium. */
#define HTTP_BODY_LIMIT_BYTES ((size_t)64 << 20)

struct http_header {
    char *name;
    char *value;
};

/* Start one as {0}. */
struct http_response {
    int status;
    char *phrase;
    VECTOR(struct http_header) headers;
    struct buffer body; /* unpacked, whatever the headers say */
};

void http_response_free(struct http_response *response);

/* Called once for each request, on the client's thread or that of http_client_free. `response` may
 * be moved from, and is NULL if `failure` holds an error. */
typedef void http_receiver(void *context, struct http_response *response,
                           const struct error *failure);

struct http_request {
    const char *method;
    struct endpoint endpoint;
    struct buffer body;
    http_receiver *receive;
    void *context;
};

struct http_client;

struct http_client *http_client_new(struct error *err);

/* Any thread. Never blocks, and leaves the endpoint and the body empty. An answer gets two minutes.
 */
void http_client_send_take(struct http_client *client, struct http_request *request);

/* Fails the requests that are left. Accepts NULL. */
void http_client_free(struct http_client *client);

/* One GET, on a client of its own. The caller frees `response`, also after a failure. */
bool http_get(const struct endpoint *endpoint, struct wait wait, struct http_response *response,
              struct error *err);
