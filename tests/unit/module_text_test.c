#include "tests/unit/unit.h"

#include "capture/app/module_text.h"

static char *resolve(void *context, const char *specifier)
{
    (void)context;
    return module_is_api(specifier) ? xstrdup("API") : NULL;
}

static void assert_rewritten(const char *code, const char *expected)
{
    struct buffer out = {0};
    module_rewrite(&out, code, resolve, NULL);
    assert_drained(&out, expected ? expected : code);
}

static void assert_body(const char *code, const char *expected)
{
    struct buffer out = {0};
    module_rewrite_as_function(&out, code, resolve, NULL);
    buffer_truncate(&out, out.size - strlen("\n})"));
    buffer_consume(&out, strstr(out.data, "\"; ") + 3 - out.data);
    assert_drained(&out, expected);
}

TEST(every_form_of_import_is_found)
{
    assert_rewritten("import{a}from'tabcap'", "import{a}from\"API\"");
    assert_rewritten("import /* x */ 'vitexec'; import 'b'", "import /* x */ \"API\"; import 'b'");
    assert_rewritten("export * from\n'tabcap'", "export * from\n\"API\"");
    assert_rewritten("`${await import('tabcap')}`", "`${await import(\"API\")}`");
    assert_rewritten("a = b / 2; import('tabcap') // '", "a = b / 2; import(\"API\") // '");
    assert_rewritten("x = /['`/]/; import('tabcap')", "x = /['`/]/; import(\"API\")");
}

TEST(what_only_looks_like_an_import_stays)
{
    assert_rewritten("// import 'tabcap'\n/* from 'tabcap' */", NULL);
    assert_rewritten("\"import 'tabcap'\"; `${{a: 1}.a} from 'tabcap'`", NULL);
    assert_rewritten("return /from 'tabcap'/; loader.import('tabcap')", NULL);
    assert_rewritten("import('tabcap' + suffix); Array.from('tabcap')", NULL);
}

TEST(a_string_that_does_not_end_on_its_line_stays)
{
    assert_rewritten("import 'tabcap\nnext()", NULL);
    assert_rewritten("import 'tabcap;", NULL);
}

TEST(every_kind_of_space_and_line_end_is_one)
{
    assert_rewritten("import\u00A0a\u3000from\uFEFF'tabcap'",
                     "import\u00A0a\u3000from\uFEFF\"API\"");
    assert_rewritten("// a\rimport 'tabcap'", "// a\rimport \"API\"");
    assert_rewritten("àimport('tabcap')", NULL);
    assert_body("#!/bin/tabcap\rgo()", "\rgo()");
}

TEST(an_import_without_a_specifier_stays_a_syntax_error)
{
    assert_body("import a\ngo()", "import a\ngo()");
    assert_body("import a\nimport 'x'", "import a\nawait import('x');");
    assert_body("import {import as a} from 'x'", "const {import:a} = await import('x');");
}

TEST(a_module_becomes_a_function)
{
    assert_body("import a, {b as c,\nd} from 'x'",
                "const {default:a} = await import('x'),{b:c,d} = await import('x');\n");
    assert_body("import * as t from 'tabcap'", "const t = await Promise.resolve($tabcap);");
    assert_body("import 'x'\nimport.meta.url", "await import('x');\n$meta.url");
    assert_body("export const a = {import: 1}; export {a}", " const a = {import: 1}; ");
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

TEST(any_text_keeps_its_lines)
{
    static const char *const pieces[] = {
        "import", "export", "from", "default", "as", " ", "\n", "'", "\"", "`", "${",  "{",
        "}",      "(",      ")",    "/",       "*",  ".", ",",  "[", "\\", "x", "'x'", "meta",
    };
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        struct buffer code = {0};
        struct buffer function = {0};
        for (uint32_t left = seeded_below(&seed, 14); left > 0; left--)
            buffer_puts(&code, pieces[seeded_below(&seed, COUNT_OF(pieces))]);
        assert_rewritten(buffer_text(&code), NULL);
        module_rewrite_as_function(&function, buffer_text(&code), resolve, NULL);
        assert_true(count_lines(function.data) > count_lines(buffer_text(&code)));
        buffer_free(&function);
        buffer_free(&code);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_of_import_is_found),
        cmocka_unit_test(what_only_looks_like_an_import_stays),
        cmocka_unit_test(a_string_that_does_not_end_on_its_line_stays),
        cmocka_unit_test(every_kind_of_space_and_line_end_is_one),
        cmocka_unit_test(an_import_without_a_specifier_stays_a_syntax_error),
        cmocka_unit_test(a_module_becomes_a_function),
        cmocka_unit_test(any_text_keeps_its_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
