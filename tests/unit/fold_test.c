#include "tests/unit/unit.h"

#include "capture/verbs/fold.h"

TEST(a_repeated_entry_is_counted_and_stands_where_it_last_came)
{
    struct fold fold = {0};
    const char *const entries[] = {"a\n  at f", "b", "a\n  at f", "a\n  at g"};
    for (size_t i = 0; i < 4; i++)
        fold_add(&fold, entries[i], true);
    fold_add(&fold, "b", false);
    struct buffer out = {0};
    fold_write(&fold, 0, fold.count, &out);
    assert_drained(&out, "b\na (×2)\n  at f\na\n  at g\nb\n");
    fold_write(&fold, 2, 1, &out);
    assert_drained(&out, "a\n  at g\n");
    fold_free(&fold);
}

TEST(library_frames_become_counts_but_the_one_that_threw_stays)
{
    struct buffer text = {0};
    buffer_puts(&text, "Error: no node_modules/x\n"
                       "    at a (node_modules/x/a.js:1:1)\n"
                       "    at b (node_modules/x/b.js:1:1)\n"
                       "    at mine (src/app.js:1:1)\n"
                       "    at c (/app/node_modules/x/c.js:1:1)\n"
                       "    at d (node:internal/timers:1:1)");
    fold_library_frames(&text);
    assert_drained(&text, "Error: no node_modules/x\n"
                          "    at a (node_modules/x/a.js:1:1)\n"
                          "    … 1 frame in node_modules\n"
                          "    at mine (src/app.js:1:1)\n"
                          "    … 2 frames in node_modules");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_repeated_entry_is_counted_and_stands_where_it_last_came),
        cmocka_unit_test(library_frames_become_counts_but_the_one_that_threw_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
