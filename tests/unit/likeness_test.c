#include "tests/unit/unit.h"

#include "util/likeness.h"

static enum likeness compare(const char *recorded, const char *now)
{
    return likeness_of(recorded, strlen(recorded), now, strlen(now));
}

TEST(only_times_ids_and_masked_words_may_differ)
{
    static const struct {
        const char *recorded, *now;
        enum likeness likeness;
    } cases[] = {
        {"", "", SAME_WORDS},
        {"/a?page=2", "/a?page=3", UNLIKE},
        {"/a?page=2", "/a?page=2&b", UNLIKE},
        {"/a?b", "/a/b", UNLIKE},
        {"/a?_=1767225600000", "/a?_=1767225612345", ALIKE},
        {"/a?_=1767225600000", "/a?_=", UNLIKE},
        {"{\"at\":\"2026-01-01T10:00:00Z\"}", "{\"at\":\"2027-02-03T11:22:33Z\"}", ALIKE},
        {"{\"op\":\"createInvoice\"}", "{\"op\":\"deleteInvoice\"}", UNLIKE},
        {"u=ada&p=[redacted-1]", "u=ada&p=hunter", SAME_WORDS},
        {"u=ada&p=[redacted-1]", "u=bob&p=hunter", UNLIKE},
        {"u=ada&p=hunter", "u=ada&p=[redacted-1]", UNLIKE},
        {"--WebKitFormBoundaryAbc\r\nx", "--WebKitFormBoundaryXyz\r\nx", SAME_WORDS},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(compare(cases[i].recorded, cases[i].now), cases[i].likeness);
}

TEST(any_bytes_are_the_same_as_themselves_and_unlike_a_part_of_them)
{
    uint64_t seed = 1;
    for (int turn = 0; turn < 2000; turn++) {
        char bytes[24];
        size_t size = seeded_below(&seed, sizeof bytes);
        seeded_fill(&seed, bytes, size);
        bytes[size] = '/';
        assert_int_equal(likeness_of(bytes, size, bytes, size), SAME_WORDS);
        assert_int_equal(likeness_of(bytes, size, bytes, size + 1), UNLIKE);
    }
}

TEST(a_shape_keeps_all_but_the_words_that_may_differ)
{
    struct buffer shape = {0};
    likeness_append_shape(&shape, "/v2/orders/9f8e7d6c-5b4a/[redacted-2]/7/");
    assert_drained(&shape, "/v2/orders/#/#/7/");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_times_ids_and_masked_words_may_differ),
        cmocka_unit_test(any_bytes_are_the_same_as_themselves_and_unlike_a_part_of_them),
        cmocka_unit_test(a_shape_keeps_all_but_the_words_that_may_differ),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
