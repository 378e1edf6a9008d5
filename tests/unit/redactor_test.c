#include "capture/redact/redact_file.h"
#include "capture/redact/secret_memory.h"
#include "tests/unit/unit.h"
#include "util/base64.h"
#include "util/infile.h"
#include "util/json.h"
#include "util/json_write.h"
#include "util/text.h"

#define KNOWING(...) knowing((const char *[]){__VA_ARGS__, NULL})

/* Those of the one redactor that a test has at a time. */
static struct secrets known;

static struct redactor *knowing(const char *const *values)
{
    for (; *values; values++)
        secrets_add_given(&known, "", *values, REASON_FIELD);
    return redactor_new(&known, (struct redactor_options){0});
}

static void forget(struct redactor *redactor)
{
    redactor_free(redactor);
    secrets_free(&known);
}

static void assert_masks(const struct redactor *redactor, const char *text, const char *expected)
{
    char *masked = redactor_mask_copy(redactor, text);
    assert_string_equal(masked, expected);
    free(masked);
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
    struct redactor *redactor = KNOWING(forms[0]);
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        char *text = xasprintf("a%sz", forms[i]);
        assert_masks(redactor, text, "a[redacted-1]z");
        free(text);
    }
    assert_masks(redactor, "p\"w/d <é>&😁\\", "p\"w/d <é>&😁\\");
    forget(redactor);
}

TEST(a_short_value_shreds_nothing)
{
    struct redactor *redactor = KNOWING("1", "lamp", "493817", "127");
    assert_masks(redactor, "1 of 11 at 127.0.0.1, a.js:3:127", "1 of 11 at 127.0.0.1, a.js:3:127");
    assert_masks(redactor, "clamp lamps lamp %20lamp\\nlamp",
                 "clamp lamps [redacted-2] %20[redacted-2]\\n[redacted-2]");
    assert_masks(redactor, "493817 14938170 code 127.", "[redacted-3] 14938170 code [redacted-4].");
    assert_masks(redactor, "{\"n\":493817}", "{\"n\":\"[redacted-3]\"}");
    forget(redactor);
}

TEST(one_value_has_one_stand_in_however_it_is_written)
{
    struct redactor *redactor = KNOWING("4000 0566 5566 5556", "open sesame 7");
    assert_masks(redactor, "4000056655665556, 4000+0566+5566+5556, a=open+sesame%207",
                 "[redacted-1], [redacted-1], a=[redacted-2]");
    forget(redactor);
}

TEST(hides_the_home_folder)
{
    static const char *const cases[][3] = {
        {"/home/ada/", "at /home/ada/app/a.js, file:///home/ada/b, /@fs/home/ada/c /home/adam/d",
         "at ~/app/a.js, file:///~/b, /@fs/~/c /home/adam/d"},
        {"/root", "/root/a.js /@fs/root/b http://h/root/c <a href=/root>",
         "~/a.js /@fs/~/b http://h/root/c <a href=/root>"},
        {"/", "/a/b", "/a/b"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        setenv("HOME", cases[i][0], true);
        struct redactor *redactor =
            redactor_new(&known, (struct redactor_options){.hides_home = true});
        assert_masks(redactor, cases[i][1], cases[i][2]);
        forget(redactor);
    }
}

TEST(only_the_last_of_what_is_typed_is_a_secret)
{
    static const char *const values[] = {"o", "open", "open-7", "open-77x", "open-77", "open-777"};
    struct secret_memory *memory = secret_memory_new();
    for (size_t i = 0; i < COUNT_OF(values); i++)
        secret_memory_enter(memory, 1, "a", values[i]);
    secret_memory_enter(memory, 2, "b", "lamp");
    secret_memory_enter(memory, 3, "c", "lampshade");
    secret_memory_exchange(memory, &known);
    secret_memory_free(memory);
    struct redactor *redactor = redactor_new(&known, (struct redactor_options){0});
    assert_masks(redactor, "open open-7 open-777 lamp lampshade",
                 "open [redacted-1] [redacted-4] [redacted-5] [redacted-6]");
    forget(redactor);
}

TEST(masks_the_longest_and_what_is_cut_short)
{
    char token[201] = "";
    for (size_t i = 0; i < 200; i++)
        token[i] = (char)('a' + i * i % 23);
    struct redactor *redactor = KNOWING("hunter2h", "hunter2hunter2", token, "redacted");
    assert_masks(redactor, "hunter2hunter2 hunter2hu", "[redacted-2] [redacted-1]u");
    char *cut = xasprintf("%.100s…", token);
    assert_masks(redactor, cut, "[redacted-3]…");
    free(cut);
    forget(redactor);
}

TEST(leaves_no_part_of_secrets_that_overlap)
{
    struct redactor *redactor = KNOWING("op-barley", "barley-corn");
    assert_masks(redactor, "(op-barley-corn)", "([redacted-1])");
    forget(redactor);
}

/* With no space at either end, which a secret would lose. */
static void random_text(uint64_t *seed, size_t length, struct buffer *out)
{
    static const char *const pieces[] = {"a", "B", "7", "n", "u", "2", " ",  "\"", "\\", "%", "&",
                                         "+", "/", "<", "=", "é", "😀", "\n", "?",  "~",  ";"};
    for (size_t i = 0; i < length; i++)
        buffer_puts(out,
                    pieces[seeded_below(seed, i == 0 || i == length - 1 ? 6 : COUNT_OF(pieces))]);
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

        struct redactor *redactor = KNOWING(secret.data);
        assert_true(redactor_mask(redactor, span_of(digits.data), (struct masking){0}, &masked));
        base64_decode(&decoded, masked.data, masked.size);
        memset(bytes.data + before, '*', secret.size);
        assert_int_equal(decoded.size, size);
        assert_memory_equal(decoded.data, bytes.data, size);

        forget(redactor);
        struct buffer *all[] = {&secret, &bytes, &digits, &masked, &decoded};
        for (size_t i = 0; i < COUNT_OF(all); i++)
            buffer_free(all[i]);
    }
}

