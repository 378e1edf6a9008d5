/* An HTTP/1 response, read as its bytes arrive. libwebsockets' own reader cannot list the headers
 * that it does not know, and joins cookies into one. Start one as {0}. One thread at a time. */
#pragma once

#include "util/buffer.h"
#include "util/mem.h"

/* As base64, this still fits into one message to Chromium. */
#define HTTP_BODY_LIMIT_BYTES ((size_t)64 << 20)

struct http_header {
    char *name;
    char *value;
};

struct http_response {
    bool to_head; /* set by the caller: this answers a HEAD request */
    int status;   /* 0 until the head has been read */
    char *phrase;
    VECTOR(struct http_header) headers;
    struct buffer body; /* without the framing of chunks */
    bool complete;

    enum {
        HTTP_UNTIL_CLOSE,
        HTTP_SIZED,
        HTTP_CHUNKED
    } framing;
    size_t size_bytes; /* of a sized body */
    struct buffer unread;
};

bool http_response_feed(struct http_response *response, const char *bytes, size_t size,
                        struct error *err);

/* The connection has closed. Fails if that cuts the response short. */
bool http_response_end(struct http_response *response, struct error *err);

void http_response_free(struct http_response *response);
