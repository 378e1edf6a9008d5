/* The few parts of an HTTP request that the static server needs. libwebsockets' own parser drops a
 * connection for URLs that browsers send: a stray %, an encoded newline, or many parameters. */
#pragma once

#include "util/buffer.h"

/* Each is a string, empty if the request lacks it. */
struct request_head {
    const char *method;
    const char *path;  /* still percent-encoded */
    const char *query; /* without its "?" */
    const char *host;
    const char *accept;
    const char *range;
    const char *upgrade;
};

/* `text` is the lines before the empty one. It is cut up, and the result points into it. Fails if
 * it is no request, or has a control character in its target. */
bool request_head_parse(struct request_head *head, char *text);
