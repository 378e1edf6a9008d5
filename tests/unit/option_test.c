#include "tests/unit/unit.h"

#include "capture/options.h"

static bool set(struct option_values *values, const char *name, const char *text, struct error *err)
{
    return option_set(values, option_find(values->group, name), text, name, err);
}

TEST(defaults_apply_until_an_option_is_given)
{
    struct option_values values;
    option_values_init(&values, &page_option_group);
    const struct page_options *options = values.fields;
    assert_int_equal(options->viewport.width, 1280);
    assert_true(options->gpu);
    assert_false(option_given(&values, option_find(values.group, "gpu")));
    assert_true(set(&values, "gpu", "OFF", NULL) && set(&values, "viewport", "390X844", NULL));
    assert_false(options->gpu);
    assert_int_equal(options->viewport.height, 844);
    option_values_free(&values);
}

TEST(times_and_sizes_take_units)
{
    struct option_values values;
    option_values_init(&values, &run_option_group);
    const struct run_options *options = values.fields;
    assert_true(set(&values, "duration", "1.5", NULL));
    assert_int_equal(options->duration_us, 1500000);
    assert_true(set(&values, "duration", "250ms", NULL));
    assert_int_equal(options->duration_us, 250000);
    assert_true(set(&values, "heap-min-retained", "1.5kB", NULL));
    assert_int_equal(options->heap_min_retained_bytes, 1500);
    assert_true(set(&values, "heap-min-retained", "2MiB", NULL));
    assert_int_equal(options->heap_min_retained_bytes, 2 << 20);
    option_values_free(&values);
}

TEST(a_bad_value_is_refused_and_changes_nothing)
{
    static const char *const bad[] = {"", "0", "-1", "nan", "inf", "0x10", "1e400", "30fps", "2.5"};
    struct option_values values;
    option_values_init(&values, &run_option_group);
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        struct error err = {0};
        assert_false(set(&values, "record-fps", bad[i], &err));
        assert_int_equal(err.code, ERROR_USAGE);
        assert_non_null(strstr(err.message, "record-fps must be a whole number"));
    }
    assert_int_equal(((struct run_options *)values.fields)->record_fps, 60);
    option_values_free(&values);
}

TEST(variables_fill_only_what_was_not_given)
{
    setenv("VITEXEC_PATH", "/vitexec", 1);
    setenv("TABCAP_PATH", "", 1);
    setenv("TABCAP_VIEWPORT", "nonsense", 1);
    setenv("TABCAP_BROWSER_ARGS", "[\"--a\", \"--b\"]", 1);
    struct option_values values;
    option_values_init(&values, &page_option_group);
    const struct page_options *options = values.fields;
    assert_true(set(&values, "viewport", "100x100", NULL) &&
                option_read_environment(&values, NULL));
    assert_string_equal(options->path, "/vitexec");
    assert_int_equal(options->browser_args.count, 2);
    assert_string_equal(options->browser_args.items[1], "--b");
    option_values_free(&values);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_apply_until_an_option_is_given),
        cmocka_unit_test(times_and_sizes_take_units),
        cmocka_unit_test(a_bad_value_is_refused_and_changes_nothing),
        cmocka_unit_test(variables_fill_only_what_was_not_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
