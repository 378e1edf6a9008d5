#include <math.h>
#include <time.h>

#include "trace/har_content.h"
#include "trace/har_summary.h"
#include "trace/json_field.h"
#include "util/files.h"
#include "util/text.h"

#define CONTENT_LIMIT_BYTES ((uint64_t)2 << 30)

/* An entry while its members are read. Sizes are negative where the file does not give them. */
struct entry {
    struct buffer started, method, url, error, resource_type, mime_type;
    struct har_request request;
    double headers_bytes, body_bytes;
};

/* As in 2025-03-29T17:37:42.482-07:00, or with a space for the T. NaN for anything else. */
static double parse_time_ms(const char *text)
{
    struct tm parts = {0};
    const char *rest =
        strptime(text, "%Y-%m-%dT%H:%M:%S", &parts) ?: strptime(text, "%Y-%m-%d %H:%M:%S", &parts);
    if (!rest)
        return NAN;
    double time_ms = (double)timegm(&parts) * 1000;
    double place_ms = 100;
    for (rest += *rest == '.'; *rest >= '0' && *rest <= '9'; rest++) {
        time_ms += (*rest - '0') * place_ms;
        place_ms /= 10;
    }
    return strptime(rest, "%z", &parts) ? time_ms - (double)parts.tm_gmtoff * 1000 : time_ms;
}

