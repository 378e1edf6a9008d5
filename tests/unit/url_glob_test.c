#include "tests/unit/unit.h"

#include "util/url_glob.h"

TEST(a_glob_fits_as_the_manual_says)
{
    static const struct {
        const char *glob, *url;
        bool fits;
    } cases[] = {
        {"/api/users", "http://a.test/api/users?page=2", true},
        {"/api/users", "http://a.test/v2/api/users", false},
        {"/api/users", "http://a.test/api/users/7", false},
        {"/api/*", "https://b.test:8443/api/users", true},
        {"/api/*", "http://a.test/api/users/7", false},
        {"/api/**", "http://a.test/api/users/7", true},
        {"*.{png,jpg}", "http://a.test/img/a.jpg", true},
        {"*.{png,jpg}", "http://a.test/img/a.gif", false},
        {"/a?b=*", "http://a.test/a?b=1", true},
        {"/a?b", "http://a.test/axb", false},
        {"https://a.test/**", "https://a.test.b.test/", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct url_glob glob = {0};
        assert_true(url_glob_parse(&glob, cases[i].glob, NULL));
        if (url_glob_test(&glob, cases[i].url) != cases[i].fits)
            fail_msg("%s and %s", cases[i].glob, cases[i].url);
        url_glob_free(&glob);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_glob_fits_as_the_manual_says)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
