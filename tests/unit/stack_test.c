#include "tests/unit/unit.h"

#include "capture/page/stack.h"

static void assert_mapped(const char *trace, const char *expected)
{
    static const char map[] = "{\"sources\":[\"cart.ts\"],\"mappings\":\"AAAA,IAEE\"}";
    struct script_maps *maps = script_maps_new();
    script_maps_add(maps, &(struct script){.url = "http://localhost/app.js"}, map, strlen(map));
    struct buffer out = {0};
    stack_append_mapped(&out, trace, maps, "play.js");
    assert_drained(&out, expected);
    script_maps_free(maps);
}

TEST(frames_name_original_files_and_ours_are_left_out)
{
    assert_mapped("Error\n    at f (http://localhost/app.js:1:5)\n    at tabcap://runtime.js:1:1",
                  "Error\n    at f (cart.ts:3:3)");
}

TEST(a_position_that_is_too_large_does_not_wrap_around)
{
    assert_mapped("Error\n    at http://localhost/app.js:2147483648:4294967297",
                  "Error\n    at app.js:2147483647:2147483647");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_name_original_files_and_ours_are_left_out),
        cmocka_unit_test(a_position_that_is_too_large_does_not_wrap_around),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
