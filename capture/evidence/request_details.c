#include "capture/evidence/request_details.h"

#include "capture/redact/json_records.h"
#include "util/infile.h"
#include "util/text.h"

#define PIECE_BYTES (256 << 10)
#define MAX_MESSAGES 200
#define MESSAGE_BYTES 2048
/* When less than this share of a class's room is left, bodies are cut shorter, to fit more entries.
 */
#define SPARING_SHARE 2
#define SPARING_BODY_BYTES 1024

/* Each has room of its own, so that an app's modules do not crowd out the request that failed. */
enum entry_class {
    CLASS_FAILED,
    CLASS_API,
    CLASS_FILE,
    CLASS_COUNT
};

static const struct {
    size_t room_bytes, body_bytes;
} limits[] = {
    [CLASS_FAILED] = {8 << 20, 256 << 10},
    [CLASS_API] = {12 << 20, 128 << 10},
    [CLASS_FILE] = {4 << 20, 16 << 10},
};

struct reading {
    struct request_details *details;
    size_t used_bytes[CLASS_COUNT];
};

static enum entry_class class_of(const cJSON *entry)
{
    static const char *const calls[] = {"fetch", "xhr", "document", "websocket", "eventsource"};
    double status = json_number(entry, "response.status", 0);
    if (status < 100 || status >= 400)
        return CLASS_FAILED;
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (text_equals(json_string(entry, "_resourceType", ""), calls[i]))
            return CLASS_API;
    }
    return CLASS_FILE;
}

static cJSON *member(const cJSON *object, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

static void cut_text(cJSON *holder, const char *name, size_t limit_bytes)
{
    char *text = cJSON_GetStringValue(member(holder, name));
    if (!text || strlen(text) <= limit_bytes)
        return;
    text[text_cut(text, strlen(text), limit_bytes)] = '\0';
    cJSON_AddTrueToObject(holder, "_cut");
}

/* The last ones are nearest to the bug. */
static void cut_messages(cJSON *entry, const char *name)
{
    cJSON *messages = member(entry, name);
    int extra = cJSON_IsArray(messages) ? cJSON_GetArraySize(messages) - MAX_MESSAGES : 0;
    if (extra > 0)
        cJSON_AddNumberToObject(entry, "_earlierMessages", extra);
    for (; extra > 0; extra--)
        cJSON_DeleteItemFromArray(messages, 0);
    cJSON *message;
    cJSON_ArrayForEach (message, messages)
        cut_text(message, "data", MESSAGE_BYTES);
}

static void shorten(cJSON *entry, size_t body_bytes)
{
    cJSON *request = member(entry, "request"), *response = member(entry, "response");
    /* The headers and the URL have these too. */
    cJSON_DeleteItemFromObjectCaseSensitive(request, "cookies");
    cJSON_DeleteItemFromObjectCaseSensitive(request, "queryString");
    cJSON_DeleteItemFromObjectCaseSensitive(response, "cookies");
    cut_text(member(request, "postData"), "text", body_bytes);
    cut_text(member(response, "content"), "text", body_bytes);
    cut_messages(entry, "_webSocketMessages");
    cut_messages(entry, "_eventSourceMessages");
}

static void on_record(void *context, const struct json_record *record)
{
    struct reading *reading = context;
    struct buffer *lines = &reading->details->lines;
    if (!text_equals(record->key, "entries") || record->index == SIZE_MAX)
        return;
    struct span text = record->items.items[0].text;
    char *copy = xstrndup(text.start, span_size(text));
    cJSON *entry = json_parse(copy, span_size(text));
    enum entry_class class = class_of(entry);
    size_t start = lines->size, *used = &reading->used_bytes[class],
           room = limits[class].room_bytes;
    VECTOR_PUSH(&reading->details->starts, start);
    if (entry && *used < room) {
        shorten(entry,
                *used < room / SPARING_SHARE ? limits[class].body_bytes : SPARING_BODY_BYTES);
        json_write_tree(lines, entry);
        *used += lines->size - start;
    }
    buffer_putc(lines, '\n');
    cJSON_Delete(entry);
    free(copy);
}

bool request_details_read(struct request_details *details, const char *har_path, struct error *err)
{
    struct infile *file = infile_open(har_path, err);
    if (!file)
        return false;
    struct byte_source source = infile_source(file);
    struct json_records records = {.on_record = on_record, .context = &(struct reading){details}};
    size_t size;
    bool ok;
    while ((ok = source.read(source.context, buffer_reserve(&records.input, PIECE_BYTES),
                             PIECE_BYTES, &size, err)) &&
           size > 0) {
        buffer_commit(&records.input, size);
        json_records_drain(&records);
    }
    json_records_free(&records);
    infile_free(file);
    return ok;
}

cJSON *request_details_of(const struct request_details *details, const cJSON *row)
{
    double number = json_number(row, "entry", -1);
    if (!(number >= 0 && number < (double)details->starts.count))
        return NULL;
    const char *start = details->lines.data + details->starts.items[(size_t)number];
    char *line = xstrndup(start, strcspn(start, "\n"));
    cJSON *entry = json_parse(line, strlen(line));
    free(line);
    return entry;
}

void request_details_free(struct request_details *details)
{
    buffer_free(&details->lines);
    free(details->starts.items);
}
