#include "capture/sources/request_record.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

#include "capture/app/app.h"
#include "capture/sources/request_bodies.h"
#include "util/text.h"
#include "util/url.h"

/* One hop, with what went over the wire for it. The last two may be NULL. */
struct hop_view {
    const struct hop *hop;
    bool is_last;
    double end_s;
    const cJSON *wire_request, *wire_response;
};

bool request_record_awaits_headers(const struct request_record *record)
{
    int due = 0;
    for (size_t i = 0; i < record->hops.count; i++)
        due += record->hops.items[i].on_wire;
    return cJSON_GetArraySize(record->wire_requests) < due ||
           cJSON_GetArraySize(record->wire_responses) < due;
}

bool request_record_is_of_load(const struct request_record *record)
{
    const char *type = record->hops.count ? json_string(record->hops.items->sent, "type", "") : "";
    return record->load_end_us || text_equals(type, "Script") || text_equals(type, "Stylesheet") ||
           text_equals(type, "Font");
}

/* A time of ours, on the clock of the record's messages. */
static double message_time_s(const struct request_record *record, int64_t at_us)
{
    const cJSON *sent = record->hops.items[record->hops.count - 1].sent;
    return json_number(sent, "wallTime", 0) + record->last_s - json_number(sent, "timestamp", 0) +
           (double)(at_us - record->last_us) / SECOND_US;
}

void request_record_trim_messages(struct request_record *record, int64_t from_us)
{
    FILE *kept = record->messages && fseek(record->messages, 0, SEEK_SET) == 0 ? tmpfile() : NULL;
    if (!kept)
        return;
    double from_s = message_time_s(record, from_us);
    double load_end_s = record->load_end_us ? message_time_s(record, record->load_end_us) : 0;
    char *line = NULL;
    size_t capacity = 0;
    for (bool is_first = true; getline(&line, &capacity, record->messages) > 0;) {
        double at_s = strtod(strchr(line, ':') + 1, NULL);
        if (at_s >= load_end_s && at_s < from_s)
            continue;
        fputs(is_first ? "" : ",\n", kept);
        fwrite(line, 1, strrchr(line, '}') + 1 - line, kept);
        is_first = false;
    }
    free(line);
    bool is_whole = fflush(kept) == 0 && !ferror(kept);
    fclose(is_whole ? record->messages : kept);
    if (is_whole) {
        record->messages = kept;
        record->messages_bytes = ftell(kept);
    }
}

/* The protocol joins the values of a repeated header with newlines. */
static void add_headers(struct har_message *message, const cJSON *headers)
{
    const cJSON *header;
    cJSON_ArrayForEach (header, headers) {
        for (const char *value = cJSON_GetStringValue(header); value && header->string;) {
            size_t length = strcspn(value, "\n");
            VECTOR_PUSH(&message->headers,
                        (struct har_header){xstrdup(header->string), xstrndup(value, length)});
            value = value[length] ? value + length + 1 : NULL;
        }
    }
}

/* Each phase runs from the end of the one before it, so none overlaps and none is negative. */
static double advance(double *at_ms, double end_ms)
{
    double length_ms = fmax(end_ms - *at_ms, 0);
    *at_ms += length_ms;
    return length_ms;
}

