/* The parts of using a running browser that need none: endpoints and rules. */
#include "tests/unit/unit.h"

#include "capture/net/endpoint.h"
#include "capture/net/host_rules.h"

TEST(endpoints_come_apart)
{
    static const struct {
        const char *url, *host;
        int port;
        const char *path, *headers;
    } cases[] = {
        {"ws://Localhost:9222/a/b", "localhost", 9222, "/a/b", ""},
        {"wss://fleet.test?token=a/b@c", "fleet.test", 443, "/?token=a/b@c", ""},
        {"HTTP://[::1]:80/#x", "::1", 80, "/", ""},
        {"ws://a:%3A@h", "h", 80, "/", "Authorization: Basic YTo6\r\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct endpoint endpoint = {0};
        assert_true(endpoint_parse(&endpoint, cases[i].url, NULL));
        assert_string_equal(endpoint.host, cases[i].host);
        assert_int_equal(endpoint.port, cases[i].port);
        assert_string_equal(endpoint.path, cases[i].path);
        assert_string_equal(buffer_text(&endpoint.headers), cases[i].headers);
        endpoint_free(&endpoint);
    }
}

TEST(bad_endpoints_are_refused)
{
    static const char *const urls[] = {
        "",          "localhost:9222", "ws://",      "ws://h:0",       "ws://h:65536",
        "ws://h:1x", "ws://[",         "ws://h/a b", "ws://h/\r\nA:b", "ws://+/socket",
    };
    for (size_t i = 0; i < COUNT_OF(urls); i++) {
        struct endpoint endpoint = {0};
        assert_false(endpoint_parse(&endpoint, urls[i], NULL));
        endpoint_free(&endpoint);
    }
}

TEST(rules_allow_only_what_they_name)
{
    static const struct {
        const char *rules, *host;
        int port;
        bool allowed;
    } cases[] = {
        {"<loopback>", "localhost", 1, true},
        {"<loopback>", "a.localhost", 1, true},
        {"<loopback>", "127.0.0.2", 1, true},
        {"<loopback>", "::1", 1, true},
        {"<loopback>", "localhost.test", 1, false},
        {"<loopback>", "127.0.0.1.test", 1, false},
        {"<loopback>", "notlocalhost", 1, false},
        {"<loopback>", "0.0.0.0", 1, false},
        {"*", "::1", 1, true},
        {"*:80", "a", 81, false},
        {"*.App.test", "a.b.app.test", 1, true},
        {".app.test", "a.app.test", 1, true},
        {"*.app.test", "app.test", 1, false},
        {"*.app.test", "a.app.test.other", 1, false},
        {"a, b:8080", "b", 8080, true},
        {"a, b:8080", "b", 80, false},
        {"[::1]:99", "::1", 99, true},
        {"*.1", "127.0.0.1", 1, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct host_rules rules = {0};
        assert_true(host_rules_parse(&rules, cases[i].rules, NULL));
        if (host_rules_allow(&rules, cases[i].host, cases[i].port) != cases[i].allowed)
            fail_msg("%s and %s:%d", cases[i].rules, cases[i].host, cases[i].port);
        host_rules_free(&rules);
    }
    static const char *const bad[] = {"", ",", "<local>", "a:", "a:x", "::1", "a/8", "[a]", "a?"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        struct host_rules rules = {0};
        assert_false(host_rules_parse(&rules, bad[i], NULL));
        host_rules_free(&rules);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(endpoints_come_apart),
        cmocka_unit_test(bad_endpoints_are_refused),
        cmocka_unit_test(rules_allow_only_what_they_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
