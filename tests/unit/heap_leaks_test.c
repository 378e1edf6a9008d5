/* The verdict on small heaps that are built as Chromium lays its own out. */
#include "tests/unit/unit.h"

#include "heap/leaks.h"
#include "util/json_write.h"

enum {
    MAX_NODES = 512
};
enum {
    ROOT = 1,
    CONTEXT,
    GLOBAL,
    WINDOW,
    FREE_ID
};

/* Nodes go by their ids here, and are written in that order. */
struct model {
    struct {
        enum heap_node_type type;
        uint32_t name, size_bytes, edge_count;
        struct buffer edges;
    } nodes[MAX_NODES];
    struct intern strings;
};

static uint32_t string_of(struct model *model, const char *text)
{
    return intern_add(&model->strings, text, strlen(text));
}

static int add(struct model *model, int id, enum heap_node_type type, const char *name,
               uint32_t size_bytes)
{
    model->nodes[id].type = type;
    model->nodes[id].name = string_of(model, name);
    model->nodes[id].size_bytes = size_bytes;
    return id;
}

/* An edge with no name is numbered. Returns `to`. */
static int join(struct model *model, int from, enum heap_edge_type type, const char *name, int to)
{
    uint32_t index = model->nodes[from].edge_count++;
    json_write(&model->nodes[from].edges, ",%d,%u,%d", (int)type,
               name ? string_of(model, name) : index, (to - ROOT) * 5);
    return to;
}

static void write_snapshot(struct model *model, struct buffer *out)
{
    json_write(out, "{snapshot:{meta:{node_fields:['type','name','id','self_size','edge_count'],"
                    "node_types:[['hidden','array','string','object','code','closure','regexp','"
                    "number','native','synthetic']],"
                    "edge_fields:['type','name_or_index','to_node'],"
                    "edge_types:[['context','element','property','internal','hidden']]}},nodes:[");
    struct buffer edges = {0};
    for (int id = ROOT; id < MAX_NODES; id++) {
        /* An unused place gets an id of its own, so that a node that takes it later is new. */
        json_write_separator(out);
        json_write(out, "%d,%u,%d,%u,%u", (int)model->nodes[id].type, model->nodes[id].name,
                   model->nodes[id].name ? id : id + MAX_NODES, model->nodes[id].size_bytes,
                   model->nodes[id].edge_count);
        buffer_puts(&edges, buffer_text(&model->nodes[id].edges));
        buffer_free(&model->nodes[id].edges);
    }
    json_write(out, "],edges:[%p],strings:[", (void *)(edges.data + 1));
    for (uint32_t i = 0; i < intern_count(&model->strings); i++)
        json_write(out, i ? ",%s" : "%s", intern_key(&model->strings, i, NULL));
    buffer_puts(out, "]}");
    buffer_free(&edges);
    intern_free(&model->strings);
}

/* In pieces that split numbers, as a browser's chunks do. */
static bool read_chunk(void *context, char *bytes, size_t capacity, size_t *size, struct error *err)
{
    (void)err;
    struct buffer *rest = context;
    *size = strnlen(rest->data, capacity < 37 ? capacity : 37);
    memcpy(bytes, rest->data, *size);
    buffer_consume(rest, *size);
    return true;
}

/* Adds to a bare page what it holds after so many repetitions. */
typedef void scene(struct model *model, int repetitions);

static void assert_verdict_after(int snapshots, scene *build, const char *expected)
{
    struct leak_finder *finder = leak_finder_new(snapshots);
    for (int i = 0; i < snapshots; i++) {
        struct model *model = xalloc(sizeof *model);
        string_of(model, "");
        add(model, ROOT, NODE_SYNTHETIC, "", 0);
        join(model, ROOT, EDGE_ELEMENT, NULL,
             add(model, CONTEXT, NODE_NATIVE, "system / NativeContext", 8));
        join(model, CONTEXT, EDGE_INTERNAL, "global_object",
             add(model, GLOBAL, NODE_OBJECT, "Window [JSGlobalObject]", 8));
        join(model, CONTEXT, EDGE_INTERNAL, "global_proxy_object",
             add(model, WINDOW, NODE_NATIVE, "Window / origin", 8));
        build(model, i + 2);

        struct buffer text = {0};
        struct error err = {0};
        write_snapshot(model, &text);
        struct heap *heap =
            heap_load((struct byte_source){.read = read_chunk, .context = &text}, NULL, &err);
        assert_string_equal(err.message, "");
        assert_true(leak_finder_add(finder, heap, (struct leak_extras){0}, NULL));
        heap_free(heap);
        buffer_free(&text);
        free(model);
    }
    struct buffer verdict = {0};
    if (*expected == '[')
        leaks_write_json(&verdict, &leak_finder_result(finder)->found);
    else
        leaks_write_text(&verdict, leak_finder_result(finder));
    assert_drained(&verdict, expected);
    leak_finder_free(finder);
}

