#include "util/json.h"

#include "tests/unit/unit.h"
#include "util/json_write.h"
#include "util/text.h"

/* The exact-size copy lets the address sanitizer see a read past the end. */
static cJSON *parse(const char *text)
{
    char *copy = xstrdup(text);
    cJSON *tree = json_parse(copy, strlen(copy));
    free(copy);
    return tree;
}

static void check_rewrites(const char *text, const char *expected)
{
    cJSON *tree = parse(text);
    assert_non_null(tree);
    struct buffer out = {0};
    json_write_tree(&out, tree);
    assert_drained(&out, expected);
    cJSON_Delete(tree);
}

TEST(a_nul_or_half_a_pair_costs_one_character)
{
    check_rewrites("\"x\\u0000y\"", "\"x" REPLACEMENT_CHARACTER "y\"");
    check_rewrites("\"x\\ud83dy\"", "\"x" REPLACEMENT_CHARACTER "y\"");
    check_rewrites("\"\\uDE00\\uD83D\"", "\"" REPLACEMENT_CHARACTER REPLACEMENT_CHARACTER "\"");
    check_rewrites("\"\\ud83d\\ud83d\\ude00\"", "\"" REPLACEMENT_CHARACTER "😀\"");
    check_rewrites("\"\\\\u0000 \\\\ud83d\"", "\"\\\\u0000 \\\\ud83d\"");
    check_rewrites("\"\\\\\\u0000\"", "\"\\\\" REPLACEMENT_CHARACTER "\"");
}

TEST(anything_but_one_whole_value_is_refused)
{
    const char *broken[] = {"",      " ",           "{} x",           "1 2",          "[1,", "\"\\",
                            "\"\\u", "\"\\ud83d\\", "\"\\ud83d\\ude", "\"x\\uZZZZy\""};
    for (size_t i = 0; i < COUNT_OF(broken); i++)
        assert_null(parse(broken[i]));
    check_rewrites(" [ 1 ]\r\n", "[1]");
}

TEST(nesting_is_limited_to_a_thousand)
{
    for (size_t depth = 1000; depth <= 1001; depth++) {
        char text[2003] = {0};
        memset(text, '[', depth);
        memset(text + depth, ']', depth);
        cJSON *tree = parse(text);
        assert_int_equal(tree != NULL, depth == 1000);
        cJSON_Delete(tree);
    }
}

TEST(getters_want_the_exact_name_and_type)
{
    cJSON *tree = parse("{\"ID\":1,\"idle\":2,\"id\":3,\"list\":[4],"
                        "\"a\":{\"b\":{\"text\":\"x\",\"yes\":true}}}");
    assert_int_equal(json_number(tree, "id", 9), 3);
    assert_int_equal(json_number(tree, "i", 9), 9);
    assert_int_equal(json_number(tree, "list.0", 9), 9);
    assert_int_equal(json_number(tree, "a.b.text", 9), 9);
    assert_string_equal(json_string(tree, "a.b.text", "none"), "x");
    assert_string_equal(json_string(tree, "id", "none"), "none");
    assert_true(json_bool(tree, "a.b.yes"));
    assert_false(json_bool(tree, "id"));
    assert_null(json_get(tree, "absent.b.text"));
    assert_null(json_get(NULL, "id"));
    cJSON_Delete(tree);
}

static void write_random_value(struct buffer *out, uint64_t *seed, int depth)
{
    static const char *const strings[] = {"", "[", "a,", ":", "\"\\", "\n\x01", "é😀", "%s"};
    static const char *const literals[] = {
        "null", "true", "false", "0.30000000000000004", "9007199254740991", "-1e+300"};
    uint32_t kind = seeded_below(seed, depth < 5 ? 4 : 2);
    if (kind == 0) {
        json_write(out, "%s", strings[seeded_below(seed, COUNT_OF(strings))]);
    } else if (kind == 1) {
        buffer_puts(out, literals[seeded_below(seed, COUNT_OF(literals))]);
    } else {
        bool keyed = kind == 2;
        buffer_putc(out, keyed ? '{' : '[');
        for (uint32_t left = seeded_below(seed, 5); left > 0; left--) {
            if (keyed)
                json_write(out, "%s:", strings[seeded_below(seed, COUNT_OF(strings))]);
            write_random_value(out, seed, depth + 1);
            buffer_puts(out, left > 1 ? "," : "");
        }
        buffer_putc(out, keyed ? '}' : ']');
    }
}

TEST(random_documents_are_written_back_unchanged)
{
    uint64_t seed = 6;
    for (int round = 0; round < 2000; round++) {
        struct buffer text = {0};
        write_random_value(&text, &seed, 0);
        check_rewrites(buffer_text(&text), buffer_text(&text));
        buffer_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_nul_or_half_a_pair_costs_one_character),
        cmocka_unit_test(anything_but_one_whole_value_is_refused),
        cmocka_unit_test(nesting_is_limited_to_a_thousand),
        cmocka_unit_test(getters_want_the_exact_name_and_type),
        cmocka_unit_test(random_documents_are_written_back_unchanged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