/* Learns from `text` as a gzipped file, and returns it redacted. */
static char *redacted(const char *text)
{
    struct error err = {0};
    struct outfile *in = outfile_open("in.gz", OUTFILE_GZIP, &err);
    struct outfile *out = outfile_open("out", OUTFILE_PLAIN, &err);
    assert_true(outfile_write(in, text, strlen(text), &err) && outfile_finish(in, &err));
    assert_true(learn_file_secrets(&known, "in.gz", CONTENT_JSON, NULL, &err));
    struct redactor *redactor =
        redactor_new(&known, (struct redactor_options){.removes_sources = true});
    struct tally tally = {0};
    struct file_masking masking = {redactor, CONTENT_JSON, &tally};
    assert_true(redact_file(&masking, "in.gz", out, &err) && outfile_finish(out, &err));
    struct buffer result = {0};
    assert_true(files_read("out", SIZE_MAX, &result, &err));
    tally_free(&tally);
    forget(redactor);
    outfile_free(in);
    outfile_free(out);
    return buffer_release(&result);
}

static void assert_redacts(const char *json, const char *expected)
{
    char *quoted[] = {xstrdup(json), xstrdup(expected)};
    for (size_t i = 0; i < COUNT_OF(quoted); i++) {
        for (char *quote = quoted[i]; (quote = strchr(quote, '\''));)
            *quote = '"';
    }
    char *out = redacted(quoted[0]);
    assert_string_equal(out, quoted[1]);
    free(out);
    free(quoted[0]);
    free(quoted[1]);
}

TEST(json_keeps_its_structure)
{
    redactor_free(KNOWING("name", "string", "20261225", "nightfall", "2026-12-25"));
    assert_redacts("{'name':'name','node_types':[['string']],'strings':['string','\\nightfall'],\n"
                   " 'ts':20261225,'k20261225':true,'startedDateTime':'2026-12-25T10:00:00Z'}",
                   "{'name':'[redacted-1]','node_types':[['string']],'strings':['[redacted-2]','"
                   "\\nightfall'],\n"
                   " 'ts':20261225,'k[redacted-3]':true,'startedDateTime':'2026-12-25T10:00:00Z'}");
}

TEST(a_value_is_read_by_its_neighbours_in_any_order)
{
    assert_redacts("[{'request':{'cookies':[{'value':'dark','name':'theme'}],'params':[{'value':'"
                   "lamp','name':'pwd'},"
                   "{'name':'q','value':'dark'}]},'response':{'content':{'text':'"
                   "eyJwd2QiOiJsYW1wIn0=','encoding':'base64'}}}]",
                   "[{'request':{'cookies':[{'value':'[redacted-1]','name':'theme'}],'params':[{'"
                   "value':'[redacted-2]','name':'pwd'},"
                   "{'name':'q','value':'dark'}]},'response':{'content':{'text':'"
                   "eyJwd2QiOiJbcmVkYWN0ZWQtMl0ifQ==','encoding':'base64'}}}]");
}

TEST(a_trace_loses_its_sources_and_command_line)
{
    assert_redacts(
        "{'command_line':'chromium "
        "--a','maps':[{'map':{'sourcesContent':['a]',null],'names':['b']}}]}",
        "{'command_line':'[redacted]','maps':[{'map':{'sourcesContent':[],'names':['b']}}]}");
}

TEST(what_is_cut_short_or_masked_already_is_handled)
{
    assert_redacts(
        "[{'url':'/?token=[redacted-7]&secret=abc'},{'headers':[{'name':'Cookie','value':'a=b",
        "[{'url':'/"
        "?token=[redacted-7]&secret=[redacted-8]'},{'headers':[{'name':'Cookie','value':'a=["
        "redacted-9]");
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

        redactor_free(KNOWING(secret.data));
        char *out = redacted(json.data);
        cJSON *before = json_parse(json.data, json.size);
        cJSON *after = json_parse(out, strlen(out));
        assert_int_equal(cJSON_GetArraySize(after), cJSON_GetArraySize(before));
        for (cJSON *was = before->child, *is = after->child; was; was = was->next, is = is->next) {
            const char *masked = json_string(is, "a", "");
            assert_true(strstr(masked, "([redacted-1])") || strstr(masked, "%28[redacted-1]%29"));
            assert_string_equal(json_string(is, "b", ""), json_string(was, "b", ""));
        }
        cJSON_Delete(before);
        cJSON_Delete(after);
        free(out);
        buffer_free(&secret);
        buffer_free(&json);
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
        test_in_scratch_folder(a_value_is_read_by_its_neighbours_in_any_order),
        test_in_scratch_folder(a_trace_loses_its_sources_and_command_line),
        test_in_scratch_folder(what_is_cut_short_or_masked_already_is_handled),
        cmocka_unit_test(one_value_has_one_stand_in_however_it_is_written),
        cmocka_unit_test(hides_the_home_folder),
        cmocka_unit_test(only_the_last_of_what_is_typed_is_a_secret),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