static void assert_verdict(scene *build, const char *expected)
{
    assert_verdict_after(LEAK_ADVISED_SNAPSHOTS, build, expected);
}

/* Takes two ids. */
static int add_item(struct model *model, int id)
{
    join(model, id, EDGE_PROPERTY, "label", add(model, id + 1, NODE_STRING, "label", 12));
    return add(model, id, NODE_OBJECT, "Item", 20);
}

static void add_items(struct model *model, const char *variable, int id, int first, int end)
{
    join(model, GLOBAL, EDGE_PROPERTY, variable, add(model, id, NODE_OBJECT, "Array", 16));
    for (int i = first; i < end; i++)
        join(model, id, EDGE_ELEMENT, NULL, add_item(model, id + 1 + 2 * i));
}

static void array_beside_full_cache(struct model *model, int repetitions)
{
    add_items(model, "items", FREE_ID, 0, 3 * repetitions);
    add_items(model, "cache", 200, repetitions, repetitions + 20);
}

TEST(a_growing_array_is_one_leak_and_a_full_cache_none)
{
    assert_verdict(array_beside_full_cache,
                   "1 leak in 7 repetitions\n\nItem: +3, +96 B each repetition\n"
                   "  kept by  Window.items → Array[6] → Item\n  holds    (string)\n");
}

static void cache_that_fills(struct model *model, int repetitions)
{
    add_items(model, "cache", FREE_ID, repetitions > 7 ? repetitions - 7 : 0, repetitions);
}

TEST(growth_that_stops_is_no_leak)
{
    assert_verdict(cache_that_fills, "no leak in 7 repetitions\n");
}

/* Items leak elsewhere, so their number rises each time. */
static void last_two_renders(struct model *model, int repetitions)
{
    add_items(model, "items", FREE_ID, 0, repetitions);
    int view = join(model, GLOBAL, EDGE_PROPERTY, "view", add(model, 100, NODE_NATIVE, "<div>", 8));
    join(model, view, EDGE_PROPERTY, "alternate", add_item(model, 100 + 2 * repetitions));
    join(model, view, EDGE_PROPERTY, "current", add_item(model, 102 + 2 * repetitions));
}

TEST(a_double_buffer_is_no_leak_in_the_fewest_repetitions)
{
    assert_verdict_after(LEAK_MIN_SNAPSHOTS, last_two_renders,
                         "1 leak in 4 repetitions\n\nItem: +1, +32 B each repetition\n"
                         "  kept by  Window.items → Array[2] → Item\n  holds    (string)\n");
}

static void listeners(struct model *model, int repetitions)
{
    int list = join(model, WINDOW, EDGE_ELEMENT, NULL,
                    add(model, FREE_ID, NODE_NATIVE, "blink::EventTargetData", 8));
    for (int id = 10; id < 10 + 5 * repetitions; id += 5) {
        join(model, list, EDGE_ELEMENT, NULL, add(model, id, NODE_NATIVE, "EventListener", 24));
        join(model, id, EDGE_ELEMENT, NULL, add(model, id + 1, NODE_CLOSURE, "onResize", 28));
        join(model, id + 1, EDGE_INTERNAL, "context",
             add(model, id + 2, NODE_OBJECT, "system / Context", 20));
        join(model, id + 2, EDGE_CONTEXT, "panel",
             add(model, id + 3, NODE_NATIVE, "Detached <div id=a>", 100));
    }
}

TEST(a_listener_and_what_it_holds_are_one_leak)
{
    assert_verdict(listeners,
                   "[{\"class\":\"Function\",\"entriesOnly\":false,"
                   "\"countPerRepetition\":1,\"sizePerRepetition\":148,\"id\":21,"
                   "\"path\":\"Window → EventListener → (closure "
                   "onResize)\",\"contents\":[\"Detached <div>\"],\"thread\":\"main\"}]");
}

static void add_numbers(struct model *model, const char *variable, int id, int count)
{
    int capacity = 1;
    while (capacity < count)
        capacity *= 2;
    join(model, GLOBAL, EDGE_PROPERTY, variable, add(model, id, NODE_OBJECT, "Map", 16));
    join(model, id, EDGE_INTERNAL, "table",
         add(model, id + capacity, NODE_ARRAY, "table", 100 * capacity));
}

