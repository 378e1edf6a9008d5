#include "capture/sources/request_bodies.h"

#include "capture/sources/live_maps.h"
#include "capture/sources/reply_member.h"
#include "util/base64.h"
#include "util/json_write.h"
#include "util/text.h"

#define TOO_LARGE "not saved: it is larger than 8 MiB"

static bool is_text(const struct buffer *bytes)
{
    uint32_t code_point;
    for (size_t at = 0, length; at < bytes->size; at += length) {
        length = text_decode(bytes->data + at, bytes->size - at, &code_point);
        if (!length || !code_point)
            return false;
    }
    return true;
}

static void store_bytes(const struct buffer *bytes, struct body_store *store, struct har_body *body)
{
    buffer_truncate(&store->text, 0);
    body->base64 = !is_text(bytes);
    if (body->base64) {
        buffer_putc(&store->text, '"');
        base64_encode(&store->text, bytes->data, bytes->size);
        buffer_putc(&store->text, '"');
    } else {
        json_write_string(&store->text, buffer_text(bytes), bytes->size);
    }
    body->literal = (struct json_text){store->text.data, store->text.size};
    body->size_bytes = (int64_t)bytes->size;
}

/* Takes the string `member` of a reply as it is written, which keeps every NUL in it. */
static bool take_reply(struct cdp_request *request, const char *member, struct wait wait,
                       struct body_store *store, struct har_body *body)
{
    if (!cdp_await_text(request, wait, &store->text, &store->absence))
        return false;
    body->literal = reply_member(&store->text, member);
    body->base64 = json_text_is(reply_member(&store->text, "base64Encoded"), "true");
    return true;
}

static void explain_absence(struct body_store *store, struct har_body *body)
{
    error_prefix(&store->absence, "not saved: the browser did not give it");
    body->comment = store->absence.message;
}

/* Small post data comes with the request, unless a file or a blob is part of it. */
static bool join_post_entries(const struct hop *hop, struct buffer *bytes)
{
    const cJSON *entries = json_get(hop->sent, "request.postDataEntries");
    const cJSON *entry;
    cJSON_ArrayForEach (entry, entries) {
        const char *encoded = json_string(entry, "bytes", NULL);
        if (!encoded)
            return false;
        base64_decode(bytes, encoded, strlen(encoded));
    }
    return cJSON_GetArraySize(entries) > 0;
}

void request_record_get_post_data(const struct request_record *record, const struct hop *hop,
                                  struct wait wait, struct body_store *store,
                                  struct har_message *request)
{
    struct har_body *body = &request->body;
    const char *length = har_message_header(request, "content-length");
    request->body_bytes = length ? strtoll(length, NULL, 10) : -1;
    body->mime_type = har_message_header(request, "content-type");
    struct buffer bytes = {0};
    if (request->body_bytes > REQUEST_BODY_LIMIT_BYTES) {
        body->comment = TOO_LARGE;
    } else if (join_post_entries(hop, &bytes)) {
        store_bytes(&bytes, store, body);
        request->body_bytes = body->size_bytes;
    } else if (!length) {
        body->comment = "not saved: it was not sent, or its size is unknown";
    } else if (!take_reply(cdp_begin(&record->session, "Network.getRequestPostData",
                                     "{requestId:%s}", record->id),
                           "postData", wait, store, body)) {
        explain_absence(store, body);
    } else if (text_starts_with(body->mime_type, "multipart/")) {
        body->comment = "the browser leaves out files that were uploaded from disk";
    }
    buffer_free(&bytes);
}

static bool get_whole(const struct request_record *record, const struct cdp_session *session,
                      struct wait wait, struct body_store *store, struct har_body *body)
{
    return take_reply(cdp_begin(session, "Network.getResponseBody", "{requestId:%s}", record->id),
                      "body", wait, store, body);
}

static bool is_empty(const struct har_body *body)
{
    return body->literal.size <= strlen("\"\"");
}

