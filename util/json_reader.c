/* The structure of JSON. Strings and numbers are in json_scalars.c, the input in json_window.c. */
#include "util/json_window.h"

enum json_kind json_peek(struct json_reader *reader)
{
    char byte = json_look(reader);
    switch (byte) {
    case '{':
        return JSON_KIND_OBJECT;
    case '[':
        return JSON_KIND_ARRAY;
    case '"':
        return JSON_KIND_STRING;
    case 't':
    case 'f':
        return JSON_KIND_BOOL;
    case 'n':
        return JSON_KIND_NULL;
    default:
        if (byte == '-' || (byte >= '0' && byte <= '9'))
            return JSON_KIND_NUMBER;
        json_fail_expected(reader, "a JSON value");
        return JSON_KIND_NONE;
    }
}

static bool take(struct json_reader *reader, char byte, const char *what)
{
    if (json_look(reader) != byte)
        return json_fail_expected(reader, what);
    reader->at++;
    return true;
}

static bool enter(struct json_reader *reader, char opener, const char *what)
{
    if (!take(reader, opener, what))
        return false;
    if (++reader->depth > JSON_READER_MAX_DEPTH)
        json_reader_fail(reader, "the JSON nests deeper than %d levels", JSON_READER_MAX_DEPTH);
    reader->before_first = true;
    return !reader->failed;
}

bool json_enter_object(struct json_reader *reader)
{
    return enter(reader, '{', "a JSON object");
}

bool json_enter_array(struct json_reader *reader)
{
    return enter(reader, '[', "a JSON array");
}

static bool advance(struct json_reader *reader, char closer, const char *what)
{
    bool first = reader->before_first;
    reader->before_first = false;
    if (json_look(reader) == closer) {
        reader->at++;
        reader->depth--;
        return false;
    }
    return first ? !reader->failed : take(reader, ',', what);
}

bool json_next_item(struct json_reader *reader)
{
    return advance(reader, ']', "',' or ']'");
}

bool json_next_key(struct json_reader *reader, struct json_text *key)
{
    *key = (struct json_text){"", 0};
    if (!advance(reader, '}', "',' or '}'") || !json_read_string(reader, key))
        return false;
    reader->key.size = 0;
    bool copied = json_reader_append(reader, &reader->key, *key);
    *key = (struct json_text){copied ? reader->key.data : "", reader->key.size};
    return take(reader, ':', "':'");
}

static bool take_word(struct json_reader *reader, const char *word)
{
    for (const char *letter = word; *letter; letter++, reader->at++)
        if (!json_ensure(reader, 1) || *reader->at != *letter)
            return json_fail_expected(reader, "a JSON value");
    return true;
}

bool json_read_bool(struct json_reader *reader, bool *value)
{
    *value = false;
    if (json_peek(reader) != JSON_KIND_BOOL)
        return json_fail_expected(reader, "true or false");
    if (*reader->at == 'f')
        return take_word(reader, "false");
    return *value = take_word(reader, "true");
}

static bool skip_container(struct json_reader *reader)
{
    static const bool matters[256] = {
        [0] = true, ['"'] = true, ['['] = true, [']'] = true, ['{'] = true, ['}'] = true};
    size_t depth = 0;
    do {
        char *at = reader->at;
        while (!matters[(unsigned char)*at])
            at++;
        reader->at = at;
        bool escaped;
        if (*at == '"') {
            if (!json_pass_string(reader, &escaped))
                return false;
        } else if (*at) {
            depth += *at == '[' || *at == '{' ? 1 : -1;
            reader->at++;
        } else if (at < reader->end || !json_refill(reader)) {
            return json_fail_expected(reader, "JSON text");
        }
    } while (depth);
    return true;
}

bool json_skip(struct json_reader *reader)
{
    bool flag;
    double number;
    switch (json_peek(reader)) {
    case JSON_KIND_OBJECT:
    case JSON_KIND_ARRAY:
        return skip_container(reader);
    case JSON_KIND_STRING:
        return json_pass_string(reader, &flag);
    case JSON_KIND_NUMBER:
        return json_read_number(reader, &number);
    case JSON_KIND_BOOL:
        return json_read_bool(reader, &flag);
    case JSON_KIND_NULL:
        return take_word(reader, "null");
    case JSON_KIND_NONE:
        break;
    }
    return false;
}

bool json_read_raw(struct json_reader *reader, struct buffer *out)
{
    json_look(reader);
    reader->kept = reader->at;
    bool skipped = json_skip(reader);
    struct json_text text = {reader->kept, reader->at - reader->kept};
    reader->kept = NULL;
    return skipped && json_reader_append(reader, out, text);
}

bool json_reader_finish(struct json_reader *reader, struct error *err)
{
    json_look(reader);
    if (reader->at < reader->end)
        json_reader_fail(reader, "more text follows the JSON");
    return json_reader_check(reader, err);
}
