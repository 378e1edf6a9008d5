#include "trace/har_writer.h"

#include <math.h>
#include <stdatomic.h>
#include <strings.h>
#include <time.h>

#include "trace/har_fields.h"
#include "trace/har_window.h"
#include "util/json_write.h"
#include "util/outfile.h"

struct har_writer {
    struct outfile *file;
    size_t count;
    struct buffer out; /* not yet in the file */
    struct har_window *window;
    struct error window_failure;
    atomic_bool window_failed; /* set after `window_failure`, which then never changes */
};

struct har_writer *har_writer_open(const char *path, const char *version, struct error *err)
{
    struct outfile *file = outfile_open(path, OUTFILE_GZIP_BY_NAME, err);
    if (!file)
        return NULL;
    struct har_writer *writer = xalloc(sizeof *writer);
    *writer = (struct har_writer){file};
    json_write(&writer->out, "{log:{version:'1.2',creator:{name:'tabcap',version:%s},entries:[",
               version);
    return writer;
}

void har_writer_divert(struct har_writer *writer, struct har_window *window)
{
    writer->window = window;
    buffer_truncate(&writer->out, 0);
}

/* For what is too big to be copied once more. */
static void write_through(struct har_writer *writer, const char *bytes, size_t size)
{
    if (writer->window) {
        buffer_append(&writer->out, bytes, size);
        return;
    }
    outfile_drain(writer->file, &writer->out, NULL);
    outfile_write(writer->file, bytes, size, NULL);
}

static void write_date(struct buffer *out, double since_1970_s)
{
    int64_t total_us = llround(since_1970_s * 1e6);
    time_t seconds = total_us / 1000000;
    struct tm parts = {0};
    char text[32] = "";
    gmtime_r(&seconds, &parts);
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &parts);
    buffer_printf(out, "\"%s.%03dZ\"", text, (int)(total_us % 1000000 / 1000));
}

/* Appends a string member, unless `text` is NULL or empty. */
static void write_optional(struct buffer *out, const char *name, const char *text)
{
    if (text && *text)
        json_write(out, ",%s:%s", name, text);
}

static void write_body(struct har_writer *writer, const struct har_body *body)
{
    json_write(&writer->out, "mimeType:%s", body->mime_type ? body->mime_type : "x-unknown");
    write_optional(&writer->out, "comment", body->comment);
    if (!body->literal.data)
        return;
    write_optional(&writer->out, "encoding", body->base64 ? "base64" : NULL);
    json_write(&writer->out, ",text:");
    write_through(writer, body->literal.data, body->literal.size);
}

static void write_message(struct har_writer *writer, const struct har_entry *entry,
                          const struct har_message *message)
{
    json_write(&writer->out,
               ",httpVersion:%s,headersSize:%lld,bodySize:%lld,headers:", entry->http_version,
               (long long)message->headers_bytes, (long long)message->body_bytes);
    har_write_headers(&writer->out, message);
    json_write(&writer->out, ",cookies:");
    har_write_cookies(&writer->out, message);
}

static void write_request(struct har_writer *writer, const struct har_entry *entry)
{
    struct buffer *out = &writer->out;
    json_write(out, ",request:{method:%s,url:%.*s,queryString:", entry->method,
               (int)strcspn(entry->url, "#"), entry->url);
    har_write_query(out, entry->url);
    write_message(writer, entry, &entry->request);
    if (entry->has_post_data) {
        json_write(out, ",postData:{");
        write_body(writer, &entry->request.body);
        /* HAR 1.2 has no `encoding` here, which is what Playwright reads. */
        write_optional(out, "_encoding", entry->request.body.base64 ? "base64" : NULL);
        json_write(out, "}");
    }
    json_write(out, "}");
}

static void write_response(struct har_writer *writer, const struct har_entry *entry)
{
    struct buffer *out = &writer->out;
    json_write(out, ",response:{status:%d,statusText:%s,redirectURL:%s,_transferSize:%lld",
               entry->status, entry->status_text ? entry->status_text : "",
               entry->redirect_url ? entry->redirect_url : "", (long long)entry->transfer_bytes);
    write_optional(out, "_error", entry->error);
    if (entry->from_service_worker)
        json_write(out, ",_fetchedViaServiceWorker:true");
    write_message(writer, entry, &entry->response);
    json_write(out, ",content:{size:%lld,", (long long)entry->response.body.size_bytes);
    write_body(writer, &entry->response.body);
    json_write(out, "}}");
}

