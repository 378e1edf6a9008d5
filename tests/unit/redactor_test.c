#include "capture/redact/redact_file.h"
#include "tests/unit/unit.h"
#include "util/base64.h"
#include "util/infile.h"
#include "util/json.h"
#include "util/json_write.h"
#include "util/text.h"

#define CERTAIN(value)            \
    {                             \
        "", value, SECRET_CERTAIN \
    }
#define KNOWING(...) knowing((struct secret[]){__VA_ARGS__, {0}})

static struct redactor *knowing(const struct secret *list)
{
    struct secrets secrets = {0};
    for (; list->value; list++)
        secrets_add(&secrets, *list);
    struct redactor *redactor = redactor_new(&secrets);
    secrets_free(&secrets);
    return redactor;
}

static void assert_masks(const struct redactor *redactor, const char *text, const char *expected)
{
    struct buffer out = {0};
    if (!redactor_mask(redactor, text, strlen(text), REDACT_ALL, &out))
        buffer_puts(&out, text);
    assert_drained(&out, expected);
}

TEST(masks_every_escaped_form)
{
    static const char *const forms[] = {
        "p\"w/d <é>&😀\\",
        "p\\\"w\\/d \\u003c\\u00E9\\u003e\\u0026\\ud83d\\ude00\\\\",
        "p\\\\\\\"w/d <\\\\u00e9>&\\\\ud83d\\\\ude00\\\\\\\\",
        "p%22w%2Fd%20%3C%C3%A9%3E%26%F0%9F%98%80%5C",
        "p%22w/d+%3c%c3%a9%3e%26%f0%9f%98%80%5c",
        "p%2522w%252Fd%2B%253C%25C3%25A9%253E%2526%25F0%259F%2598%2580%255C",
        "p%5C%22w%2Fd%20%3C%C3%A9%3E%26%F0%9F%98%80%5C%5C",
        "p&quot;w&#x2F;d &lt;&#233;&gt;&amp;&#x1F600;\\",
        "p\\&quot;w/d &lt;é&gt;&amp;😀\\\\",
    };
    struct redactor *redactor = KNOWING(CERTAIN(forms[0]));
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        char *text = xasprintf("a%sz", forms[i]);
        assert_masks(redactor, text, "a[redacted]z");
        free(text);
    }
    assert_masks(redactor, "p\"w/d <é>&😁\\", "p\"w/d <é>&😁\\");
    redactor_free(redactor);
}

TEST(a_short_value_shreds_nothing)
{
    struct redactor *redactor =
        KNOWING({"n", "1"}, {"theme", "dark"}, CERTAIN("1"), CERTAIN("lamp"), {"otp", "493817"});
    assert_masks(redactor, "1 of 11 in the dark; min=1, n=12", "1 of 11 in the dark; min=1, n=12");
    assert_masks(redactor, "n=1; theme=dark", "n=[redacted]; theme=[redacted]");
    assert_masks(redactor, "{\\\"n\\\":\\\"1\\\"} n%3D1",
                 "{\\\"n\\\":\\\"[redacted]\\\"} n%3D[redacted]");
    assert_masks(redactor, "clamp lamps lamp %20lamp\\nlamp",
                 "clamp lamps [redacted] %20[redacted]\\n[redacted]");
    assert_masks(redactor, "493817 14938170", "[redacted] 14938170");
    redactor_free(redactor);
}

TEST(masks_the_longest_and_what_is_cut_short)
{
    char token[201] = "";
    for (size_t i = 0; i < 200; i++)
        token[i] = (char)('a' + i * i % 23);
    struct redactor *redactor = KNOWING(CERTAIN("hunter2h"), CERTAIN("hunter2hunter2"),
                                        CERTAIN(token), CERTAIN("redacted"));
    assert_masks(redactor, "hunter2hunter2 hunter2hu", "[redacted] [redacted]u");
    char *cut = xasprintf("%.100s…", token);
    assert_masks(redactor, cut, "[redacted]…");
    free(cut);
    redactor_free(redactor);
}

TEST(leaves_no_part_of_secrets_that_overlap)
{
    struct redactor *redactor =
        KNOWING({"pwd", "op"}, CERTAIN("op-barley"), CERTAIN("barley-corn"));
    assert_masks(redactor, "pwd=op-barley&a", "pwd=[redacted]&a");
    assert_masks(redactor, "(op-barley-corn)", "([redacted])");
    redactor_free(redactor);
}

