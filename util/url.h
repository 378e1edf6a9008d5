/* URLs, by the generic syntax of RFC 3986. Any thread. */
#pragma once

#include "util/buffer.h"

/* A part that the URL lacks is NULL; the path is always there, perhaps empty. Parts are without
 * their delimiters and still percent-encoded. An IPv6 host keeps its brackets. */
struct url {
    char *scheme, *userinfo, *host, *port, *path, *query, *fragment;
};

/* Every string is some URL or relative reference, so this cannot fail. */
struct url url_split(const char *text);
void url_free(struct url *url);

/* The caller frees the strings that the functions below return. */

char *url_join(const struct url *url);

/* "scheme://host[:port]" in lower case, less a default port; NULL for a URL with no host. */
char *url_origin(const char *text);

/* The URL that `reference` means on a page at `base`. */
char *url_resolve(const char *base, const char *reference);

/* Appends `text` with each %XX as its byte, which may be a NUL. A stray % stays, and so does +. */
void url_decode(struct buffer *out, const char *text, size_t length);
