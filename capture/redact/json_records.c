#include "capture/redact/json_records.h"

#define MAX_KEY_BYTES 100
#define MAX_MEMBERS_SEARCHED 48
#define MAX_PATH_DEPTH 8

/* The quote that ends a string, from any place inside it that is not in an escape; or NULL. */
static const char *find_close(const char *string, const char *at, const char *end)
{
    for (; (at = memchr(at, '"', end - at)); at++) {
        const char *backslashes = at;
        while (backslashes > string && backslashes[-1] == '\\')
            backslashes--;
        if ((at - backslashes) % 2 == 0)
            break;
    }
    return at;
}

/* Where the record at `start` ends, or NULL if more input is needed. */
static const char *find_end(struct json_records *records, const char *start, const char *end)
{
    const char *at = start + records->unfinished.offset;
    size_t depth = records->unfinished.depth;
    bool in_string = records->unfinished.in_string;
    while (at < end) {
        if (in_string) {
            const char *close = find_close(start, at, end);
            at = close ? close + 1 : end;
            in_string = !close;
        } else {
            in_string = *at == '"';
            records->unfinished.string_offset = at - start;
            depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
            at++;
        }
        if (depth == 0 && !in_string) {
            records->unfinished.offset = records->unfinished.depth = 0;
            records->unfinished.in_string = false;
            return at;
        }
    }
    records->unfinished.offset = at - start;
    records->unfinished.depth = depth;
    records->unfinished.in_string = in_string;
    return NULL;
}

static void list_items(struct json_record *record, struct span text)
{
    uint32_t parent = JSON_NO_ITEM;
    struct span key = {0};
    record->items.count = 0;
    for (const char *at = text.start; at < text.end;) {
        struct json_item *items = record->items.items;
        const char *start = at++;
        if (*start <= ' ' || *start == ',' || *start == ':')
            continue;
        if (*start == '}' || *start == ']') {
            items[parent].text.end = at;
            items[parent].end = record->items.count;
            parent = items[parent].parent;
            key = (struct span){0};
            continue;
        }
        bool opens = *start == '{' || *start == '[';
        const char *close = *start == '"' ? find_close(at, at, text.end) : NULL;
        if (close)
            at = close + 1;
        else if (!opens)
            at += strcspn(at, ",:\"{}[]");
        bool in_object = parent != JSON_NO_ITEM && *items[parent].text.start == '{';
        if (in_object && !key.start && *start == '"') {
            key = (struct span){start + 1, at - 1};
            continue;
        }
        uint32_t number = record->items.count;
        uint32_t index = parent == JSON_NO_ITEM ? 0 : items[parent].child_count++;
        VECTOR_PUSH(&record->items,
                    (struct json_item){key, {start, at}, parent, number + 1, index});
        parent = opens ? number : parent;
        key = (struct span){0};
    }
}

static char innermost(const struct json_records *records)
{
    return records->brackets.size ? records->brackets.data[records->brackets.size - 1] : '\0';
}

static void take_record(struct json_records *records, struct span text)
{
    struct json_record *record = &records->record;
    record->is_key = innermost(records) == '{' && !records->after_colon;
    if (record->is_key) {
        buffer_truncate(&records->key, 0);
        if (span_size(text) <= MAX_KEY_BYTES)
            buffer_append(&records->key, text.start + 1, span_size(text) - 2);
        records->next_index = 0;
    }
    record->key = buffer_text(&records->key);
    record->index = innermost(records) == '{' ? SIZE_MAX : records->next_index++;
    list_items(record, text);
    records->on_record(records->context, record);
}

static void follow_structure(struct json_records *records, char byte)
{
    if (byte == '{' || byte == '[')
        buffer_putc(&records->brackets, byte);
    else if ((byte == '}' || byte == ']') && records->brackets.size > 0)
        buffer_truncate(&records->brackets, records->brackets.size - 1);
    if (byte == ':' || byte == ',' || byte == '{')
        records->after_colon = byte == ':';
}

static bool starts_record(const struct json_records *records, char byte)
{
    return byte == '"' || (byte == '{' && (innermost(records) == '[' ||
                                           (records->is_lines && !records->brackets.size)));
}

/* The input is an unfinished record. Neither end of what is cut out lies in an escape. */
static void shorten_open_string(struct json_records *records)
{
    struct buffer *input = &records->input;
    size_t kept = records->unfinished.string_offset + records->longest_string_bytes;
    if (!records->unfinished.in_string || input->size <= kept ||
        input->data[input->size - 1] == '\\')
        return;
    while (input->data[kept - 1] == '\\')
        kept--;
    buffer_truncate(input, kept);
    records->unfinished.offset = kept;
}

void json_records_drain(struct json_records *records)
{
    const char *at = records->input.data;
    const char *end = at + records->input.size;
    while (at < end) {
        const char *start = at;
        for (; at < end && !starts_record(records, *at); at++) {
            if (!is_digit(*at))
                follow_structure(records, *at);
        }
        if (records->on_between)
            records->on_between(records->context, (struct span){start, at});
        const char *record_end = at < end ? find_end(records, at, end) : NULL;
        if (!record_end)
            break;
        take_record(records, (struct span){at, record_end});
        at = record_end;
    }
    if (at > records->input.data)
        buffer_consume(&records->input, at - records->input.data);
    if (records->longest_string_bytes)
        shorten_open_string(records);
}

void json_records_free(struct json_records *records)
{
    buffer_free(&records->input);
    buffer_free(&records->brackets);
    buffer_free(&records->key);
    free(records->record.items.items);
}

const struct json_item *json_item_member(const struct json_record *record, uint32_t object,
                                         const char *key)
{
    if (object == JSON_NO_ITEM)
        return NULL;
    const struct json_item *items = record->items.items;
    for (uint32_t i = object + 1; i < items[object].end && items[i].index < MAX_MEMBERS_SEARCHED;
         i = items[i].end) {
        if (span_is(items[i].key, key))
            return &items[i];
    }
    return NULL;
}

static void append_path(const struct json_record *record, uint32_t number, int depth,
                        struct buffer *out)
{
    const struct json_item *item = &record->items.items[number];
    if (item->parent == JSON_NO_ITEM || depth == MAX_PATH_DEPTH) {
        buffer_puts(out, record->key);
        if (record->index != SIZE_MAX)
            buffer_printf(out, "[%zu]", record->index);
        buffer_puts(out, item->parent == JSON_NO_ITEM ? "" : "…");
        return;
    }
    append_path(record, item->parent, depth + 1, out);
    if (!item->key.start)
        buffer_printf(out, "[%u]", item->index);
    else if (span_size(item->key) <= MAX_KEY_BYTES)
        buffer_printf(out, ".%.*s", (int)span_size(item->key), item->key.start);
}

void json_item_path(const struct json_record *record, uint32_t item, struct buffer *out)
{
    append_path(record, item, 0, out);
}
