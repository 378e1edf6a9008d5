#include "util/json_write.h"

#include <float.h>
#include <math.h>

#include "tests/unit/unit.h"
#include "util/json.h"
#include "util/text.h"

TEST(a_template_quotes_keys_and_fills_in_values)
{
    struct buffer out = {0};
    json_write(&out, "{ type: 'key down', on: true, key_2: %s, part: %.*s }", "\"%s", 2, "abc");
    assert_drained(&out,
                   "{\"type\":\"key down\",\"on\":true,\"key_2\":\"\\\"%s\",\"part\":\"ab\"}");
    json_write(&out, "[%d,%u,%zu,%lld]", -1, UINT32_MAX, (size_t)1 << 40, (long long)INT64_MIN);
    assert_drained(&out, "[-1,4294967295,1099511627776,-9223372036854775808]");
    const char *volatile nothing = NULL;
    json_write(&out, "[%i,%i,%p,%p,%s]", 2, 0, "{\"a\": 1}", nothing, nothing);
    assert_drained(&out, "[true,false,{\"a\": 1},null,null]");
}

TEST(numbers_are_short_and_exact)
{
    struct buffer out = {0};
    json_write(&out, "[%f,%f,%f,%f]", 0.1, 0.1 + 0.2, 1766681859123450.0, -1e300);
    assert_drained(&out, "[0.1,0.30000000000000004,1766681859123450,-1e+300]");
    json_write(&out, "[%f,%f,%.2f]", NAN, -INFINITY, NAN);
    assert_drained(&out, "[null,null,null]");
    json_write(&out, "[%.3f,%.3f,%.0f,%.1f]", 1.23456, 2.0, 2.6, -0.01);
    assert_drained(&out, "[1.235,2,3,0]");
}

TEST(rounding_leaves_whole_numbers_alone)
{
    struct buffer out = {0};
    json_write(&out, "[%.3f,%.9f]", 1766681859123451.0, DBL_MAX);
    assert_drained(&out, "[1766681859123451,1.7976931348623157e+308]");
}

TEST(random_numbers_read_back_exactly)
{
    uint64_t seed = 7;
    for (int round = 0; round < 20000; round++) {
        double value;
        seeded_fill(&seed, &value, sizeof value);
        if (!isfinite(value))
            continue;
        struct buffer out = {0};
        json_write_number(&out, value);
        assert_true(strtod(buffer_text(&out), NULL) == value);
        buffer_free(&out);
    }
}

TEST(strings_escape_controls_and_replace_bad_bytes)
{
    struct buffer out = {0};
    static const char text[] = "\0\n\t\r\x7F\xC2\x9B\"\\/é😀\xF0\x9Fx";
    json_write_string(&out, text, sizeof text - 1);
    assert_drained(&out, "\"\\u0000\\n\\t\\u000d\\u007f\\u009b\\\"\\\\/é😀" REPLACEMENT_CHARACTER
                             REPLACEMENT_CHARACTER "x\"");
}

TEST(random_bytes_become_valid_json_in_valid_utf8)
{
    uint64_t seed = 8;
    for (int round = 0; round < 5000; round++) {
        char bytes[24];
        size_t size = seeded_below(&seed, sizeof bytes);
        seeded_fill(&seed, bytes, size);
        struct buffer out = {0};
        json_write_string(&out, bytes, size);
        for (size_t at = 0; at < out.size;) {
            uint32_t code_point;
            size_t length = text_decode(out.data + at, out.size - at, &code_point);
            assert_true(length > 0 && code_point >= 0x20);
            at += length;
        }
        cJSON *tree = json_parse(out.data, out.size);
        assert_true(cJSON_IsString(tree));
        cJSON_Delete(tree);
        buffer_free(&out);
    }
}

TEST(a_separator_comes_only_after_a_value)
{
    const char *pieces[] = {"[", "{", "\"a\":", "\"[\"", "\"b\":", "1}", "2,", "3]"};
    struct buffer out = {0};
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        json_write_separator(&out);
        buffer_puts(&out, pieces[i]);
    }
    assert_drained(&out, "[{\"a\":\"[\",\"b\":1},2,3]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_template_quotes_keys_and_fills_in_values),
        cmocka_unit_test(numbers_are_short_and_exact),
        cmocka_unit_test(rounding_leaves_whole_numbers_alone),
        cmocka_unit_test(random_numbers_read_back_exactly),
        cmocka_unit_test(strings_escape_controls_and_replace_bad_bytes),
        cmocka_unit_test(random_bytes_become_valid_json_in_valid_utf8),
        cmocka_unit_test(a_separator_comes_only_after_a_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
