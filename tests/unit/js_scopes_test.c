#include "tests/unit/unit.h"

#include "capture/app/js_scopes.h"

/* In `marked`, @ is the function that asks for `o`, and ^ is before the declaration that it means.
 */
static void assert_declared(const char *marked)
{
    struct buffer code = {0};
    long place = 0, declared = -1;
    for (const char *at = marked; *at; at++) {
        if (*at == '@' || *at == '^')
            *(*at == '@' ? &place : &declared) = (long)code.size;
        else
            buffer_putc(&code, *at);
    }
    struct js_scopes *scopes = js_scopes_new(code.data);
    const char *found = js_scopes_find(scopes, code.data + place, "o");
    if ((found ? found - code.data : -1) != declared)
        fail_msg("%s: found %s", marked, found ? found : "nothing");
    js_scopes_free(scopes);
    buffer_free(&code);
}

TEST(the_nearest_declaration_around_a_function_counts)
{
    assert_declared("var a=o=>o+1,^o=[];x=@()=>{o.push(1)}");
    assert_declared("let o=1;function f(){let a,^o;return function@(){o}}");
    assert_declared("function g(o){let o}x=@()=>o;const ^o=`}${{o:1}}`");
    assert_declared("let o;function f(a,{o:b,c:^o}){return@()=>o}");
    assert_declared("let o;x=^o=>a=>[@()=>o]");
    assert_declared("let o;x=(a,...^o)=>{y(@()=>o)}");
    assert_declared("let o;{const[a,^o]=use();y=@()=>o}");
    assert_declared("let o;for(const ^o of a){y(@()=>o)}");
    assert_declared("let ^o;f(a,o,@()=>o,b.o=1)");
    assert_declared("class ^o{m@(){}}");
}

TEST(what_is_not_declared_or_not_code_is_not_found)
{
    assert_declared("a.o=1;x=@()=>o");
    assert_declared("}})@{(=>");
    assert_declared("@=>");
}

TEST(an_export_leads_to_its_variable)
{
    const char *code = "import{b as a}from'x';const n=[];export{n as a}";
    struct js_scopes *scopes = js_scopes_new(code);
    assert_ptr_equal(js_scopes_find_export(scopes, "a"), strstr(code, "n=["));
    assert_null(js_scopes_find_export(scopes, "n"));
    js_scopes_free(scopes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_nearest_declaration_around_a_function_counts),
        cmocka_unit_test(what_is_not_declared_or_not_code_is_not_found),
        cmocka_unit_test(an_export_leads_to_its_variable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
