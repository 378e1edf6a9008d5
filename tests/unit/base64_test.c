#include "util/base64.h"

#include "tests/unit/unit.h"

/* The definition, one bit at a time. */
static void encode_slowly(struct buffer *out, const unsigned char *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t first = 0; first < size * 8; first += 6) {
        unsigned digit = 0;
        for (size_t bit = first; bit < first + 6; bit++)
            digit = digit << 1 | (bit / 8 < size ? bytes[bit / 8] >> (7 - bit % 8) & 1 : 0);
        buffer_putc(out, digits[digit]);
    }
    while (out->size % 4)
        buffer_putc(out, '=');
}

static void check_decodes(const char *text, size_t length, const void *bytes, size_t size)
{
    struct buffer decoded = {0};
    buffer_putc(&decoded, '>');
    base64_decode(&decoded, text, length);
    assert_int_equal(decoded.size, 1 + size);
    assert_memory_equal(decoded.data + 1, bytes, size);
    buffer_free(&decoded);
}

static void check_both_ways(const unsigned char *bytes, size_t size)
{
    struct buffer expected = {0};
    struct buffer encoded = {0};
    encode_slowly(&expected, bytes, size);
    base64_encode(&encoded, bytes, size);
    const char *text = buffer_text(&expected);
    assert_drained(&encoded, text);
    check_decodes(text, expected.size, bytes, size);
    check_decodes(text, strcspn(text, "="), bytes, size);
    buffer_free(&expected);
}

TEST(encodes_known_text)
{
    struct buffer out = {0};
    base64_encode(&out, "foob", 4);
    base64_encode(&out, "\xFB\xFF", 2);
    assert_drained(&out, "Zm9vYg==+/8=");
}

TEST(every_length_survives_with_and_without_padding)
{
    uint64_t seed = 1;
    unsigned char bytes[300];
    for (size_t size = 0; size <= sizeof bytes; size++) {
        seeded_fill(&seed, bytes, size);
        check_both_ways(bytes, size);
        memset(bytes, 0, size);
        check_both_ways(bytes, size);
    }
}

TEST(every_last_byte_survives)
{
    for (size_t size = 1; size <= 6; size++) {
        for (unsigned last = 0; last < 256; last++) {
            unsigned char bytes[6] = {0xFF, 0, 0xFF};
            bytes[size - 1] = last;
            check_both_ways(bytes, size);
        }
    }
}

TEST(a_megabyte_survives)
{
    uint64_t seed = 2;
    size_t size = 1 << 20;
    unsigned char *bytes = xalloc(size);
    seeded_fill(&seed, bytes, size);
    check_both_ways(bytes, size);
    free(bytes);
}

TEST(decoding_stops_at_the_length)
{
    check_decodes("Zm9vYmFy", 4, "foo", 3);
    check_decodes("Zm9vYmFy", 0, "", 0);
}

TEST(decoding_skips_line_breaks)
{
    const char *wrapped[] = {"Zm9v\r\nYmE=", "Zm\n9vY mE=", "Zm9vYmE=\n", "\nZm9vYmE=\r\n"};
    for (size_t i = 0; i < COUNT_OF(wrapped); i++)
        check_decodes(wrapped[i], strlen(wrapped[i]), "fooba", 5);
    check_decodes("Zm9v\r\n", 6, "foo", 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(encodes_known_text),
        cmocka_unit_test(every_length_survives_with_and_without_padding),
        cmocka_unit_test(every_last_byte_survives),
        cmocka_unit_test(a_megabyte_survives),
        cmocka_unit_test(decoding_stops_at_the_length),
        cmocka_unit_test(decoding_skips_line_breaks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
