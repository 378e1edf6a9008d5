#include "tests/unit/unit.h"

#include "trace/script_maps.h"
#include "trace/source_name.h"
#include "util/base64.h"
#include "util/json_write.h"

#define SCRIPT_URL "http://localhost:5173/assets/app.js"

static void assert_taken(char *actual, const char *expected)
{
    assert_string_equal(actual ? actual : "(null)", expected);
    free(actual);
}

/* `template` is JSON with single quotes. */
static void add_map(struct script_maps *maps, struct script script, const char *template)
{
    char *text = xstrdup(template);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    script_maps_add(maps, &script, text, strlen(text));
    free(text);
}

static char *label_at(struct script_maps *maps, struct call_frame frame)
{
    struct original_frame original = script_maps_resolve_function(maps, &frame);
    struct buffer label = {0};
    original_frame_label(&label, &original);
    buffer_printf(&label, " %s", code_owner_name(original.owner));
    return buffer_release(&label);
}

static void append_vlq(struct buffer *out, int value)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    unsigned rest = value < 0 ? (unsigned)-value * 2 + 1 : (unsigned)value * 2;
    do {
        buffer_putc(out, digits[rest % 32 + (rest >= 32 ? 32 : 0)]);
        rest /= 32;
    } while (rest);
}

TEST(random_mappings_read_back)
{
    enum {
        LINES = 30,
        SEGMENTS = 20,
        SPACING = 40
    };
    int expected[LINES][SEGMENTS];
    uint64_t seed = 7;
    struct buffer mappings = {0}, text = {0};
    for (int line = 0, previous = 0; line < LINES; line++) {
        for (int i = 0; i < SEGMENTS; i++) {
            expected[line][i] = (int)seeded_below(&seed, 100000);
            const int fields[] = {i ? SPACING : 0, 0, expected[line][i] - previous, 0};
            for (size_t field = 0; field < COUNT_OF(fields); field++)
                append_vlq(&mappings, fields[field]);
            buffer_putc(&mappings, i + 1 < SEGMENTS ? ',' : ';');
            previous = expected[line][i];
        }
    }
    json_write(&text, "{sources:['a.js'],mappings:%s}", mappings.data);
    struct source_map *map = source_map_parse(text.data, text.size, SCRIPT_URL, NULL);
    struct source_position found;
    for (int round = 0; round < 2000; round++) {
        int line = (int)seeded_below(&seed, LINES);
        int column = (int)seeded_below(&seed, SEGMENTS * SPACING);
        assert_true(source_map_find(map, line, column, &found));
        assert_int_equal(found.line, expected[line][column / SPACING]);
    }
    assert_false(source_map_find(map, LINES, 0, &found));
    source_map_free(map);
    buffer_free(&mappings);
    buffer_free(&text);
}

TEST(sections_roots_ignore_lists_and_names)
{
    struct script_maps *maps = script_maps_new();
    add_map(maps, (struct script){.url = SCRIPT_URL},
            ")]}\n{'sections':["
            "{'offset':{'line':0,'column':0},'map':{'sourceRoot':'../src','sources':['a b.ts'],"
            "'names':['total','price'],'mappings':'SAEAA,EAAAC,I'}},"
            "{'offset':{'line':0,'column':100},'map':{'sources':['/vendor.js'],'ignoreList':[0],"
            "'mappings':'AAAA;AAIA'}}]}");
    assert_taken(label_at(maps, (struct call_frame){"t", SCRIPT_URL, NULL, 0, 10}),
                 "total src/a b.ts:3 app");
    assert_taken(label_at(maps, (struct call_frame){"u", SCRIPT_URL, NULL, 0, 50}),
                 "u assets/app.js:1 app");
    assert_taken(label_at(maps, (struct call_frame){"v", SCRIPT_URL, NULL, 1, 0}),
                 "v vendor.js:5 dependency");
    script_maps_free(maps);
}

