/* coverage_read */
#include <math.h>

#include "trace/coverage.h"
#include "trace/json_field.h"
#include "util/files.h"
#include "util/text.h"
#include "util/url.h"

#define NOT_COVERAGE "it is not a coverage file"

struct saved_entry {
    struct buffer url, type, text, map_url, map;
    struct code_ranges ranges;
    bool has_text, has_ranges, has_functions;
};

static uint32_t read_offset(struct json_reader *reader)
{
    return (uint32_t)fmin(fmax(field_number(reader, 0), 0), UINT32_MAX);
}

/* Used ones as {start, end}, or V8's as {startOffset, endOffset, count}. */
static void read_ranges(struct saved_entry *entry, struct json_reader *reader)
{
    if (!field_array(reader))
        return;
    while (json_next_item(reader) && json_enter_object(reader)) {
        struct code_range range = {.used = true};
        for (struct json_text key; json_next_key(reader, &key);) {
            if (json_text_is(key, "start") || json_text_is(key, "startOffset"))
                range.start = read_offset(reader);
            else if (json_text_is(key, "end") || json_text_is(key, "endOffset"))
                range.end = read_offset(reader);
            else if (json_text_is(key, "count"))
                range.used = field_number(reader, 0) > 0;
            else
                json_skip(reader);
        }
        FIELD_PUSH(reader, &entry->ranges, range);
    }
    entry->has_ranges = true;
}

static void read_functions(struct saved_entry *entry, struct json_reader *reader)
{
    entry->has_functions = field_array(reader);
    while (entry->has_functions && json_next_item(reader) && json_enter_object(reader)) {
        for (struct json_text key; json_next_key(reader, &key);) {
            if (json_text_is(key, "ranges"))
                read_ranges(entry, reader);
            else
                json_skip(reader);
        }
    }
}

static void read_members(struct saved_entry *entry, struct json_reader *reader)
{
    for (struct json_text key; json_next_key(reader, &key);) {
        if (json_text_is(key, "url")) {
            field_text(reader, &entry->url);
        } else if (json_text_is(key, "type")) {
            field_text(reader, &entry->type);
        } else if (json_text_is(key, "text") || json_text_is(key, "source")) {
            entry->has_text = json_peek(reader) == JSON_KIND_STRING;
            field_text(reader, &entry->text);
        } else if (json_text_is(key, "ranges")) {
            read_ranges(entry, reader);
        } else if (json_text_is(key, "functions")) {
            read_functions(entry, reader);
        } else if (json_text_is(key, "sourceMapUrl")) {
            field_text(reader, &entry->map_url);
        } else if (json_text_is(key, "sourceMap") && json_peek(reader) == JSON_KIND_OBJECT) {
            json_read_raw(reader, &entry->map);
        } else {
            json_skip(reader);
        }
    }
}

/* Other tools do not say, so the URL must. */
static enum code_type type_of(const struct saved_entry *entry)
{
    if (entry->type.size || entry->has_functions)
        return text_equals(entry->type.data, "css") ? CODE_CSS : CODE_JS;
    struct url url = url_split(buffer_text(&entry->url));
    bool is_css = text_has_extension(url.path, ".css");
    url_free(&url);
    return is_css ? CODE_CSS : CODE_JS;
}

static void add_entry(struct coverage *coverage, struct saved_entry *saved)
{
    struct coverage_entry *entry =
        coverage_add(coverage, buffer_text(&saved->url), type_of(saved),
                     (struct json_text){buffer_text(&saved->text), saved->text.size});
    coverage_mark(entry, &saved->ranges);
    if (entry->map.size || !saved->map.size)
        return;
    xstrset(&entry->map_url, saved->map_url.data);
    entry->map = saved->map;
    saved->map = (struct buffer){0};
}

static void read_entries(struct coverage *coverage, struct json_reader *reader)
{
    json_enter_array(reader);
    for (size_t number = 1; json_next_item(reader) && json_enter_object(reader); number++) {
        struct saved_entry entry = {0};
        read_members(&entry, reader);
        if (!entry.has_ranges && !entry.has_functions)
            json_reader_fail(reader, NOT_COVERAGE ": entry %zu has no \"ranges\"", number);
        else if (!entry.has_text)
            json_reader_fail(reader, "entry %zu has no \"text\" for its ranges", number);
        if (json_reader_check(reader, NULL))
            add_entry(coverage, &entry);
        struct buffer *texts[] = {&entry.url, &entry.type, &entry.text, &entry.map_url, &entry.map};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            buffer_free(texts[i]);
        free(entry.ranges.items);
    }
}

static bool read_object(struct coverage *coverage, struct json_reader *reader, struct error *err)
{
    bool has_entries = false;
    json_enter_object(reader);
    for (struct json_text key; json_next_key(reader, &key);) {
        if (json_text_is(key, "entries")) {
            has_entries = true;
            read_entries(coverage, reader);
        } else if (json_text_is(key, "base")) {
            struct buffer base = {0};
            field_text(reader, &base);
            xstrset(&coverage->base, base.data);
            buffer_free(&base);
        } else if (!json_text_is(key, "schemaVersion")) {
            json_skip(reader);
        } else if (field_number(reader, 0) > COVERAGE_SCHEMA_VERSION) {
            return error_set(err, ERROR_INPUT, "a newer tabcap wrote it");
        }
    }
    return json_reader_check(reader, err) &&
           (has_entries || error_set(err, ERROR_INPUT, NOT_COVERAGE ": it has no \"entries\""));
}

bool coverage_read(struct coverage *coverage, const char *path, const struct progress *progress,
                   struct error *err)
{
    struct json_reader *reader = json_reader_open(path, err);
    if (!reader)
        return false;
    json_reader_watch(reader, progress, "reading");
    bool ok = true;
    if (json_peek(reader) == JSON_KIND_ARRAY)
        read_entries(coverage, reader);
    else
        ok = read_object(coverage, reader, err);
    ok = ok && json_reader_finish(reader, err);
    json_reader_free(reader);
    return ok || error_context(err, "cannot read %s", files_input_name(path));
}