/* For files without Chrome's _resourceType. */
static const char *type_of_mime(const char *mime_type)
{
    static const char *const rows[][2] = {
        {"html", "document"}, {"css", "stylesheet"}, {"script", "script"},
        {"image/", "image"},  {"font", "font"},      {"audio/", "media"},
        {"video/", "media"},  {"json", "fetch"},     {"wasm", "wasm"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (strcasestr(mime_type, rows[i][0]))
            return rows[i][1];
    }
    return "other";
}

static void read_request(struct entry *entry, struct json_reader *reader)
{
    for (struct json_text key; json_next_key(reader, &key);) {
        if (json_text_is(key, "method"))
            field_text(reader, &entry->method);
        else if (json_text_is(key, "url"))
            field_text(reader, &entry->url);
        else if (entry->request.content && json_text_is(key, "postData"))
            har_read_payload(reader, &entry->request.content->post, NULL, NULL);
        else
            json_skip(reader);
    }
}

static void read_response(struct entry *entry, struct json_reader *reader)
{
    struct har_content *content = entry->request.content;
    for (struct json_text key; json_next_key(reader, &key);) {
        if (json_text_is(key, "status"))
            entry->request.status = field_int(reader, 0);
        else if (json_text_is(key, "_transferSize"))
            entry->request.transfer_bytes = field_number(reader, -1);
        else if (json_text_is(key, "headersSize"))
            entry->headers_bytes = field_number(reader, -1);
        else if (json_text_is(key, "bodySize"))
            entry->body_bytes = field_number(reader, -1);
        else if (json_text_is(key, "_error") || json_text_is(key, "_failureText"))
            field_text(reader, &entry->error);
        else if (json_text_is(key, "content"))
            har_read_payload(reader, content ? &content->body : NULL, &entry->request.content_bytes,
                             &entry->mime_type);
        else if (content && json_text_is(key, "headers"))
            har_read_headers(reader, &content->response);
        else if (content && json_text_is(key, "statusText"))
            field_text(reader, &content->status_text);
        else
            json_skip(reader);
    }
}

static void read_members(struct entry *entry, struct json_reader *reader)
{
    for (struct json_text key; json_next_key(reader, &key);) {
        bool is_request = json_text_is(key, "request");
        if (json_text_is(key, "startedDateTime")) {
            field_text(reader, &entry->started);
        } else if (json_text_is(key, "time")) {
            entry->request.duration_ms = fmax(field_number(reader, 0), 0);
        } else if (json_text_is(key, "_resourceType")) {
            field_text(reader, &entry->resource_type);
        } else if (json_text_is(key, "_unfinished")) {
            entry->request.unfinished = field_bool(reader);
        } else if (entry->request.content && (json_text_is(key, "_webSocketMessages") ||
                                              json_text_is(key, "_eventSourceMessages"))) {
            buffer_truncate(&entry->request.content->messages, 0);
            json_read_raw(reader, &entry->request.content->messages);
        } else if (json_text_is(key, "_mocked")) {
            entry->request.mocked = json_skip(reader);
        } else if (json_text_is(key, "_fromCache")) {
            entry->request.cached = json_peek(reader) == JSON_KIND_STRING;
            entry->request.cached |= field_bool(reader);
        } else if (!is_request && !json_text_is(key, "response")) {
            json_skip(reader);
        } else if (field_object(reader)) {
            (is_request ? read_request : read_response)(entry, reader);
        }
    }
}

bool har_broke_off(double status, const char *reason)
{
    return reason && !(status > 0 && text_equals(reason, "net::ERR_ABORTED"));
}

/* Takes what it needs of the entry's texts. */
static struct har_request finish_request(struct entry *entry)
{
    struct har_request request = entry->request;
    if (text_starts_with(entry->url.data, "data:"))
        buffer_truncate(&entry->url, strcspn(buffer_text(&entry->url), ","));
    request.method = xstrdup(buffer_text(&entry->method));
    request.url = xstrdup(buffer_text(&entry->url));
    request.error = entry->error.size ? xstrdup(entry->error.data) : NULL;
    request.type =
        xstrdup(entry->resource_type.size ? entry->resource_type.data
                                          : type_of_mime(buffer_text(&entry->mime_type)));
    if (request.content)
        buffer_puts(&request.content->mime_type, buffer_text(&entry->mime_type));
    request.start_ms = parse_time_ms(buffer_text(&entry->started));
    request.status = request.status < 0 ? 0 : request.status;
    bool lost = !request.status || har_broke_off(request.status, request.error);
    request.failed = request.status >= 400 || (lost && !request.unfinished);
    if (request.transfer_bytes < 0)
        request.transfer_bytes = fmax(entry->headers_bytes, 0) + fmax(entry->body_bytes, 0);
    return request;
}

static void read_entries(struct har_summary *summary, struct json_reader *reader)
{
    json_enter_array(reader);
    while (json_next_item(reader) && json_enter_object(reader)) {
        struct entry entry = {.request.transfer_bytes = -1};
        if (summary->keeps_content)
            entry.request.content = xalloc(sizeof *entry.request.content);
        read_members(&entry, reader);
        if (!entry.url.size)
            json_reader_fail(reader, "entry %zu has no request.url", summary->requests.count + 1);
        if (summary->keeps_content && json_reader_offset(reader) > CONTENT_LIMIT_BYTES)
            json_reader_fail(reader, "it is larger than the 2 GiB that can be replayed");
        if (json_reader_check(reader, NULL))
            FIELD_PUSH(reader, &summary->requests, finish_request(&entry));
        else
            har_content_free(entry.request.content);
        struct buffer *texts[] = {&entry.started, &entry.method,        &entry.url,
                                  &entry.error,   &entry.resource_type, &entry.mime_type};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            buffer_free(texts[i]);
    }
}

/* Moves to the value of `log`. */
static bool find_log(struct json_reader *reader, struct error *err)
{
    static const char *const others[][2] = {
        {"traceEvents", "a trace: use \"tabcap trace summary\""},
        {"snapshot", "a heap snapshot: use \"tabcap heap summary\""},
        {"nodes", "a CPU profile: use \"tabcap profile summary\""},
    };
    if (json_peek(reader) == JSON_KIND_OBJECT && json_enter_object(reader)) {
        for (struct json_text key; json_next_key(reader, &key); json_skip(reader)) {
            if (json_text_is(key, "log"))
                return true;
            for (size_t i = 0; i < COUNT_OF(others); i++) {
                if (json_text_is(key, others[i][0]))
                    return error_set(err, ERROR_INPUT, "it is %s", others[i][1]);
            }
        }
    }
    if (!json_reader_check(reader, err))
        return error_context(err, "it is not a HAR file");
    return error_set(err, ERROR_INPUT, "it is not a HAR file: it has no \"log\"");
}

static void skip_other_members(struct json_reader *reader)
{
    for (struct json_text key; json_next_key(reader, &key);)
        json_skip(reader);
}

static bool read_file(struct har_summary *summary, struct json_reader *reader, struct error *err)
{
    if (!find_log(reader, err))
        return false;
    if (!field_seek(reader, "entries"))
        return json_reader_check(reader, err) &&
               error_set(err, ERROR_INPUT, "it is not a HAR file: its \"log\" has no \"entries\"");
    read_entries(summary, reader);
    skip_other_members(reader); /* of the log */
    skip_other_members(reader); /* of the file */
    summary->cut_short = json_reader_truncated(reader) && summary->requests.count;
    return summary->cut_short || json_reader_finish(reader, err);
}

bool har_read_requests(struct har_summary *summary, const char *path,
                       const struct progress *progress, struct error *err)
{
    struct json_reader *reader = json_reader_open(path, err);
    if (!reader)
        return false;
    json_reader_watch(reader, progress, "reading");
    bool ok = read_file(summary, reader, err);
    json_reader_free(reader);
    return ok || error_context(err, "cannot read %s", files_input_name(path));
}
