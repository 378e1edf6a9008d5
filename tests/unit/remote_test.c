/* The parts of using a running browser that need none: endpoints, rules and HTTP answers. */
#include "tests/unit/unit.h"

#include <sys/param.h>

#include "capture/net/endpoint.h"
#include "capture/net/host_rules.h"
#include "capture/net/http_response.h"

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

static bool read_in_pieces(struct http_response *response, const char *text, size_t size,
                           size_t piece)
{
    bool ok = true;
    for (size_t at = 0; ok && at < size; at += piece)
        ok = http_response_feed(response, text + at, MIN(piece, size - at), NULL);
    return ok && http_response_end(response, NULL);
}

static const char *const framed_answers[] = {
    "HTTP/1.1 201 Made\r\nA: b\r\nContent-Length: 7\r\n\r\nab\r\n\r\nc",
    ("HTTP/1.1 103 \r\nLink: x\r\n\r\nHTTP/1.1 201 Made\r\nA:b\r\ntransfer-encoding: "
     "chunked\r\n\r\n"
     "2;x=y\r\nab\r\n5\r\n\r\n\r\nc\r\n0\r\n"),
};

TEST(answers_read_alike_in_pieces_of_any_size)
{
    const char *const answers[] = {framed_answers[0], framed_answers[1],
                                   "HTTP/1.0 201 Made\r\nA: b\r\n\r\nab\r\n\r\nc"};
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        for (size_t piece = 1; piece <= strlen(answers[i]); piece++) {
            struct http_response response = {0};
            assert_true(read_in_pieces(&response, answers[i], strlen(answers[i]), piece));
            assert_int_equal(response.status, 201);
            assert_string_equal(response.phrase, "Made");
            assert_string_equal(response.headers.items[0].name, "A");
            assert_string_equal(response.headers.items[0].value, "b");
            assert_string_equal(response.body.data, "ab\r\n\r\nc");
            http_response_free(&response);
        }
    }
}

TEST(cut_and_malformed_answers_fail)
{
    for (size_t i = 0; i < COUNT_OF(framed_answers); i++) {
        for (size_t size = 0; size < strlen(framed_answers[i]); size++) {
            struct http_response response = {0};
            assert_false(read_in_pieces(&response, framed_answers[i], size, 3));
            http_response_free(&response);
        }
    }
    static const char *const bad[] = {
        "\r\n\r\n",
        "SSH-2.0\r\n\r\n",
        "HTTP/1.1 200\r\nContent-Length: -1\r\n\r\n",
        "HTTP/1.1 200\r\nTransfer-Encoding: chunked\r\n\r\nffffffffffffffff\r\n",
        "HTTP/1.1 200\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        struct http_response response = {0};
        assert_false(http_response_feed(&response, bad[i], strlen(bad[i]), NULL));
        http_response_free(&response);
    }
}

TEST(an_endless_answer_is_refused_at_its_limit)
{
    enum {
        PIECE = 1 << 16
    };
    static const struct {
        const char *start, *message;
        size_t most_bytes;
    } cases[] = {
        {"HTTP/1.1 200\r\nA: ", "not HTTP", 1 << 20},
        {"HTTP/1.1 200\r\nContent-Length: 67108865\r\n\r\n", "larger than 64 MiB", 0},
        {"HTTP/1.1 200\r\nTransfer-Encoding: chunked\r\n\r\n4000001\r\n", "larger than 64 MiB", 0},
        {"HTTP/1.1 200\r\n\r\n", "larger than 64 MiB", HTTP_BODY_LIMIT_BYTES + PIECE},
    };
    char *piece = memset(xalloc(PIECE), 'x', PIECE);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct http_response response = {0};
        struct error err = {0};
        bool ok = http_response_feed(&response, cases[i].start, strlen(cases[i].start), &err);
        for (size_t fed = 0; ok && fed < cases[i].most_bytes; fed += PIECE)
            ok = http_response_feed(&response, piece, PIECE, &err);
        assert_non_null(strstr(err.message, cases[i].message));
        http_response_free(&response);
    }
    free(piece);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(endpoints_come_apart),
        cmocka_unit_test(bad_endpoints_are_refused),
        cmocka_unit_test(rules_allow_only_what_they_name),
        cmocka_unit_test(answers_read_alike_in_pieces_of_any_size),
        cmocka_unit_test(cut_and_malformed_answers_fail),
        cmocka_unit_test(an_endless_answer_is_refused_at_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