static struct har_timings timings_of(const struct hop_view *view)
{
    const struct hop *hop = view->hop;
    double sent_s = json_number(hop->sent, "timestamp", 0);
    double total_ms = fmax(view->end_s - sent_s, 0) * 1000;
    struct har_timings timings = {.dns = -1, .connect = -1, .ssl = -1};
    /* A hit in the memory cache repeats the timing of the first load. */
    const cJSON *timing = hop->from_memory ? NULL : json_get(hop->response, "timing");
    if (!timing) {
        *(hop->response ? &timings.receive : &timings.blocked) = total_ms;
        return timings;
    }
    double at_ms = (sent_s - json_number(timing, "requestTime", sent_s)) * 1000;
    double end_ms = at_ms + total_ms;
    double dns_ms = json_number(timing, "dnsStart", -1);
    double connect_ms = json_number(timing, "connectStart", -1);
    double ssl_ms = json_number(timing, "sslStart", -1);
    double send_ms = json_number(timing, "sendStart", 0);
    timings.blocked =
        advance(&at_ms, dns_ms >= 0 ? dns_ms : (connect_ms >= 0 ? connect_ms : send_ms));
    if (dns_ms >= 0)
        timings.dns = advance(&at_ms, json_number(timing, "dnsEnd", 0));
    if (connect_ms >= 0)
        timings.connect = advance(&at_ms, json_number(timing, "connectEnd", 0));
    if (ssl_ms >= 0)
        timings.ssl = fmin(json_number(timing, "sslEnd", ssl_ms) - ssl_ms, timings.connect);
    timings.send = advance(&at_ms, json_number(timing, "sendEnd", 0));
    timings.wait = advance(&at_ms, json_number(timing, "receiveHeadersEnd", 0));
    timings.receive = advance(&at_ms, end_ms);
    return timings;
}

static const char *http_version(const struct hop *hop)
{
    static const char *const names[][2] = {
        {"http/1.0", "HTTP/1.0"}, {"http/1.1", "HTTP/1.1"}, {"h2", "HTTP/2"}, {"h3", "HTTP/3"}};
    const char *protocol = json_string(hop->response, "protocol", "");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (text_equals(protocol, names[i][0]))
            return names[i][1];
    }
    return protocol;
}

static void describe_response(const struct request_record *record, const struct hop_view *view,
                              struct har_entry *entry)
{
    const cJSON *response = view->hop->response;
    /* The page sees 200 where the server said 304, and nothing of a response that CORS forbids. */
    int seen_status = (int)json_number(response, "status", 0);
    entry->status = (int)json_number(view->wire_response, "statusCode", seen_status);
    entry->status_text =
        entry->status == seen_status ? json_string(response, "statusText", "") : "";
    add_headers(&entry->response,
                json_get(view->wire_response ? view->wire_response : response, "headers"));
    entry->from_service_worker = json_bool(response, "fromServiceWorker");
    if (view->hop->from_memory)
        entry->cache = "memory";
    else if (json_bool(response, "fromDiskCache") || json_bool(response, "fromPrefetchCache"))
        entry->cache = "disk";

    entry->transfer_bytes = (int64_t)json_number(response, "encodedDataLength", 0);
    if (view->is_last && record->transfer_bytes > entry->transfer_bytes)
        entry->transfer_bytes = record->transfer_bytes;
    const char *raw = json_string(view->wire_response, "headersText", NULL);
    struct har_message *message = &entry->response;
    message->headers_bytes = raw ? (int64_t)strlen(raw) : -1;
    message->body_bytes = -1;
    if (entry->cache || entry->status == 304)
        message->body_bytes = 0;
    else if (raw && entry->transfer_bytes >= message->headers_bytes)
        message->body_bytes = entry->transfer_bytes - message->headers_bytes;
    message->body.mime_type = json_string(response, "mimeType", NULL);
    message->body.size_bytes = view->is_last ? record->content_bytes : 0;
}

static struct har_entry describe(const struct request_record *record, const struct hop_view *view)
{
    const cJSON *sent = view->hop->sent;
    struct har_entry entry = {
        .method = json_string(sent, "request.method", "GET"),
        .url = json_string(sent, "request.url", ""),
        .http_version = http_version(view->hop),
        .started_s = json_number(sent, "wallTime", 0),
        .page = record->page,
        .has_post_data = json_bool(sent, "request.hasPostData"),
        .request.headers_bytes = -1,
        .timings = timings_of(view),
        .is_web_socket = record->is_web_socket,
        .last_us = record->last_us,
        .is_of_load = request_record_is_of_load(record),
    };
    entry.mocked_by =
        cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(record->mocks, entry.url));
    if (view->is_last) {
        entry.error = record->error;
        entry.unfinished = !record->ended_us;
        entry.messages = record->messages;
    } else {
        entry.redirect_url = json_string(view->hop[1].sent, "request.url", "");
    }
    /* Before the wire, a request lacks its cookies and half of its headers. */
    const cJSON *wire_headers = json_get(view->wire_request, "headers");
    add_headers(&entry.request, cJSON_GetArraySize(wire_headers)
                                    ? wire_headers
                                    : json_get(sent, "request.headers"));
    describe_response(record, view, &entry);
    return entry;
}

