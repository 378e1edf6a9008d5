#include "capture/page/har_answer.h"

#include <strings.h>

#include "capture/net/http_header.h"
#include "capture/page/cors.h"
#include "util/json_write.h"
#include "util/text.h"

static const char *failure_reason(const char *error)
{
    static const char *const reasons[][2] = {
        {"ERR_ABORTED", "Aborted"},
        {"ERR_TIMED_OUT", "TimedOut"},
        {"ERR_CONNECTION_CLOSED", "ConnectionClosed"},
        {"ERR_CONNECTION_RESET", "ConnectionReset"},
        {"ERR_CONNECTION_REFUSED", "ConnectionRefused"},
        {"ERR_CONNECTION_FAILED", "ConnectionFailed"},
        {"ERR_NAME_NOT_RESOLVED", "NameNotResolved"},
        {"ERR_INTERNET_DISCONNECTED", "InternetDisconnected"},
        {"ERR_BLOCKED_BY_CLIENT", "BlockedByClient"},
    };
    for (size_t i = 0; error && i < COUNT_OF(reasons); i++) {
        if (strstr(error, reasons[i][0]))
            return reasons[i][1];
    }
    return "Failed";
}

/* These told how the bytes travelled, would keep the next request from being made, or would have
 * the browser report to a server. */
static bool is_dropped(const char *name)
{
    static const char *const names[] = {
        "Content-Encoding", "Content-Length",      "Transfer-Encoding",
        "Content-Type",     "Cache-Control",       "Alt-Svc",
        "Report-To",        "Reporting-Endpoints", "NEL",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcasecmp(name, names[i]) == 0)
            return true;
    }
    return !http_is_token(name, strlen(name)) || !strncasecmp(name, "Access-Control-", 15);
}

/* Firefox joins the values of a repeated header with line breaks. */
static void write_header(struct buffer *list, const char *name, const char *value)
{
    do {
        size_t length = strcspn(value, "\r\n");
        json_write_separator(list);
        json_write(list, "{name:%s,value:%.*s}", name, (int)length, value);
        value += length + strspn(value + length, "\r\n");
    } while (*value);
}

static void write_content_type(struct buffer *list, const struct har_content *content)
{
    const char *type =
        har_message_header(&content->response, "Content-Type") ?: buffer_text(&content->mime_type);
    const char *charset = content->body.is_text ? strcasestr(type, "charset=") : NULL;
    char *written = charset && strcasecmp(charset, "charset=utf-8") != 0
                        ? xasprintf("%.*scharset=utf-8", (int)(charset - type), type)
                        : xstrdup(type);
    if (*written && !text_equals(written, "x-unknown"))
        write_header(list, "Content-Type", written);
    free(written);
}

static void write_headers(struct buffer *list, const struct har_request *entry,
                          const struct paused_request *request)
{
    const struct har_message *response = &entry->content->response;
    for (size_t i = 0; i < response->headers.count; i++) {
        if (!is_dropped(response->headers.items[i].name))
            write_header(list, response->headers.items[i].name, response->headers.items[i].value);
    }
    write_content_type(list, entry->content);
    write_header(list, "Cache-Control", "no-store");
    /* The page's origin may be another now. What CORS forbade then is in the HAR as a failure. */
    cors_write_permission(request, har_message_header(response, "Access-Control-Expose-Headers"),
                          list);
}

bool har_answer_lacks_body(const struct har_request *entry)
{
    const struct har_payload *body = &entry->content->body;
    bool had_one = entry->content_bytes > 0 || body->file.size;
    return (entry->status == 200 || entry->status == 304) && had_one && !body->bytes.size &&
           !(body->file.size && body->is_there) && !entry->unfinished && !entry->error &&
           !text_equals(entry->method, "HEAD");
}

struct queued_answer har_answer_make(const struct har_request *entry,
                                     const struct paused_request *request)
{
    struct queued_answer answer = {.request = request->handle};
    bool was_refused = entry->error && !strstr(entry->error, "ERR_HTTP_RESPONSE_CODE_FAILURE") &&
                       har_broke_off(entry->status, entry->error);
    if (entry->status < 200 || entry->status > 999 || was_refused) {
        answer.failure = failure_reason(entry->error);
        return answer;
    }
    const struct har_content *content = entry->content;
    const char *phrase = buffer_text(&content->status_text);
    answer.status = entry->status;
    answer.phrase = xstrndup(phrase, strcspn(phrase, "\r\n"));
    write_headers(&answer.headers, entry, request);
    buffer_append(&answer.body, buffer_text(&content->body.bytes), content->body.bytes.size);
    return answer;
}