static void random_text(uint64_t *seed, size_t length, struct buffer *out)
{
    static const char *const pieces[] = {"a", "B", "7", "n", "u", "2", " ",  "\"", "\\", "%", "&",
                                         "+", "/", "<", "=", "é", "😀", "\n", "?",  "~",  ";"};
    for (size_t i = 0; i < length; i++)
        buffer_puts(out, pieces[seeded_below(seed, COUNT_OF(pieces))]);
}

TEST(base64_keeps_all_but_the_secret)
{
    uint64_t seed = 5;
    for (int round = 0; round < 2000; round++) {
        struct buffer secret = {0}, bytes = {0}, digits = {0}, masked = {0}, decoded = {0};
        random_text(&seed, 8 + seeded_below(&seed, 70), &secret);
        size_t before = seeded_below(&seed, 7);
        size_t size = before + secret.size + seeded_below(&seed, 7);
        seeded_fill(&seed, buffer_reserve(&bytes, size), size);
        buffer_commit(&bytes, size);
        memcpy(bytes.data + before, secret.data, secret.size);
        base64_encode(&digits, bytes.data, size);
        for (char *digit = digits.data; round % 2 && (digit = strpbrk(digit, "+/"));)
            *digit = *digit == '+' ? '-' : '_';

        struct redactor *redactor = KNOWING(CERTAIN(secret.data));
        assert_true(redactor_mask(redactor, digits.data, digits.size, REDACT_ALL, &masked));
        base64_decode(&decoded, masked.data, masked.size);
        memset(bytes.data + before, '*', secret.size);
        assert_int_equal(decoded.size, size);
        assert_memory_equal(decoded.data, bytes.data, size);

        redactor_free(redactor);
        struct buffer *all[] = {&secret, &bytes, &digits, &masked, &decoded};
        for (size_t i = 0; i < COUNT_OF(all); i++)
            buffer_free(all[i]);
    }
}

/* Redacts `text` as a gzipped file, checks the result, and returns it. */
static char *redacted(const struct redactor *redactor, const char *text, enum content content)
{
    struct error err = {0};
    struct outfile *in = outfile_open("in.gz", OUTFILE_GZIP, &err);
    struct outfile *out = outfile_open("out", OUTFILE_PLAIN, &err);
    assert_true(outfile_write(in, text, strlen(text), &err) && outfile_finish(in, &err));
    assert_false(redact_file_check(redactor, "in.gz", content, NULL));
    assert_true(redact_file(redactor, "in.gz", content, out, &err) && outfile_finish(out, &err));
    assert_true(redact_file_check(redactor, "out", content, &err));
    struct buffer result = {0};
    assert_true(files_read("out", SIZE_MAX, &result, &err));
    outfile_free(in);
    outfile_free(out);
    return buffer_release(&result);
}

TEST(json_keeps_its_structure)
{
    struct redactor *redactor = KNOWING(CERTAIN("name"), CERTAIN("string"), CERTAIN("20261225"),
                                        CERTAIN("nightfall"), CERTAIN("2026-12-25"), {"pin", "7"});
    char *out = redacted(
        redactor,
        "{\"name\":\"name\",\"node_types\":[[\"string\"]],\"strings\":[\"string\",\"\\nightfall\"],"
        "\"ts\":20261225,\"k20261225\":true,\"startedDateTime\":\"2026-12-25T10:00:00Z\"}\n"
        "[{\"name\":\"pin\",\"value\":\"7\"},{\"name\":\"page\",\"value\":\"7\"}]",
        CONTENT_JSON);
    assert_string_equal(
        out, "{\"name\":\"[redacted]\",\"node_types\":[[\"string\"]],\"strings\":[\"[redacted]\","
             "\"\\nightfall\"],\"ts\":20261225,\"k[redacted]\":true,"
             "\"startedDateTime\":\"2026-12-25T10:00:00Z\"}\n"
             "[{\"name\":\"pin\",\"value\":\"[redacted]\"},{\"name\":\"page\",\"value\":\"7\"}]");
    free(out);
    redactor_free(redactor);
}

static void escape(struct buffer *text, uint32_t way)
{
    struct buffer out = {0};
    if (way == 0) {
        json_write_string(&out, text->data, text->size);
    } else if (way == 1) {
        text_append_markup(&out, text->data, text->size);
    } else {
        for (const char *at = text->data; *at; at++)
            buffer_printf(&out, strchr("aB7nu2", *at) ? "%c" : "%%%02X", (unsigned char)*at);
    }
    buffer_free(text);
    *text = out;
}

