#include "util/buffer.h"

#include "tests/unit/unit.h"

TEST(an_untouched_buffer_is_an_empty_string)
{
    struct buffer buffer = {0};
    buffer_append(&buffer, NULL, 0);
    buffer_truncate(&buffer, 0);
    buffer_consume(&buffer, 0);
    assert_string_equal(buffer_text(&buffer), "");
    char *released = buffer_release(&buffer);
    assert_string_equal(released, "");
    free(released);
}

TEST(release_hands_over_the_contents)
{
    struct buffer buffer = {0};
    buffer_puts(&buffer, "kept");
    char *released = buffer_release(&buffer);
    buffer_puts(&buffer, "new");
    assert_string_equal(released, "kept");
    assert_drained(&buffer, "new");
    free(released);
}

TEST(printf_writes_every_length_whole)
{
    for (int width = 1; width < 300; width++) {
        struct buffer buffer = {0};
        buffer_putc(&buffer, '>');
        buffer_printf(&buffer, "%*d", width, 7);
        char *expected = xasprintf(">%*d", width, 7);
        assert_drained(&buffer, expected);
        free(expected);
    }
}

TEST(random_edits_match_a_plain_array)
{
    enum {
        MOST = 200,
        CAPACITY = 4096
    };
    uint64_t seed = 3;
    struct buffer buffer = {0};
    char model[CAPACITY];
    size_t size = 0;
    for (int step = 0; step < 20000; step++) {
        uint32_t edit = seeded_below(&seed, 8);
        size_t amount = seeded_below(&seed, MOST);
        if (edit == 0 || size + MOST > CAPACITY) {
            amount = seeded_below(&seed, size + 1);
            buffer_consume(&buffer, amount);
            size -= amount;
            memmove(model, model + amount, size);
        } else if (edit == 1) {
            buffer_truncate(&buffer, amount);
            size = amount < size ? amount : size;
        } else {
            seeded_fill(&seed, model + size, amount);
            if (edit == 2) {
                memcpy(buffer_reserve(&buffer, MOST), model + size, amount);
                buffer_commit(&buffer, amount);
            } else {
                buffer_append(&buffer, model + size, amount);
            }
            size += amount;
        }
        model[size] = '\0';
        assert_int_equal(buffer.size, size);
        assert_int_equal(memcmp(buffer_text(&buffer), model, size + 1), 0);
    }
    buffer_free(&buffer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_untouched_buffer_is_an_empty_string),
        cmocka_unit_test(release_hands_over_the_contents),
        cmocka_unit_test(printf_writes_every_length_whole),
        cmocka_unit_test(random_edits_match_a_plain_array),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
