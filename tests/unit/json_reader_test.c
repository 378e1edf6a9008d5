#include "tests/unit/unit.h"

#include <stdio.h>

#include "util/json_reader.h"
#include "util/json_write.h"
#include "util/outfile.h"

/* Hands out text a few bytes at a time, so that every token is split somewhere. */
struct trickle {
    const char *text;
    size_t size, step;
};

static bool read_trickle(void *context, char *bytes, size_t capacity, size_t *size,
                         struct error *err)
{
    (void)err;
    struct trickle *rest = context;
    *size = rest->step < rest->size ? rest->step : rest->size;
    *size = *size < capacity ? *size : capacity;
    memcpy(bytes, rest->text, *size);
    rest->text += *size;
    rest->size -= *size;
    return true;
}

static struct json_reader *open_trickle(struct trickle *trickle)
{
    return json_reader_new((struct byte_source){.read = read_trickle, .context = trickle});
}

/* Writes the value again in a plain form; members named "raw" and "skip" get that treatment. */
static void copy_value(struct json_reader *reader, struct buffer *out)
{
    struct json_text text;
    double number;
    bool flag;
    enum json_kind kind = json_peek(reader);
    if (kind == JSON_KIND_OBJECT) {
        json_enter_object(reader);
        while (json_next_key(reader, &text)) {
            buffer_printf(out, "%s=", text.data);
            if (json_text_is(text, "raw"))
                json_read_raw(reader, out);
            else if (json_text_is(text, "skip"))
                json_skip(reader);
            else
                copy_value(reader, out);
        }
    } else if (kind == JSON_KIND_ARRAY) {
        for (json_enter_array(reader); json_next_item(reader);)
            copy_value(reader, out);
    } else if (kind == JSON_KIND_STRING && json_read_string(reader, &text)) {
        json_write_string(out, text.data, text.size);
    } else if (kind == JSON_KIND_NUMBER && json_read_number(reader, &number)) {
        json_write_number(out, number);
    } else if (kind == JSON_KIND_BOOL && json_read_bool(reader, &flag)) {
        buffer_puts(out, flag ? "yes" : "no");
    } else {
        json_skip(reader);
    }
    buffer_putc(out, ';');
}

static const char sample[] = "\xEF\xBB\xBF {\"a\" : [1,-2.5e3, 0.1,true,false,null,[],{}],\r\n"
                             "\"skip\":{\"x\":[\"]}\\\"\\\\\"]},\"raw\": [1, \"\\u0041\"] ,"
                             "\"s\":\"\\u00e9\\ud83d\\ude00\\ud83d!\\udc00\\u0000\\n\\/\"}";

TEST(reads_the_same_however_the_input_is_split)
{
    for (size_t step = 1; step <= sizeof sample; step++) {
        struct trickle trickle = {sample, sizeof sample - 1, step};
        struct json_reader *reader = open_trickle(&trickle);
        struct buffer out = {0};
        copy_value(reader, &out);
        assert_true(json_reader_finish(reader, NULL));
        assert_string_equal(out.data, "a=1;-2500;0.1;yes;no;;;;;skip=raw=[1, \"\\u0041\"]"
                                      "s=\"é😀\uFFFD!\uFFFD\\u0000\\n/\";;");
        buffer_free(&out);
        json_reader_free(reader);
    }
}

static bool read_all(const char *text, size_t size, bool *truncated, struct error *err)
{
    struct json_reader *reader = json_reader_from_memory(text, size);
    struct buffer out = {0};
    copy_value(reader, &out);
    bool read = json_reader_finish(reader, err);
    *truncated = json_reader_truncated(reader);
    buffer_free(&out);
    json_reader_free(reader);
    return read;
}

TEST(every_prefix_counts_as_truncated)
{
    for (size_t size = 3; size < sizeof sample - 1; size++) {
        bool truncated;
        assert_false(read_all(sample, size, &truncated, NULL));
        assert_true(truncated);
    }
}

TEST(malformed_text_is_named_with_its_offset)
{
    static const char *const cases[][2] = {
        {"[1 2]", "expected ',' or ']' at byte 3"},
        {"[1,]", "expected a JSON value at byte 3"},
        {"{\"a\" 1}", "expected ':' at byte 5"},
        {"{a:1}", "expected a string at byte 1"},
        {"[1.e5]", "expected a number at byte 5"},
        {"[nul]", "expected a JSON value at byte 4"},
        {"[\"\\u12\"]", "a bad escape is in the string that ends at byte 7"},
        {"{} x", "more text follows the JSON at byte 3"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct error err = {0};
        bool truncated;
        assert_false(read_all(cases[i][0], strlen(cases[i][0]), &truncated, &err));
        assert_false(truncated);
        assert_string_equal(err.message, cases[i][1]);
    }
}

TEST(nesting_is_limited)
{
    char text[JSON_READER_MAX_DEPTH + 1];
    memset(text, '[', sizeof text);
    struct error err = {0};
    bool truncated;
    assert_false(read_all(text, sizeof text, &truncated, &err));
    assert_non_null(strstr(err.message, "deeper than 10000"));
}

TEST(numbers_agree_with_strtod)
{
    unsigned seed = 1;
    for (int i = 0; i < 50000; i++) {
        char text[64];
        double magnitude = (double)rand_r(&seed) * rand_r(&seed) / (1 + rand_r(&seed));
        snprintf(text, sizeof text, i % 8 ? "%.*f" : "-%.*e", rand_r(&seed) % 14, magnitude);
        struct json_reader *reader = json_reader_from_memory(text, strlen(text));
        double value;
        assert_true(json_read_number(reader, &value));
        assert_true(value == strtod(text, NULL));
        json_reader_free(reader);
    }
}

TEST(integer_arrays_come_in_batches)
{
    static const char text[] = "[7,0,12\n,-3, 4,5.0,6e2,9223372036854775807,1,\n2,3]";
    static const int64_t expected[] = {7, 0, 12, -3, 4, 5, 600, INT64_MAX, 1, 2, 3};
    for (size_t step = 1; step <= sizeof text; step++) {
        struct trickle trickle = {text, sizeof text - 1, step};
        struct json_reader *reader = open_trickle(&trickle);
        int64_t values[16];
        json_enter_array(reader);
        assert_int_equal(json_read_integers(reader, values, 3), 3);
        assert_int_equal(json_read_integers(reader, values + 3, 13), 8);
        assert_memory_equal(values, expected, sizeof expected);
        assert_true(json_reader_finish(reader, NULL));
        json_reader_free(reader);
    }
}

TEST(a_gzipped_string_may_outgrow_the_window)
{
    const char *path = "long.json.gz";
    struct buffer text = {0};
    buffer_printf(&text, "\"%3000000s\"", "end");
    struct outfile *file = outfile_open(path, OUTFILE_GZIP, NULL);
    assert_true(outfile_drain(file, &text, NULL) && outfile_finish(file, NULL));
    outfile_free(file);
    buffer_free(&text);

    struct json_reader *reader = json_reader_open(path, NULL);
    struct json_text string;
    assert_true(json_read_string(reader, &string));
    assert_int_equal(string.size, 3000000);
    assert_string_equal(string.data + string.size - 4, " end");
    json_reader_free(reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_same_however_the_input_is_split),
        cmocka_unit_test(every_prefix_counts_as_truncated),
        cmocka_unit_test(malformed_text_is_named_with_its_offset),
        cmocka_unit_test(nesting_is_limited),
        cmocka_unit_test(numbers_agree_with_strtod),
        cmocka_unit_test(integer_arrays_come_in_batches),
        test_in_scratch_folder(a_gzipped_string_may_outgrow_the_window),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
