#include "tests/unit/unit.h"

#include "trace/css_rules.h"

#define LENGTH 60

static struct coverage_entry *entry_of(struct coverage *coverage, const char *text)
{
    return coverage_add(coverage, "http://localhost/a.js", CODE_JS,
                        (struct json_text){text, strlen(text)});
}

/* Adds a range and some inside it, outer ones first, and paints each over those before. */
static void add_nested(uint64_t *seed, uint32_t start, uint32_t end, struct code_ranges *ranges,
                       bool painted[LENGTH])
{
    bool used = seeded_below(seed, 2);
    VECTOR_PUSH(ranges, (struct code_range){start, end, used});
    for (uint32_t i = start; i < end; i++)
        painted[i] = used;
    while (start < end && seeded_below(seed, 5) < 3) {
        uint32_t from = start + seeded_below(seed, end - start);
        start = from + seeded_below(seed, end - from + 1);
        add_nested(seed, from, start, ranges, painted);
    }
}

TEST(the_innermost_range_decides_and_takes_add_up)
{
    for (uint64_t round = 0; round < 500; round++) {
        uint64_t seed = round;
        struct coverage coverage = {0};
        struct coverage_entry *entry = entry_of(&coverage, "");
        bool expected[LENGTH] = {0}, found[LENGTH] = {0};
        for (int take = 0; take < 2; take++) {
            struct code_ranges ranges = {0};
            bool painted[LENGTH];
            add_nested(&seed, 0, LENGTH, &ranges, painted);
            coverage_mark(entry, &ranges);
            for (int i = 0; i < LENGTH; i++)
                expected[i] |= painted[i];
            free(ranges.items);
        }
        for (size_t i = 0; i < entry->used.count; i++) {
            struct code_range range = entry->used.items[i];
            assert_true(range.start < range.end);
            assert_true(i == 0 || entry->used.items[i - 1].end < range.start);
            memset(found + range.start, true, range.end - range.start);
        }
        assert_memory_equal(found, expected, sizeof found);
        coverage_free(&coverage);
    }
}

TEST(a_map_inside_the_text_is_no_code)
{
    static const struct {
        const char *text, *url;
        size_t code_size;
    } cases[] = {
        {"a()\n//# sourceMappingURL=data:,x\r\n", "data:,x", 4},
        {"p{}/*# sourceMappingURL=data:,x */", "data:,x", 3},
        {"//# sourceMappingURL=a.map", "a.map", 26},
        {"'//# sourceMappingURL=data:,x'; a()", NULL, 35},
        {"*/", NULL, 2},
    };
    struct coverage coverage = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        size_t code_size;
        char *url = coverage_map_comment(entry_of(&coverage, cases[i].text), &code_size);
        assert_string_equal(url ? url : "none", cases[i].url ? cases[i].url : "none");
        assert_int_equal(code_size, cases[i].code_size);
        free(url);
    }
    coverage_free(&coverage);
}

/* The rules with a "U" in their heads applied. */
static void assert_used_css(const char *sheet, const char *expected)
{
    struct coverage coverage = {0};
    struct coverage_entry *entry = entry_of(&coverage, sheet);
    struct code_ranges applied = {0};
    for (const char *at = sheet; (at = strchr(at, 'U')); at++)
        VECTOR_PUSH(&applied, (struct code_range){at - sheet});
    css_rules_mark(entry, &applied);
    struct buffer used = {0};
    for (size_t i = 0; i < entry->used.count; i++)
        buffer_append(&used, sheet + entry->used.items[i].start,
                      entry->used.items[i].end - entry->used.items[i].start);
    assert_drained(&used, expected);
    free(applied.items);
    coverage_free(&coverage);
}

TEST(only_rules_that_never_applied_are_unused_css)
{
    assert_used_css("a{}", "");
    assert_used_css("@import 'x';U{a:b} /* { */ p{c:'}'}", "@import 'x';U{a:b}");
    assert_used_css("@layer a{p{}U{}}@MEDIA print{p{}}", "@layer a{U{}}");
    assert_used_css("U{a:b;p{}@media x{c:d}--v:{}}", "U{a:b;@media x{c:d}--v:{}}");
    assert_used_css("@keyframes k{to{}}.a\\{{b:url(x;})}U{}", "@keyframes k{to{}}U{}");
    assert_used_css("}p{a:'", "}p{a:'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_innermost_range_decides_and_takes_add_up),
        cmocka_unit_test(only_rules_that_never_applied_are_unused_css),
        cmocka_unit_test(a_map_inside_the_text_is_no_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