static bool was_revalidated(const struct request_record *record)
{
    const cJSON *last = record->wire_responses ? record->wire_responses->child->prev : NULL;
    return json_number(last, "statusCode", 0) == 304;
}

static void join_lines(const cJSON *matches, const char *line_end, struct buffer *text)
{
    buffer_truncate(text, 0);
    const cJSON *match;
    cJSON_ArrayForEach (match, matches)
        buffer_printf(text, "%s%s", json_string(match, "lineContent", ""),
                      match->next ? line_end : "");
}

/* It gives each line without its end, and a binary body as one line of base64. */
static void get_by_search(const struct request_record *record, struct wait wait,
                          struct body_store *store, struct har_body *body)
{
    cJSON *result;
    cdp_call(&record->session, wait, &result, NULL, "Network.searchInResponseBody",
             "{requestId:%s,query:'^',isRegex:true}", record->id);
    const cJSON *matches = json_get(result, "result");
    size_t size = (size_t)record->content_bytes;
    struct buffer text = {0}, bytes = {0};
    join_lines(matches, "\r\n", &text);
    if (text.size != size)
        join_lines(matches, "\n", &text);
    if (text.size != size && cJSON_GetArraySize(matches) == 1)
        base64_decode(&bytes, buffer_text(&text), text.size);
    if (text.size == size || bytes.size == size)
        store_bytes(text.size == size ? &text : &bytes, store, body);
    buffer_free(&bytes);
    buffer_free(&text);
    cJSON_Delete(result);
}

/* From the browser's cache, which may ask the server to confirm it once more. */
static void get_by_loading(const struct request_record *record, const cJSON *sent, struct wait wait,
                           struct body_store *store, struct har_body *body)
{
    struct target frame = {record->session};
    snprintf(frame.id, sizeof frame.id, "%s", json_string(sent, "frameId", ""));
    struct buffer bytes = {0};
    if (live_maps_download(&frame, json_string(sent, "request.url", ""), wait, &bytes) &&
        bytes.size == (size_t)record->content_bytes)
        store_bytes(&bytes, store, body);
    buffer_free(&bytes);
}

/* After a 304, the browser's lasting copy is of the empty body that the server sent, and hides the
 * renderer's, which is what the page got. Of a script, style or font, even that may be gone. An API
 * is never asked again. */
static void get_revalidated(const struct request_record *record, struct wait wait,
                            struct body_store *store, struct har_body *body)
{
    const cJSON *sent = record->hops.items[record->hops.count - 1].sent;
    const char *type = json_string(sent, "type", "");
    bool is_file = text_equals(type, "Script") || text_equals(type, "Stylesheet") ||
                   text_equals(type, "Font") || text_equals(type, "Image");
    body->literal = (struct json_text){0};
    if (is_file)
        get_by_loading(record, sent, wait, store, body);
    else
        get_by_search(record, wait, store, body);
    if (!body->literal.data)
        body->comment = "not saved: it came from the browser's cache";
}

void request_record_get_content(const struct request_record *record,
                                const struct cdp_session *window, struct wait wait,
                                struct body_store *store, struct har_message *response)
{
    struct har_body *body = &response->body;
    const char *length = har_message_header(response, "content-length");
    if (text_equals(length, "0") && !record->content_bytes)
        return;
    if (record->content_bytes > REQUEST_BODY_LIMIT_BYTES ||
        (length && strtoll(length, NULL, 10) > REQUEST_BODY_LIMIT_BYTES)) {
        body->comment = TOO_LARGE;
        return;
    }
    bool is_given = get_whole(record, &record->session, wait, store, body) ||
                    (!text_equals(window->id, record->session.id) &&
                     get_whole(record, window, wait, store, body));
    if (is_given && record->content_bytes && is_empty(body) && was_revalidated(record))
        get_revalidated(record, wait, store, body);
    else if (!is_given && !record->ended_us)
        body->comment = "not saved: the response had not ended, or the page never read it";
    else if (!is_given)
        explain_absence(store, body);
}
