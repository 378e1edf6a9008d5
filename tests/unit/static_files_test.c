#include "tests/unit/unit.h"

#include "capture/app/static_files.h"

static void assert_range(const char *header, int status, int64_t start, int64_t end)
{
    struct byte_range range;
    assert_int_equal(static_files_range(header, 100, &range), status);
    assert_int_equal(range.start, start);
    assert_int_equal(range.end, end);
}

TEST(ranges_are_clipped_to_the_file)
{
    assert_range("bytes=0-0", 206, 0, 1);
    assert_range("bytes=90-99999999999999999999", 206, 90, 100);
    assert_range("bytes=-500", 206, 0, 100);
    assert_range("bytes=100-", 416, 100, 100);
    assert_range("bytes=-0", 416, 100, 100);
}

TEST(a_range_that_makes_no_sense_is_ignored)
{
    static const char *const headers[] = {"",          "bytes=",        "bytes=-",
                                          "bytes=5-2", "bytes=0-1,5-6", "lines=1-2"};
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        assert_range(headers[i], 200, 0, 100);
}

TEST(no_header_reaches_outside_the_file)
{
    uint64_t seed = 2;
    for (int round = 0; round < 20000; round++) {
        char header[32] = "bytes=";
        for (uint32_t i = seeded_below(&seed, 24); i-- > 0;)
            header[6 + i] = "0123456789--, "[seeded_below(&seed, 14)];
        int64_t size = seeded_below(&seed, 1000);
        struct byte_range range;
        static_files_range(header, size, &range);
        assert_true(0 <= range.start && range.start <= range.end && range.end <= size);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_are_clipped_to_the_file),
        cmocka_unit_test(a_range_that_makes_no_sense_is_ignored),
        cmocka_unit_test(no_header_reaches_outside_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
