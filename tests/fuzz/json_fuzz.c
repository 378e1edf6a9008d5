/* Both JSON parsers. The reader gives the same values however its input is split, and what either
 * parser accepts can be written and read again. */
#include "tests/fuzz/fuzz.h"

#include "util/json_reader.h"
#include "util/json_write.h"

#define CJSON_DEPTH 1000

static bool read_one_byte(void *context, char *bytes, size_t capacity, size_t *size,
                          struct error *err)
{
    (void)capacity, (void)err;
    struct json_text *rest = context;
    *size = rest->size > 0;
    *bytes = *rest->data;
    *rest = (struct json_text){rest->data + *size, rest->size - *size};
    return true;
}

static void copy_value(struct json_reader *reader, struct buffer *out)
{
    struct json_text text;
    double number;
    bool flag;
    switch (json_peek(reader)) {
    case JSON_KIND_OBJECT:
        buffer_putc(out, '{');
        for (json_enter_object(reader); json_next_key(reader, &text); copy_value(reader, out)) {
            json_write_separator(out);
            json_write(out, "%s:", text.data);
        }
        buffer_putc(out, '}');
        break;
    case JSON_KIND_ARRAY:
        buffer_putc(out, '[');
        for (json_enter_array(reader); json_next_item(reader); copy_value(reader, out))
            json_write_separator(out);
        buffer_putc(out, ']');
        break;
    case JSON_KIND_STRING:
        json_read_string(reader, &text);
        json_write(out, "%s", text.data);
        break;
    case JSON_KIND_NUMBER:
        json_read_number(reader, &number);
        json_write(out, "%f", number);
        break;
    case JSON_KIND_BOOL:
        json_read_bool(reader, &flag);
        json_write(out, "%i", flag);
        break;
    default:
        json_skip(reader);
        json_write(out, "null");
    }
}

static void copy_raw(struct json_reader *reader, struct buffer *out)
{
    json_read_raw(reader, out);
}

static void copy_integers(struct json_reader *reader, struct buffer *out)
{
    int64_t values[3];
    json_enter_array(reader);
    for (size_t count = COUNT_OF(values); count == COUNT_OF(values);) {
        count = json_read_integers(reader, values, COUNT_OF(values));
        buffer_append(out, values, count * sizeof *values);
    }
}

typedef void copier(struct json_reader *reader, struct buffer *out);

static bool copy_all(struct json_reader *reader, copier *copy, struct buffer *out)
{
    struct error err = {0};
    copy(reader, out);
    bool ok = fuzz_outcome(json_reader_finish(reader, &err), &err);
    json_reader_free(reader);
    return ok;
}

static bool read_whole_and_split(struct json_text input, copier *copy, struct buffer *whole)
{
    struct buffer split = {0};
    buffer_truncate(whole, 0);
    bool ok = copy_all(json_reader_from_memory(input.data, input.size), copy, whole);
    struct byte_source source = {.read = read_one_byte, .context = &input};
    bool split_ok = copy_all(json_reader_new(source), copy, &split);
    assert(ok == split_ok);
    assert(!ok || (whole->size == split.size &&
                   memcmp(buffer_text(whole), buffer_text(&split), split.size) == 0));
    buffer_free(&split);
    return ok;
}

void fuzz_one(char *text, size_t size)
{
    struct json_text input = {text, size};
    struct buffer copy = {0};
    read_whole_and_split(input, copy_integers, &copy);
    bool skipped = read_whole_and_split(input, copy_raw, &copy);
    bool read = read_whole_and_split(input, copy_value, &copy);
    assert(skipped || !read);

    cJSON *tree = json_parse(text, size);
    if (read && size < 2 * CJSON_DEPTH)
        fuzz_expect_json(&copy);
    buffer_free(&copy);
    json_write_tree(&copy, tree);
    fuzz_expect_json(&copy);
    cJSON_Delete(tree);
}
