#include "capture/redact/redact_file.h"

#include <string.h>

#include "util/infile.h"
#include "util/json_reader.h"
#include "util/json_write.h"
#include "util/text.h"

#define PIECE_BYTES ((size_t)256 << 10)
#define SHORT_BYTES 80

/* Members whose strings are words of HAR, traces, source maps, heap snapshots or our own files. */
static const char *const format_members[] = {
    "encoding",   "ph",          "cat",        "mappings", "node_fields",
    "node_types", "edge_fields", "edge_types", "kind",     "errorKind",
};

struct filter {
    const struct redactor *redactor;
    struct outfile *out; /* NULL to only look */
    bool found;
    struct buffer input; /* from the first byte that is not dealt with */
    struct buffer output;
    struct buffer masked;

    struct buffer brackets; /* the open ones */
    bool after_colon;
    size_t searched; /* bytes of an unfinished string that are known not to end it */
    struct buffer key;
    struct buffer name; /* the last "name" member, for the "value" that follows it in a HAR */
};

static bool in_format_member(const struct filter *filter)
{
    for (size_t i = 0; i < COUNT_OF(format_members); i++) {
        if (text_equals(filter->key.data, format_members[i]))
            return true;
    }
    return false;
}

/* A short value is known only beside its name. */
static bool mask_named_value(struct filter *filter, struct json_text value)
{
    char *pair = xasprintf("%s=%s", buffer_text(&filter->name), value.data);
    bool found = redactor_mask(filter->redactor, pair, strlen(pair), REDACT_ALL, &filter->masked) &&
                 text_ends_with(filter->masked.data, "=" REDACTED);
    if (found)
        buffer_consume(&filter->masked, filter->masked.size - strlen(REDACTED));
    free(pair);
    return found;
}

static void remember(struct buffer *slot, struct json_text text)
{
    buffer_truncate(slot, 0);
    buffer_append(slot, text.data, text.size <= SHORT_BYTES ? text.size : 0);
}

static bool mask_text(struct filter *filter, struct json_text text)
{
    const struct buffer *brackets = &filter->brackets;
    const char *key = buffer_text(&filter->key);
    bool is_key =
        brackets->size && brackets->data[brackets->size - 1] == '{' && !filter->after_colon;
    if (is_key)
        remember(&filter->key, text);
    else if (strcmp(key, "name") == 0)
        remember(&filter->name, text);
    else if (strcmp(key, "startedDateTime") == 0 && text.size <= SHORT_BYTES)
        return false; /* A cookie that holds today's date must not spoil every entry. */
    else if (strcmp(key, "value") == 0 && text.size <= SHORT_BYTES &&
             mask_named_value(filter, text))
        return true;
    if (!redactor_mask(filter->redactor, text.data, text.size, REDACT_ALL, &filter->masked))
        return false;
    return (!is_key && !in_format_member(filter)) ||
           redactor_mask(filter->redactor, text.data, text.size, REDACT_UNMISTAKABLE,
                         &filter->masked);
}

/* Leaves the masked text of the string between two quotes in `masked`, if it has a secret. */
static bool mask_string(struct filter *filter, const char *open, char *close)
{
    struct json_text text = {open + 1, close - open - 1};
    struct json_reader *reader = NULL;
    if (memchr(text.data, '\\', text.size)) {
        struct json_text unescaped;
        reader = json_reader_from_memory(open, text.size + 2);
        if (json_read_string(reader, &unescaped))
            text = unescaped;
    }
    *close = '\0';
    bool found = mask_text(filter, text);
    *close = '"';
    json_reader_free(reader);
    return found;
}

static char *find_close(struct filter *filter, char *open, const char *end)
{
    char *quote = open + filter->searched;
    while ((quote = memchr(quote + 1, '"', end - quote - 1))) {
        const char *backslashes = quote;
        while (backslashes[-1] == '\\')
            backslashes--;
        if ((quote - backslashes) % 2 == 0)
            break;
    }
    filter->searched = quote ? 0 : end - open - 1;
    return quote;
}

static void follow_structure(struct filter *filter, char byte)
{
    if (byte == '{' || byte == '[')
        buffer_putc(&filter->brackets, byte);
    else if ((byte == '}' || byte == ']') && filter->brackets.size > 0)
        buffer_truncate(&filter->brackets, filter->brackets.size - 1);
    if (byte == ':' || byte == ',' || byte == '{')
        filter->after_colon = byte == ':';
}

/* Deals with all of the input but an unfinished string. */
static void filter_json(struct filter *filter)
{
    char *at = filter->input.data;
    const char *end = at + filter->input.size;
    const char *copied = at;
    for (; at < end; at++) {
        if (*at != '"') {
            follow_structure(filter, *at);
            continue;
        }
        char *close = find_close(filter, at, end);
        if (!close)
            break;
        if (mask_string(filter, at, close)) {
            filter->found = true;
            buffer_append(&filter->output, copied, at - copied);
            json_write_string(&filter->output, filter->masked.data, filter->masked.size);
            copied = close + 1;
        }
        at = close;
    }
    buffer_append(&filter->output, copied, at - copied);
    if (at > filter->input.data)
        buffer_consume(&filter->input, at - filter->input.data);
}

static void filter_rest(struct filter *filter, enum content content)
{
    const struct buffer *rest = &filter->input;
    if (redactor_mask(filter->redactor, buffer_text(rest), rest->size,
                      content == CONTENT_DERIVED ? REDACT_UNMISTAKABLE : REDACT_ALL,
                      &filter->masked)) {
        filter->found = true;
        rest = &filter->masked;
    }
    buffer_append(&filter->output, buffer_text(rest), rest->size);
}

static bool filter_file(struct filter *filter, const char *path, enum content content,
                        struct error *err)
{
    struct infile *file = infile_open(path, err);
    if (!file)
        return false;
    struct byte_source source = infile_source(file);
    bool ok = true;
    for (size_t size = 1; ok && size > 0;) {
        ok = source.read(source.context, buffer_reserve(&filter->input, PIECE_BYTES), PIECE_BYTES,
                         &size, err);
        buffer_commit(&filter->input, ok ? size : 0);
        if (size == 0)
            filter_rest(filter, content);
        else if (content == CONTENT_JSON)
            filter_json(filter);
        ok = ok && (!filter->out || outfile_drain(filter->out, &filter->output, err));
        buffer_truncate(&filter->output, 0);
    }
    infile_free(file);
    struct buffer *buffers[] = {&filter->input,    &filter->output, &filter->masked,
                                &filter->brackets, &filter->key,    &filter->name};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    return ok;
}

bool redact_file(const struct redactor *redactor, const char *path, enum content content,
                 struct outfile *out, struct error *err)
{
    return filter_file(&(struct filter){redactor, out}, path, content, err);
}

bool redact_file_check(const struct redactor *redactor, const char *path, enum content content,
                       struct error *err)
{
    struct filter filter = {redactor};
    return filter_file(&filter, path, content, err) &&
           (!filter.found ||
            error_set(err, ERROR_CHECK, "a secret could not be removed from %s", basename(path)));
}