static void maps_of_numbers(struct model *model, int repetitions)
{
    add_numbers(model, "counts", FREE_ID, repetitions);
    add_numbers(model, "bounded", 100, repetitions < 3 ? 1 : 4);
}

TEST(a_map_of_numbers_is_judged_by_its_capacity)
{
    assert_verdict(
        maps_of_numbers,
        "1 leak in 7 repetitions\n\nMap: +100 B each repetition\n  kept by  Window.counts → Map\n");
}

/* Takes six ids, of which the last is its scope. */
static void add_module(struct model *model, int id, const char *url)
{
    add(model, id, NODE_NATIVE, "system / SourceTextModule", 8);
    join(model, id, EDGE_HIDDEN, NULL, add(model, id + 1, NODE_OBJECT, "Generator", 8));
    join(model, id + 1, EDGE_INTERNAL, "function", add(model, id + 2, NODE_CLOSURE, "body", 8));
    join(model, id + 2, EDGE_INTERNAL, "shared", add(model, id + 3, NODE_CODE, "shared", 8));
    join(model, id + 3, EDGE_INTERNAL, "script", add(model, id + 4, NODE_CODE, url, 8));
    join(model, id + 1, EDGE_INTERNAL, "context",
         add(model, id + 5, NODE_OBJECT, "system / Context", 8));
}

static void add_module_with_items(struct model *model, const char *url, int repetitions)
{
    add_module(model, 300, url);
    int array = join(model, 305, EDGE_CONTEXT, "items", add(model, 310, NODE_OBJECT, "Array", 16));
    for (int i = 0; i < repetitions; i++)
        join(model, array, EDGE_ELEMENT, NULL, add_item(model, 320 + 2 * i));
}

static void app_module(struct model *model, int repetitions)
{
    add_module_with_items(model, "system / Script / http://host/src/app.js?t=1", repetitions);
}

TEST(a_module_variable_is_named)
{
    assert_verdict(app_module,
                   "1 leak in 7 repetitions\n\nItem: +1, +32 B each repetition\n"
                   "  kept by  (module app.js).items → Array[2] → Item\n  holds    (string)\n");
}

static void growth_outside_the_app(struct model *model, int repetitions)
{
    add_module_with_items(model, "system / Script / http://host/.vitexec/code/1.js", repetitions);
    join(model, GLOBAL, EDGE_PROPERTY, "log", add(model, 6, NODE_OBJECT, "Array", 16));
    for (int i = 0; i < repetitions; i++)
        join(model, 6, EDGE_ELEMENT, NULL, add(model, 400 + i, NODE_STRING, "made up by V8", 0));
    add_items(model, "<symbol tabcap>", 10, 0, repetitions);
    int handles = join(model, ROOT, EDGE_ELEMENT, NULL,
                       add(model, 50, NODE_SYNTHETIC, "(Global handles)", 0));
    int code = join(model, GLOBAL, EDGE_INTERNAL, "code", add(model, 51, NODE_CODE, "feedback", 8));
    int timing =
        join(model, WINDOW, EDGE_ELEMENT, NULL, add(model, 52, NODE_NATIVE, "Performance", 8));
    for (int id = 60; id < 60 + 10 * repetitions; id += 10) {
        join(model, handles, EDGE_INTERNAL, "1 / DevTools console", add_item(model, id));
        join(model, code, EDGE_INTERNAL, "constant", add_item(model, id + 2));
        join(model, timing, EDGE_ELEMENT, NULL,
             add(model, id + 4, NODE_NATIVE, "PerformanceMark", 8));
        join(model, id + 4, EDGE_PROPERTY, "detail", add_item(model, id + 5));
    }
}

TEST(our_own_things_and_the_browsers_are_no_leak)
{
    assert_verdict(growth_outside_the_app, "[]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_growing_array_is_one_leak_and_a_full_cache_none),
        cmocka_unit_test(growth_that_stops_is_no_leak),
        cmocka_unit_test(a_double_buffer_is_no_leak_in_the_fewest_repetitions),
        cmocka_unit_test(a_listener_and_what_it_holds_are_one_leak),
        cmocka_unit_test(a_map_of_numbers_is_judged_by_its_capacity),
        cmocka_unit_test(a_module_variable_is_named),
        cmocka_unit_test(our_own_things_and_the_browsers_are_no_leak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
