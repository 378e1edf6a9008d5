#include "capture/page/extra_headers.h"

#include <string.h>

#include "capture/net/http_header.h"
#include "capture/redact/redactor.h"
#include "util/json_write.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/url.h"

/* Masking "1" or "true" wherever it stands would leave nothing to read. */
#define SHORTEST_SECRET 6

struct extra_headers {
    struct interceptor *interceptor;
    pthread_mutex_t lock;
    char *origin;
    struct string_list lines;
};

static bool add_headers(void *context, struct paused_request *request)
{
    struct extra_headers *headers = context;
    pthread_mutex_lock(&headers->lock);
    char *origin = headers->lines.count ? url_origin(request->url) : NULL;
    bool is_own = text_equals(origin, headers->origin);
    for (size_t i = 0; is_own && i < headers->lines.count; i++) {
        const char *line = headers->lines.items[i];
        char *name = xstrndup(line, strcspn(line, ":"));
        request_set_header(request, name, http_header_value(line));
        free(name);
    }
    free(origin);
    pthread_mutex_unlock(&headers->lock);
    return false;
}

struct extra_headers *extra_headers_new(struct interceptor *interceptor)
{
    struct extra_headers *headers = xalloc(sizeof *headers);
    *headers = (struct extra_headers){interceptor, PTHREAD_MUTEX_INITIALIZER};
    interceptor_add_rule(interceptor, RULE_EXTRA_HEADERS,
                         (struct interception_rule){add_headers, headers});
    return headers;
}

/* Needs the lock. */
static void set_patterns(const struct extra_headers *headers)
{
    struct buffer patterns = {0};
    if (headers->origin && headers->lines.count) {
        char *pattern = xasprintf("%s/*", headers->origin);
        json_write(&patterns, "{urlPattern:%s}", pattern);
        free(pattern);
    }
    interceptor_set_patterns(headers->interceptor, RULE_EXTRA_HEADERS, buffer_text(&patterns));
    buffer_free(&patterns);
}

void extra_headers_trust(struct extra_headers *headers, const char *url)
{
    pthread_mutex_lock(&headers->lock);
    free(headers->origin);
    headers->origin = url_origin(url);
    set_patterns(headers);
    pthread_mutex_unlock(&headers->lock);
}

void extra_headers_set(struct extra_headers *headers, const struct string_list *lines)
{
    pthread_mutex_lock(&headers->lock);
    string_list_free(&headers->lines);
    headers->lines = (struct string_list){0};
    for (size_t i = 0; i < lines->count; i++)
        VECTOR_PUSH(&headers->lines, xstrdup(lines->items[i]));
    set_patterns(headers);
    pthread_mutex_unlock(&headers->lock);
}

/* The scheme explains bugs, and the token alone is what a page would log. */
static const char *without_scheme(const char *value)
{
    struct span rest = span_of(value);
    struct span word = span_take_until(&rest, ' ');
    bool is_scheme = span_is(word, "Bearer") || span_is(word, "Basic") || span_is(word, "Token");
    return is_scheme ? span_trim(rest).start : value;
}

void extra_headers_learn(const struct string_list *lines, struct secrets *secrets)
{
    for (size_t i = 0; i < lines->count; i++) {
        struct span value = span_of(lines->items[i]);
        struct span name = span_take_until(&value, ':');
        learn_secrets(secrets, value, (struct place){ORIGIN_SENT, PLACE_HEADER, name});
        const char *text = strchr(lines->items[i], ':') ? http_header_value(lines->items[i]) : "";
        text = without_scheme(text);
        if (strlen(text) >= SHORTEST_SECRET)
            secrets_add_given(secrets, "--header", text, REASON_OPTION);
    }
}

void extra_headers_free(struct extra_headers *headers)
{
    if (!headers)
        return;
    string_list_free(&headers->lines);
    free(headers->origin);
    free(headers);
}