static bool has_content(const struct hop_view *view, const struct har_entry *entry)
{
    return view->is_last && view->hop->response && !entry->is_web_socket && !entry->messages &&
           entry->status != 204 && !text_equals(entry->method, "HEAD");
}

static void write_hop(const struct request_record *record, const struct hop_view *view,
                      const struct cdp_session *window, struct wait wait, struct har_writer *writer)
{
    struct har_entry entry = describe(record, view);
    char *type = xstrdup(json_string(view->hop->sent, "type", "Other"));
    for (char *letter = type; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    entry.resource_type = type;
    const char *bracketed = json_string(view->hop->response, "remoteIPAddress", "");
    bracketed += *bracketed == '[';
    char *address = xstrndup(bracketed, strcspn(bracketed, "]"));
    entry.server_address = address;

    struct body_store post_data = {0}, content = {0};
    if (entry.has_post_data)
        request_record_get_post_data(record, view->hop, wait, &post_data, &entry.request);
    if (has_content(view, &entry))
        request_record_get_content(record, window, wait, &content, &entry.response);
    har_writer_add(writer, &entry);

    buffer_free(&content.text);
    buffer_free(&post_data.text);
    har_message_free(&entry.request);
    har_message_free(&entry.response);
    free(address);
    free(type);
}

/* data: and blob: URLs are no traffic, and our own modules are not the page's. */
static bool is_traffic(const struct hop *hop)
{
    const char *url = json_string(hop->sent, "request.url", "");
    return (text_starts_with(url, "http") || text_starts_with(url, "ws")) && !app_url_is_ours(url);
}

static double end_of(const struct request_record *record, int64_t until_us)
{
    const struct hop *hop = &record->hops.items[record->hops.count - 1];
    /* A response that the page never reads never ends, and nobody waits for it. */
    bool is_unread = hop->response && !record->content_bytes &&
                     text_equals(json_string(hop->sent, "type", ""), "Fetch");
    if (record->ended_us || is_unread)
        return record->last_s;
    return fmax(record->last_s, json_number(hop->sent, "timestamp", 0)) +
           fmax((double)(until_us - record->last_us), 0) / SECOND_US;
}

void request_record_write(const struct request_record *record, const struct cdp_session *window,
                          int64_t until_us, struct wait wait, struct har_writer *writer)
{
    int wire_index = 0;
    for (size_t i = 0; i < record->hops.count; i++) {
        const struct hop *hop = &record->hops.items[i];
        struct hop_view view = {hop, i + 1 == record->hops.count};
        view.end_s =
            view.is_last ? end_of(record, until_us) : json_number(hop[1].sent, "timestamp", 0);
        if (hop->on_wire || !hop->response || record->is_web_socket) {
            view.wire_request = cJSON_GetArrayItem(record->wire_requests, wire_index);
            view.wire_response = cJSON_GetArrayItem(record->wire_responses, wire_index++);
        }
        if (is_traffic(hop))
            write_hop(record, &view, window, wait, writer);
    }
}

void request_record_free(struct request_record *record)
{
    for (size_t i = 0; i < record->hops.count; i++) {
        cJSON_Delete(record->hops.items[i].sent);
        cJSON_Delete(record->hops.items[i].response);
    }
    free(record->hops.items);
    cJSON_Delete(record->mocks);
    cJSON_Delete(record->wire_requests);
    cJSON_Delete(record->wire_responses);
    if (record->messages)
        fclose(record->messages);
    free(record->error);
    free(record);
}
