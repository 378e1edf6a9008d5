#include "util/error.h"

#include <errno.h>

#include "tests/unit/unit.h"

TEST(the_first_error_wins)
{
    struct error err = {0};
    assert_false(error_set(&err, ERROR_TIMEOUT, "waited %d s", 3));
    assert_false(error_errno(&err, ERROR_SYSTEM, EIO, "cleaning up"));
    assert_int_equal(err.code, ERROR_TIMEOUT);
    assert_string_equal(err.message, "waited 3 s");
}

TEST(a_message_reads_from_context_to_cause)
{
    struct error err = {0};
    error_errno(&err, ERROR_USAGE, EACCES, "cannot write %s", "100%s.mp4");
    assert_false(error_context(&err, "run %d", 2));
    assert_string_equal(err.message, "run 2: cannot write 100%s.mp4: permission denied");
}

TEST(forwarding_keeps_code_and_message)
{
    struct error from = {0};
    struct error err = {0};
    assert_true(error_forward(&err, &from));
    assert_int_equal(err.code, ERROR_NONE);
    error_set(&from, ERROR_BUSY, "%s", "100%d busy");
    assert_false(error_forward(NULL, &from));
    assert_false(error_forward(&err, &from));
    assert_int_equal(err.code, ERROR_BUSY);
    assert_string_equal(err.message, "100%d busy");
}

TEST(a_long_message_is_cut_at_its_end)
{
    struct error err;
    int room = sizeof err.message - 1;
    for (int width = room - 40; width < room + 5; width++) {
        err = (struct error){0};
        error_errno(&err, ERROR_SYSTEM, EACCES, "%*s", width, "x");
        error_context(&err, "outer");
        char *whole = xasprintf("outer: %*s: permission denied", width, "x");
        assert_int_equal(strlen(err.message), strnlen(whole, room));
        assert_memory_equal(err.message, whole, strlen(err.message));
        free(whole);
    }
}

TEST(codes_have_their_documented_names_and_statuses)
{
    static const struct {
        const char *name;
        enum error_code code;
        int status;
    } expected[] = {
        {"none", ERROR_NONE, 0},         {"script", ERROR_SCRIPT, 1},
        {"check", ERROR_CHECK, 1},       {"busy", ERROR_BUSY, 1},
        {"usage", ERROR_USAGE, 2},       {"input", ERROR_INPUT, 2},
        {"browser", ERROR_BROWSER, 3},   {"system", ERROR_SYSTEM, 3},
        {"timeout", ERROR_TIMEOUT, 124}, {"interrupted", ERROR_CANCELLED, 130},
    };
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_string_equal(error_name(expected[i].code), expected[i].name);
        assert_int_equal(error_exit_status(expected[i].code), expected[i].status);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_error_wins),
        cmocka_unit_test(a_message_reads_from_context_to_cause),
        cmocka_unit_test(forwarding_keeps_code_and_message),
        cmocka_unit_test(a_long_message_is_cut_at_its_end),
        cmocka_unit_test(codes_have_their_documented_names_and_statuses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
