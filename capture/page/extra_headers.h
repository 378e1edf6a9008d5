/* --header: adds headers to the requests for the page's own origin. They often hold a token, so no
 * other origin gets them, not even by a redirect. */
#pragma once

#include "capture/page/interceptor.h"
#include "capture/redact/secrets.h"
#include "util/string_list.h"

struct extra_headers;

/* Before targets_start. Free it after the interceptor. */
struct extra_headers *extra_headers_new(struct interceptor *interceptor);

/* The origin of `url` is the page's own. Any thread. */
void extra_headers_trust(struct extra_headers *headers, const char *url);

/* Replaces the headers with checked lines. Follow it with interceptor_await. Any thread. */
void extra_headers_set(struct extra_headers *headers, const struct string_list *lines);

/* Whatever its name, a header that the user adds is likely to be a key to the site. */
void extra_headers_learn(const struct string_list *lines, struct secrets *secrets);

/* Accepts NULL. */
void extra_headers_free(struct extra_headers *headers);
