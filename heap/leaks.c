#include "heap/leaks.h"

#include <assert.h>
#include <math.h>

#include "heap/leak_history.h"
#include "heap/path.h"
#include "util/json_write.h"
#include "util/text.h"

struct leak_finder {
    struct history history;
    struct leaks leaks;
};

struct leak_finder *leak_finder_new(int snapshot_count)
{
    assert(snapshot_count >= LEAK_MIN_SNAPSHOTS && snapshot_count <= LEAK_MAX_SNAPSHOTS);
    struct leak_finder *finder = xalloc(sizeof *finder);
    finder->history.snapshot = -1;
    finder->leaks.snapshot_count = snapshot_count;
    return finder;
}

static void shut(struct routes *routes, uint32_t node)
{
    if (node != HEAP_NONE)
        routes->role[node] = ROLE_ENGINE;
}

static bool is_our_function(const struct heap *heap, uint32_t node)
{
    if (heap->type[node] != NODE_CLOSURE || heap->location[node] == HEAP_NONE)
        return false;
    uint32_t url = heap->locations.items[heap->location[node]].script_name;
    return url != HEAP_NONE && text_starts_with(heap_string(heap, url).data, "tabcap://");
}

static void shut_out_our_own(struct routes *routes)
{
    const struct heap *heap = routes->heap;
    for (uint32_t node = 0; node < heap->node_count; node++) {
        if (is_our_function(heap, node))
            shut(routes, node);
        if (routes->role[node] == ROLE_NATIVE_CONTEXT)
            shut(routes,
                 heap_child(heap, heap_child(heap, node, "global_object"), "<symbol tabcap>"));
        if (routes->role[node] == ROLE_MODULE &&
            leak_is_our_script(heap_function_script(heap, module_function(heap, node)))) {
            shut(routes, node);
            shut(routes, module_scope(heap, node));
        }
    }
}

struct leak leak_describe(const struct routes *routes, uint32_t node)
{
    const struct heap *heap = routes->heap;
    struct buffer path = {0};
    path_write(&path, routes, node);
    return (struct leak){
        .class_name = xstrdup(heap_class_name(heap, heap->class_of[node])),
        .path = buffer_release(&path),
        .id = heap->id[node],
        .place = heap_place(heap, heap->location[node]),
    };
}

static int compare_leaks(const void *left, const void *right)
{
    const struct leak *a = left, *b = right;
    if (a->size_bytes != b->size_bytes)
        return a->size_bytes > b->size_bytes ? -1 : 1;
    return strcmp(a->path, b->path);
}

static bool judge(struct leak_finder *finder, const struct routes *routes, struct error *err)
{
    struct leaks *leaks = &finder->leaks;
    if (!leak_find_sites(&finder->history, routes, leaks, err))
        return false;
    leak_find_collections(&finder->history, routes, leaks);
    if (leaks->found.count)
        qsort(leaks->found.items, leaks->found.count, sizeof(struct leak), compare_leaks);
    return true;
}

bool leak_finder_add(struct leak_finder *finder, const struct heap *heap, struct error *err)
{
    int last = finder->leaks.snapshot_count - 1;
    assert(finder->history.snapshot < last);
    struct routes routes;
    bool ok = routes_init(&routes, heap, err);
    if (ok) {
        shut_out_our_own(&routes);
        routes_reach_app(&routes);
    }
    ok = ok && history_advance(&finder->history, &routes, err) &&
         (finder->history.snapshot < last || judge(finder, &routes, err));
    routes_free(&routes);
    return ok;
}

struct leaks *leak_finder_result(struct leak_finder *finder)
{
    return &finder->leaks;
}

void leak_finder_free(struct leak_finder *finder)
{
    if (!finder)
        return;
    for (size_t i = 0; i < finder->leaks.found.count; i++) {
        struct leak *leak = &finder->leaks.found.items[i];
        free(leak->class_name);
        free(leak->path);
        free(leak->place.url);
        for (size_t content = 0; content < LEAK_MAX_CONTENTS; content++)
            free(leak->contents[content]);
    }
    free(finder->leaks.found.items);
    history_free(&finder->history);
    free(finder);
}

void leaks_write_json(struct buffer *out, const struct leaks *leaks)
{
    buffer_putc(out, '[');
    for (size_t i = 0; i < leaks->found.count; i++) {
        const struct leak *leak = &leaks->found.items[i];
        json_write_separator(out);
        json_write(out,
                   "{class:%s,entriesOnly:%i,countPerRepetition:%f,sizePerRepetition:%zu,id:%u,"
                   "path:%s,contents:[",
                   leak->class_name, leak->entries_only, leak->count ? (double)leak->count : NAN,
                   (size_t)leak->size_bytes, leak->id, leak->path);
        for (size_t content = 0; content < LEAK_MAX_CONTENTS && leak->contents[content]; content++)
            json_write(out, content ? ",%s" : "%s", leak->contents[content]);
        buffer_putc(out, ']');
        heap_place_write_json(out, &leak->place);
        buffer_putc(out, '}');
    }
    buffer_putc(out, ']');
}

static void write_leak(struct buffer *out, const struct leak *leak)
{
    buffer_printf(out, "\n%s: ", leak->class_name);
    if (leak->count)
        buffer_printf(out, "+%u%s, ", leak->count,
                      !leak->entries_only ? ""
                      : leak->count == 1  ? " entry"
                                          : " entries");
    buffer_printf(out, "+%s each repetition\n  kept by  %s\n",
                  text_bytes((double)leak->size_bytes).text, leak->path);
    if (leak->place.url) {
        buffer_puts(out, "  defined  ");
        heap_place_write_text(out, &leak->place);
        buffer_putc(out, '\n');
    }
    for (size_t i = 0; i < LEAK_MAX_CONTENTS && leak->contents[i]; i++)
        buffer_printf(out, "%s%s", i ? ", " : "  holds    ", leak->contents[i]);
    if (leak->contents[0])
        buffer_putc(out, '\n');
}

void leaks_write_text(struct buffer *out, const struct leaks *leaks)
{
    size_t count = leaks->found.count;
    if (count == 0)
        buffer_printf(out, "no leak in %d repetitions\n", leaks->snapshot_count);
    else
        buffer_printf(out, "%zu leak%s in %d repetitions\n", count, count == 1 ? "" : "s",
                      leaks->snapshot_count);
    for (size_t i = 0; i < count; i++)
        write_leak(out, &leaks->found.items[i]);
}