/* The files span several of the pieces that are read at a time. */
TEST(random_json_stays_valid_and_loses_only_its_secrets)
{
    uint64_t seed = 11;
    for (int round = 0; round < 12; round++) {
        struct buffer secret = {0};
        struct buffer json = {0};
        random_text(&seed, 12 + seeded_below(&seed, 20), &secret);
        json_write(&json, "[");
        while (json.size < 600000) {
            struct buffer hidden = {0};
            struct buffer noise = {0};
            buffer_printf(&hidden, "(%s)", secret.data);
            escape(&hidden, seeded_below(&seed, 3));
            if (seeded_below(&seed, 2))
                escape(&hidden, 0);
            random_text(&seed, seeded_below(&seed, 200) ? 40 : 200000, &noise);
            json_write_separator(&json);
            json_write(&json, "{a:%s,b:%s}", hidden.data, noise.data);
            buffer_free(&hidden);
            buffer_free(&noise);
        }
        json_write(&json, "]");

        struct redactor *redactor = KNOWING(CERTAIN(secret.data));
        char *out = redacted(redactor, json.data, CONTENT_JSON);
        cJSON *before = json_parse(json.data, json.size);
        cJSON *after = json_parse(out, strlen(out));
        assert_int_equal(cJSON_GetArraySize(after), cJSON_GetArraySize(before));
        for (cJSON *was = before->child, *is = after->child; was; was = was->next, is = is->next) {
            const char *masked = json_string(is, "a", "");
            assert_true(strstr(masked, "([redacted])") || strstr(masked, "%28[redacted]%29"));
            assert_string_equal(json_string(is, "b", ""), json_string(was, "b", ""));
        }
        cJSON_Delete(before);
        cJSON_Delete(after);
        free(out);
        redactor_free(redactor);
        buffer_free(&secret);
        buffer_free(&json);
    }
}

static void assert_found(struct secrets *secrets, const char *expected)
{
    struct buffer values = {0};
    for (size_t i = 0; i < secrets_count(secrets); i++)
        buffer_printf(&values, "%s%s", i ? "|" : "", secrets_get(secrets, i).value);
    assert_drained(&values, expected);
    secrets_free(secrets);
    *secrets = (struct secrets){0};
}

TEST(finds_token_like_fields)
{
    static const char *const cases[][2] = {
        {"https://h/p?page=2&api_key=K%2F1#access_token=T", "K/1|T"},
        {"https://me:p%40ss@h/?next=%2Fa%3Ftoken%3DN", "p@ss|N"},
        {"user%5Bpassword%5D=a+b&name=x", "a+b|a b"},
        {"{\"token_type\":\"Bearer\",\"idToken\": \"a\\/b\",\"pin\":42,\"key\":\"k\"}", "a/b|42"},
        {"data: {\"body\":\"{\\\"secret\\\":\\\"S\\\"}\",\"u\":\"/?a=1\\u0026sig=G\"", "S|G"},
        {"Content-Disposition: form-data; name=\"password\"\r\n\r\nP w\r\n--b", "P w"},
        {"{\"password\":\"********\",\"token\":null,\"max_tokens\":5,\"secret\":\"", ""},
        {"let token = 1; <a href=\"/?x=1&amp;code=C\">", "C"},
    };
    struct secrets secrets = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        secrets_find_in_text(&secrets, cases[i][0], strlen(cases[i][0]));
        assert_found(&secrets, cases[i][1]);
    }
}

TEST(finds_credentials_in_headers)
{
    static const char *const cases[][3] = {
        {"Authorization", "Bearer T", "T"},
        {"proxy-authorization", "Basic bWU6cHc=", "bWU6cHc=|pw"},
        {"Authorization", "Basic ", ""},
        {"Cookie", "a=1; b=\"x%20y\"", "1|x y"},
        {"Set-Cookie", "a=A; Path=/app\nb=B=; Secure", "A|B="},
        {"X-Api-Key", "K", "K"},
        {"Location", "/back?code=C", "C"},
        {"Access-Control-Allow-Credentials", "true", ""},
    };
    struct secrets secrets = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        secrets_find_in_header(&secrets, cases[i][0], cases[i][1]);
        assert_found(&secrets, cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(masks_every_escaped_form),
        cmocka_unit_test(a_short_value_shreds_nothing),
        cmocka_unit_test(masks_the_longest_and_what_is_cut_short),
        cmocka_unit_test(leaves_no_part_of_secrets_that_overlap),
        cmocka_unit_test(base64_keeps_all_but_the_secret),
        test_in_scratch_folder(json_keeps_its_structure),
        test_in_scratch_folder(random_json_stays_valid_and_loses_only_its_secrets),
        cmocka_unit_test(finds_token_like_fields),
        cmocka_unit_test(finds_credentials_in_headers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
