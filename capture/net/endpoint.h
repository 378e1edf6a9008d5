/* Somewhere to send a request, and the headers that go with it. Its path and headers may hold
 * secrets, so errors name only its host. Start one as {0}. */
#pragma once

#include "util/option.h"

#define ENDPOINT_TLS_FAILURE \
    "TLS failed: its certificate is not trusted or is for another name, or the port has no TLS"

/* libwebsockets cuts a longer request line short, and sends it anyway. */
#define ENDPOINT_WEBSOCKET_PATH_BYTES 2000

struct endpoint {
    bool secure;
    bool websocket; /* ws or wss, rather than http or https */
    char *host;     /* in lower case; an IPv6 address has no brackets */
    int port;
    char *authority; /* host[:port], as the URL has it */
    char *path;      /* with the query */
    char *host_header;
    struct buffer headers; /* the others, as lines that end with CRLF */
    bool any_certificate;
};

/* A name and password in the URL become an Authorization header. */
bool endpoint_parse(struct endpoint *endpoint, const char *url, struct error *err);

/* Refuses what could end the header early or start another. */
bool endpoint_add_header(struct endpoint *endpoint, const char *name, const char *value,
                         struct error *err);

/* Reads --browser-ws-endpoint and --browser-header. */
bool endpoint_of_browser(struct endpoint *endpoint, const char *url,
                         const struct string_list *headers, struct error *err);

struct endpoint endpoint_copy(const struct endpoint *endpoint);
void endpoint_free(struct endpoint *endpoint);