static void write_timings(struct buffer *out, const struct har_timings *timings)
{
    const struct {
        const char *name;
        double ms;
    } phases[] = {{"blocked", timings->blocked}, {"dns", timings->dns},
                  {"connect", timings->connect}, {"send", timings->send},
                  {"wait", timings->wait},       {"receive", timings->receive}};
    double total_ms = 0;
    json_write(out, ",timings:{ssl:%.3f", timings->ssl);
    for (size_t i = 0; i < COUNT_OF(phases); i++) {
        /* Rounded first, so that the total is the sum of what is written. */
        double ms = round(phases[i].ms * 1000) / 1000;
        json_write(out, ",%s:%.3f", phases[i].name, ms);
        total_ms += fmax(ms, 0);
    }
    json_write(out, "},time:%.3f", total_ms);
}

static void write_messages(struct har_writer *writer, const struct har_entry *entry)
{
    json_write(&writer->out, ",%s:[",
               entry->is_web_socket ? "_webSocketMessages" : "_eventSourceMessages");
    if (entry->messages && fseek(entry->messages, 0, SEEK_SET) == 0) {
        char piece[16384];
        while (!feof(entry->messages) && !ferror(entry->messages))
            write_through(writer, piece, fread(piece, 1, sizeof piece, entry->messages));
    }
    json_write(&writer->out, "]");
}

static void write_entry(struct har_writer *writer, const struct har_entry *entry)
{
    struct buffer *out = &writer->out;
    json_write(out, "{startedDateTime:");
    write_date(out, entry->started_s);
    if (entry->page)
        buffer_printf(out, ",\"pageref\":\"page_%zu\"", entry->page);
    write_optional(out, "serverIPAddress", entry->server_address);
    write_optional(out, "_resourceType", entry->resource_type);
    write_optional(out, "_fromCache", entry->cache);
    write_optional(out, "_mocked", entry->mocked_by);
    if (entry->unfinished)
        json_write(out, ",_unfinished:true");
    write_timings(out, &entry->timings);
    write_request(writer, entry);
    write_response(writer, entry);
    if (entry->messages || entry->is_web_socket)
        write_messages(writer, entry);
    json_write(out, ",cache:{}}");
}

static void begin_entry(struct har_writer *writer)
{
    buffer_puts(&writer->out, writer->count++ ? ",\n" : "\n");
}

void har_writer_add(struct har_writer *writer, const struct har_entry *entry)
{
    if (!writer->window) {
        begin_entry(writer);
        write_entry(writer, entry);
        outfile_drain(writer->file, &writer->out, NULL);
    } else if (!writer->window_failed) {
        write_entry(writer, entry);
        writer->window_failed =
            !har_window_add(writer->window, entry, &writer->out, &writer->window_failure);
        buffer_free(&writer->out);
    }
}

void har_writer_add_json(struct har_writer *writer, const struct buffer *json)
{
    begin_entry(writer);
    write_through(writer, json->data, json->size);
}

bool har_writer_check(const struct har_writer *writer, struct error *err)
{
    return writer->window_failed ? error_forward(err, &writer->window_failure)
                                 : outfile_check(writer->file, err);
}

size_t har_writer_count(const struct har_writer *writer)
{
    return writer->count;
}

bool har_writer_finish(struct har_writer *writer, const struct har_page *pages, size_t page_count,
                       double start_s, size_t lost_events, struct error *err)
{
    struct buffer *out = &writer->out;
    buffer_puts(out, "\n],\"pages\":[");
    for (size_t i = 0; i < page_count; i++) {
        if (!pages[i].url)
            continue;
        json_write_separator(out);
        buffer_printf(out, "{\"id\":\"page_%zu\",\"startedDateTime\":", i + 1);
        write_date(out, pages[i].started_s);
        json_write(out, ",title:%s,pageTimings:{onContentLoad:%.3f,onLoad:%.3f}}", pages[i].url,
                   pages[i].content_load_ms, pages[i].load_ms);
    }
    json_write(out, "],_tabcap:{schemaVersion:%d,dataLoss:%i,startedDateTime:", HAR_SCHEMA_VERSION,
               lost_events > 0);
    write_date(out, start_s);
    buffer_puts(out, "}}}\n");
    return outfile_drain(writer->file, out, err) && outfile_finish(writer->file, err);
}

void har_writer_free(struct har_writer *writer)
{
    if (!writer)
        return;
    outfile_free(writer->file);
    buffer_free(&writer->out);
    free(writer);
}

const char *har_message_header(const struct har_message *message, const char *name)
{
    for (size_t i = 0; i < message->headers.count; i++) {
        if (strcasecmp(message->headers.items[i].name, name) == 0)
            return message->headers.items[i].value;
    }
    return NULL;
}

void har_message_free(struct har_message *message)
{
    for (size_t i = 0; i < message->headers.count; i++) {
        free(message->headers.items[i].name);
        free(message->headers.items[i].value);
    }
    free(message->headers.items);
}
