#include "trace/json_field.h"

#include <math.h>

static bool is_or_skip(struct json_reader *reader, enum json_kind kind)
{
    if (json_peek(reader) == kind)
        return true;
    json_skip(reader);
    return false;
}

bool field_object(struct json_reader *reader)
{
    return is_or_skip(reader, JSON_KIND_OBJECT) && json_enter_object(reader);
}

bool field_array(struct json_reader *reader)
{
    return is_or_skip(reader, JSON_KIND_ARRAY) && json_enter_array(reader);
}

static bool read_quoted_number(struct json_reader *reader, double *value)
{
    struct json_text text;
    if (!is_or_skip(reader, JSON_KIND_STRING) || !json_read_string(reader, &text))
        return false;
    struct json_reader *digits = json_reader_from_memory(text.data, text.size);
    bool read = json_read_number(digits, value) && json_reader_finish(digits, NULL);
    json_reader_free(digits);
    return read;
}

double field_number(struct json_reader *reader, double fallback)
{
    double value;
    bool read = json_peek(reader) == JSON_KIND_NUMBER ? json_read_number(reader, &value)
                                                      : read_quoted_number(reader, &value);
    return read && fabs(value) < 1e18 ? value : fallback;
}

int field_int(struct json_reader *reader, int fallback)
{
    double value = field_number(reader, fallback);
    return fabs(value) < INT32_MAX ? (int)value : fallback;
}

bool field_bool(struct json_reader *reader)
{
    bool value;
    return is_or_skip(reader, JSON_KIND_BOOL) && json_read_bool(reader, &value) && value;
}

void field_text(struct json_reader *reader, struct buffer *out)
{
    struct json_text text;
    buffer_truncate(out, 0);
    if (json_peek(reader) == JSON_KIND_NUMBER)
        json_read_raw(reader, out);
    else if (is_or_skip(reader, JSON_KIND_STRING) && json_read_string(reader, &text))
        json_reader_append(reader, out, text);
}

bool field_seek(struct json_reader *reader, const char *name)
{
    if (!field_object(reader))
        return false;
    for (struct json_text key; json_next_key(reader, &key); json_skip(reader)) {
        if (json_text_is(key, name))
            return true;
    }
    return false;
}
