#include "util/intern.h"

#include "tests/unit/unit.h"

TEST(an_empty_table_holds_nothing)
{
    struct intern table = {0};
    assert_int_equal(intern_find(&table, "", 0), INTERN_NONE);
    assert_int_equal(intern_count(&table), 0);
    intern_free(&table);
}

/* Two letters, one of them NUL, make many repeats, prefixes and keys that differ only in length. */
TEST(numbers_match_a_linear_search)
{
    enum {
        STEPS = 3000
    };
    struct key {
        size_t size;
        char bytes[16];
    } *seen = xalloc(STEPS * sizeof *seen);
    uint32_t count = 0;
    uint64_t seed = 5;
    struct intern table = {0};
    for (int step = 0; step < STEPS; step++) {
        struct key key = {.size = seeded_below(&seed, 13)};
        for (size_t i = 0; i < key.size; i++)
            key.bytes[i] = seeded_below(&seed, 2) ? 'a' : '\0';
        uint32_t number = 0;
        while (number < count && memcmp(&seen[number], &key, sizeof key) != 0)
            number++;
        assert_int_equal(intern_find(&table, key.bytes, key.size),
                         number < count ? number : INTERN_NONE);
        assert_int_equal(intern_add(&table, key.bytes, key.size), number);
        if (number == count)
            seen[count++] = key;
    }
    assert_int_equal(intern_count(&table), count);
    for (uint32_t number = 0; number < count; number++) {
        size_t size;
        const char *bytes = intern_key(&table, number, &size);
        assert_int_equal(size, seen[number].size);
        assert_memory_equal(bytes, seen[number].bytes, size + 1);
    }
    intern_free(&table);
    free(seen);
}

/* Among this many, some keys are bound to share a 32-bit hash. */
TEST(many_keys_stay_apart)
{
    enum {
        KEYS = 400000
    };
    struct intern table = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (uint64_t i = 0; i < KEYS; i++) {
            uint64_t key = i << 20;
            assert_int_equal(intern_add(&table, &key, sizeof key), i);
        }
    }
    intern_free(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_table_holds_nothing),
        cmocka_unit_test(numbers_match_a_linear_search),
        cmocka_unit_test(many_keys_stay_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
