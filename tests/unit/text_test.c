#include "util/text.h"

#include <locale.h>
#include <wchar.h>

#include "tests/unit/unit.h"

TEST(comparisons_take_null_and_short_strings)
{
    assert_true(text_equals("a", "a"));
    assert_false(text_equals("a", "ab") || text_equals(NULL, "") || text_equals(NULL, NULL));
    assert_true(text_starts_with("abc", "ab") && text_starts_with("", ""));
    assert_false(text_starts_with("a", "ab") || text_starts_with(NULL, ""));
    assert_true(text_ends_with("abc", "bc") && text_ends_with("bc", "bc"));
    assert_false(text_ends_with("c", "bc") || text_ends_with("BC", "bc"));
    assert_true(text_has_extension("RUN.Mp4", ".mp4"));
    assert_false(text_has_extension("mp4", ".mp4") || text_has_extension(NULL, ".mp4"));
}

TEST(every_character_decodes_and_no_part_of_one_does)
{
    assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
    for (uint32_t c = 0; c <= 0x10FFFF; c = c == 0xD7FF ? 0xE000 : c + 1) {
        char bytes[8];
        size_t size = wcrtomb(bytes, (wchar_t)c, &(mbstate_t){0});
        uint32_t decoded;
        assert_int_equal(text_decode(bytes, size, &decoded), size);
        assert_int_equal(decoded, c);
        if (size > 1)
            assert_int_equal(text_decode(bytes, size - 1, &decoded), 0);
    }
}

TEST(a_cut_leaves_no_half_character)
{
    static const size_t kept[] = {0, 1, 1, 3, 3, 3, 3, 7, 7};
    for (size_t limit = 0; limit < sizeof kept / sizeof *kept; limit++)
        assert_int_equal(text_cut("aé😀", 7, limit), kept[limit]);
}

TEST(malformed_bytes_do_not_decode)
{
    const char *overlong[] = {"\xC0\x80", "\xC1\xBF", "\xE0\x9F\xBF", "\xF0\x8F\xBF\xBF"};
    const char *out_of_range[] = {"\xED\xA0\x80", "\xED\xBF\xBF", "\xF4\x90\x80\x80",
                                  "\xF8\x90\x80\x80"};
    const char *broken[] = {"\x80\x80", "\xC3x", "\xE2\x82x", "\xE2\xC2\x80"};
    for (size_t i = 0; i < 4; i++) {
        uint32_t decoded;
        assert_int_equal(text_decode(overlong[i], strlen(overlong[i]), &decoded), 0);
        assert_int_equal(text_decode(out_of_range[i], strlen(out_of_range[i]), &decoded), 0);
        assert_int_equal(text_decode(broken[i], strlen(broken[i]), &decoded), 0);
    }
}

TEST(a_terminal_gets_no_control_but_tab_and_newline)
{
    struct buffer out = {0};
    static const char text[] = "\x1B[2J\r\0\xC2\x9B\t\né😀\xFF";
    text_append_terminal(&out, text, sizeof text - 1);
    assert_drained(&out, "\\x1b[2J\\x0d\\x00\\x9b\t\né😀" REPLACEMENT_CHARACTER);
}

TEST(markup_gets_no_tag_quote_or_control)
{
    struct buffer out = {0};
    const char *text = "<i a='\"'>&é\x01";
    text_append_markup(&out, text, strlen(text));
    assert_drained(&out, "&#60;i a=&#39;&#34;&#39;&#62;&#38;é" REPLACEMENT_CHARACTER);
}

static void check_displayable(struct buffer *text, const char *forbidden)
{
    for (size_t at = 0; at < text->size;) {
        uint32_t c;
        size_t length = text_decode(text->data + at, text->size - at, &c);
        assert_true(length > 0);
        assert_true(c == '\n' || c == '\t' || (c >= 0x20 && c < 0x7F) || c >= 0xA0);
        at += length;
    }
    assert_null(strpbrk(buffer_text(text), forbidden));
    buffer_free(text);
}

TEST(random_bytes_come_out_displayable)
{
    uint64_t seed = 10;
    for (int round = 0; round < 5000; round++) {
        char bytes[32];
        seeded_fill(&seed, bytes, sizeof bytes);
        struct buffer out = {0};
        text_append_terminal(&out, bytes, sizeof bytes);
        check_displayable(&out, "");
        text_append_markup(&out, bytes, sizeof bytes);
        check_displayable(&out, "<>\"'");
    }
}

TEST(sizes_change_unit_where_they_would_round_to_a_thousand)
{
    assert_string_equal(text_bytes(0).text, "0 B");
    assert_string_equal(text_bytes(999).text, "999 B");
    assert_string_equal(text_bytes(1000).text, "1.0 kB");
    assert_string_equal(text_bytes(999949).text, "999.9 kB");
    assert_string_equal(text_bytes(999999).text, "1.0 MB");
    assert_string_equal(text_bytes(-1300000).text, "-1.3 MB");
    assert_string_equal(text_bytes(5e15).text, "5000.0 TB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(comparisons_take_null_and_short_strings),
        cmocka_unit_test(every_character_decodes_and_no_part_of_one_does),
        cmocka_unit_test(a_cut_leaves_no_half_character),
        cmocka_unit_test(malformed_bytes_do_not_decode),
        cmocka_unit_test(a_terminal_gets_no_control_but_tab_and_newline),
        cmocka_unit_test(markup_gets_no_tag_quote_or_control),
        cmocka_unit_test(random_bytes_come_out_displayable),
        cmocka_unit_test(sizes_change_unit_where_they_would_round_to_a_thousand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