TEST(inline_scripts_survive_being_saved)
{
    const char *page = "http://localhost/shop/",
               *text = "{\"sources\":[\"a.ts\"],\"mappings\":\"AAAA,KAIA\"}";
    struct buffer url = {0}, saved = {0};
    buffer_puts(&url, "data:application/json;base64,");
    base64_encode(&url, text, strlen(text));
    struct script_maps *live = script_maps_new(), *read = script_maps_new();
    script_maps_set_base(live, "/shop/");
    script_maps_add(live, &(struct script){page, "7", url.data, 10, 8}, NULL, 0);
    add_map(live, (struct script){.url = SCRIPT_URL}, "<!doctype html>");
    assert_true(script_maps_has(live, page, "7") && !script_maps_has(live, page, "8"));

    script_maps_write(live, &saved);
    cJSON *array = json_parse(saved.data, saved.size);
    assert_int_equal(cJSON_GetArraySize(array), 1);
    script_maps_read_item(read, array->child);
    assert_taken(label_at(read, (struct call_frame){"f", page, "7", 10, 12}), "f a.ts:1 app");
    assert_taken(label_at(read, (struct call_frame){"f", page, "7", 10, 13}), "f a.ts:5 app");
    assert_taken(label_at(read, (struct call_frame){"g", page, "8", 10, 90}),
                 "g index.html:11 app");
    cJSON_Delete(array);
    script_maps_free(live);
    script_maps_free(read);
    buffer_free(&url);
    buffer_free(&saved);
}

TEST(damaged_mappings_are_refused)
{
    static const char *const damaged[] = {"AA!A", "g", "AAAAAA", "D", "gggggggggA"};
    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        char *text = xasprintf("{\"mappings\":\"%s\"}", damaged[i]);
        struct error err = {0};
        assert_null(source_map_parse(text, strlen(text), SCRIPT_URL, &err));
        assert_non_null(strstr(err.message, "damaged"));
        free(text);
    }
}

TEST(files_are_named_as_a_developer_would_open_them)
{
    static const char *const cases[][2] = {
        {"http://localhost:5173/src/App.tsx?t=17", "src/App.tsx"},
        {"http://127.0.0.1:1/@fs/home/me/my%20lib/a.js?v=1", "/home/me/my lib/a.js"},
        {"http://localhost/@fs/srv/node_modules/three/src/a.js", "node_modules/three/src/a.js"},
        {"file:///srv/a.js", "/srv/a.js"},
        {"https://me:pw@cdn.test/a.js?key=1", "https://cdn.test/a.js"},
        {"node:internal/timers", "node:internal/timers"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_taken(source_file_name(cases[i][0], NULL, false), cases[i][1]);
    assert_taken(source_file_name("webpack://shop/src/a.js", NULL, true), "src/a.js");
}

/* A ^ marks the place that the map gives. */
TEST(function_names_are_read_from_source)
{
    static const char *const cases[][2] = {
        {"^export default async function load() {}", "load"},
        {"function* walk<T extends Map<K, () => V>>^(tree) {}", "walk"},
        {"function ^größe() {}", "größe"},
        {"function area(^width, height) {}", "area"},
        {"const ^twice = (n) => n", "twice"},
        {"const twice = (^n: number) => n", "twice"},
        {"const twice: (n: number) => void = ^n => n", "twice"},
        {"let later = async ^function () {}", "later"},
        {"class Cart extends Base { /* a class of goods */ constructor^() {} }", "Cart"},
        {"const Cart = class { ^constructor() {} }", "Cart"},
        {"class A { #secret^() {} }", "#secret"},
        {"const all = items.map(^item => item)", "(null)"},
        {"const all = items.map(^(item) => item)", "(null)"},
        {"const all = items.map((^item) => item)", "(null)"},
        {"const same = a == ^(b) => b", "(null)"},
        {"button.onclick = ^() => {}", "(null)"},
        {"return ^() => {}", "(null)"},
        {"^return () => {}", "(null)"},
        {"^", "(null)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int offset = (int)strcspn(cases[i][0], "^");
        char *source = xasprintf("%.*s%s", offset, cases[i][0], cases[i][0] + offset + 1);
        assert_taken(source_function_name(source, offset), cases[i][1]);
        for (size_t anywhere = 0; anywhere <= strlen(source); anywhere++) {
            char *name = source_function_name(source, anywhere);
            assert_true(!name || strstr(source, name));
            free(name);
        }
        free(source);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_mappings_read_back),
        cmocka_unit_test(sections_roots_ignore_lists_and_names),
        cmocka_unit_test(inline_scripts_survive_being_saved),
        cmocka_unit_test(damaged_mappings_are_refused),
        cmocka_unit_test(files_are_named_as_a_developer_would_open_them),
        cmocka_unit_test(function_names_are_read_from_source),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
