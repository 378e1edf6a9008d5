#include "capture/net/http_response.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "util/text.h"

#define HEAD_LIMIT_BYTES (256 << 10)

static bool malformed(struct error *err)
{
    return error_set(err, ERROR_BROWSER, "the answer is not HTTP");
}

static bool too_large(struct error *err)
{
    return error_set(err, ERROR_BROWSER, "the answer is larger than 64 MiB");
}

static void add_header(struct http_response *response, const char *line)
{
    const char *colon = strchr(line, ':');
    if (!colon)
        return;
    const char *value = colon + 1 + strspn(colon + 1, " \t");
    char *name = xstrndup(line, colon - line);
    if (strcasecmp(name, "Transfer-Encoding") == 0) {
        response->framing = HTTP_CHUNKED;
        free(name);
        return;
    }
    if (strcasecmp(name, "Content-Length") == 0 && response->framing != HTTP_CHUNKED) {
        response->framing = HTTP_SIZED;
        response->size_bytes = strtoull(value, NULL, 10);
    }
    VECTOR_PUSH(&response->headers, (struct http_header){name, xstrdup(value)});
}

/* `head` is cut into lines. An interim response, such as 103, leaves the status 0. */
static bool parse_head(struct http_response *response, char *head, struct error *err)
{
    char *rest = NULL;
    const char *line = strtok_r(head, "\r\n", &rest);
    const char *code = text_starts_with(line, "HTTP/1.") ? strchr(line, ' ') : NULL;
    char *phrase = "";
    long status = code ? strtol(code, &phrase, 10) : 0;
    if (status < 100 || status > 999)
        return malformed(err);
    if (status < 200)
        return true;
    response->status = (int)status;
    phrase += strspn(phrase, " ");
    /* Chromium refuses a status that it does not know unless it has a phrase. */
    response->phrase = xstrdup(*phrase ? phrase : " ");
    while ((line = strtok_r(NULL, "\r\n", &rest)))
        add_header(response, line);
    response->complete = response->to_head || status == 204 || status == 304;
    return true;
}

static bool read_head(struct http_response *response, struct error *err)
{
    struct buffer *unread = &response->unread;
    while (!response->status) {
        char *end = memmem(unread->data, unread->size, "\r\n\r\n", 4);
        if (!end)
            return unread->size < HEAD_LIMIT_BYTES || malformed(err);
        *end = '\0';
        if (!parse_head(response, unread->data, err))
            return false;
        buffer_consume(unread, end + 4 - unread->data);
    }
    return true;
}

static bool read_chunks(struct http_response *response, struct error *err)
{
    struct buffer *unread = &response->unread;
    const char *at = unread->data;
    const char *limit = at + unread->size;
    for (const char *data; !response->complete && (data = memchr(at, '\n', limit - at));) {
        if (!isxdigit((unsigned char)*at))
            return malformed(err);
        size_t size = strtoull(at, NULL, 16);
        if (size > HTTP_BODY_LIMIT_BYTES)
            return too_large(err);
        response->complete = size == 0;
        if ((size_t)(limit - ++data) < size + 2)
            break;
        buffer_append(&response->body, data, size);
        at = data + size + 2;
    }
    if (at != unread->data)
        buffer_consume(unread, at - unread->data);
    return true;
}

static bool read_plain(struct http_response *response, struct error *err)
{
    bool sized = response->framing == HTTP_SIZED;
    if (sized && response->size_bytes > HTTP_BODY_LIMIT_BYTES)
        return too_large(err);
    size_t wanted = sized ? response->size_bytes - response->body.size : SIZE_MAX;
    buffer_append(&response->body, response->unread.data, MIN(wanted, response->unread.size));
    buffer_truncate(&response->unread, 0);
    response->complete = sized && response->body.size == response->size_bytes;
    return true;
}

bool http_response_feed(struct http_response *response, const char *bytes, size_t size,
                        struct error *err)
{
    buffer_append(&response->unread, bytes, size);
    if (!read_head(response, err))
        return false;
    if (!response->status || response->complete)
        return true;
    return (response->framing == HTTP_CHUNKED ? read_chunks : read_plain)(response, err) &&
           (response->body.size + response->unread.size <= HTTP_BODY_LIMIT_BYTES || too_large(err));
}

bool http_response_end(struct http_response *response, struct error *err)
{
    response->complete |= response->status && response->framing == HTTP_UNTIL_CLOSE;
    return response->complete ||
           error_set(err, ERROR_BROWSER, "the connection closed before the answer was whole");
}

void http_response_free(struct http_response *response)
{
    for (size_t i = 0; i < response->headers.count; i++) {
        free(response->headers.items[i].name);
        free(response->headers.items[i].value);
    }
    free(response->headers.items);
    free(response->phrase);
    buffer_free(&response->body);
    buffer_free(&response->unread);
    *response = (struct http_response){0};
}
