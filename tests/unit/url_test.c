#include "tests/unit/unit.h"

#include "util/url.h"

static void assert_taken(char *actual, const char *expected)
{
    assert_string_equal(actual ? actual : "(null)", expected);
    free(actual);
}

TEST(splits_every_part)
{
    struct url url = url_split("wss://me:p@ss@[::1]:9222/a/b%20c?x=1?y#top#2");
    assert_string_equal(url.scheme, "wss");
    assert_string_equal(url.userinfo, "me:p@ss");
    assert_string_equal(url.host, "[::1]");
    assert_string_equal(url.port, "9222");
    assert_string_equal(url.path, "/a/b%20c");
    assert_string_equal(url.query, "x=1?y");
    assert_string_equal(url.fragment, "top#2");
    url_free(&url);

    url = url_split("ws://host?token=a@b/c");
    assert_string_equal(url.host, "host");
    assert_string_equal(url.query, "token=a@b/c");
    assert_true(!url.userinfo && !url.port && !*url.path && !url.fragment);
    url_free(&url);
}

TEST(any_text_joins_back_to_itself)
{
    static const char alphabet[] = "ab1:://?#@[].%\n\xFF";
    uint64_t seed = 1;
    for (int round = 0; round < 3000; round++) {
        char text[20] = "h://";
        size_t start = round % 2 ? 4 : 0;
        for (size_t i = start; i < 16; i++)
            text[i] = alphabet[seeded_below(&seed, sizeof alphabet - 1)];
        struct url url = url_split(text);
        assert_taken(url_join(&url), text);
        url_free(&url);
    }
}

TEST(origins)
{
    assert_taken(url_origin("HTTP://me@Example.test:80/a"), "http://example.test");
    assert_taken(url_origin("https://example.test:80"), "https://example.test:80");
    assert_taken(url_origin("data:text/plain,//x"), "(null)");
}

TEST(resolves_references)
{
    static const char *const cases[][2] = {
        {"", "http://h/a/b/c?q"},       {"d", "http://h/a/b/d"},
        {"./d/", "http://h/a/b/d/"},    {"..", "http://h/a/"},
        {"../../../d", "http://h/d"},   {"/d/./e/../f", "http://h/d/f"},
        {"?r", "http://h/a/b/c?r"},     {"#g", "http://h/a/b/c?q#g"},
        {"//o/d", "http://o/d"},        {"d?x/../y", "http://h/a/b/d?x/../y"},
        {"data:a/../b", "data:a/../b"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_taken(url_resolve("http://h/a/b/c?q#f", cases[i][0]), cases[i][1]);
    assert_taken(url_resolve("http://h", "d"), "http://h/d");
}

TEST(decodes_only_whole_escapes)
{
    struct buffer out = {0};
    url_decode(&out, "a%20%c3%A9+%zz%41", 16);
    assert_drained(&out, "a é+%zz%4");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splits_every_part),
        cmocka_unit_test(any_text_joins_back_to_itself),
        cmocka_unit_test(origins),
        cmocka_unit_test(resolves_references),
        cmocka_unit_test(decodes_only_whole_escapes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
