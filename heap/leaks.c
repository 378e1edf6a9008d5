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
    struct leak leak = {
        .class_name = xstrdup(heap->type[node] == NODE_CLOSURE
                                  ? heap_class_name(heap, heap->class_of[node])
                                  : heap_original_name(heap, routes->namer, node)),
        .path = buffer_release(&path),
        .id = heap->id[node],
        .place = heap_place(heap, heap->location[heap_unbound(heap, node)]),
    };
    if (routes->namer && leak.place.known)
        routes->namer->place(routes->namer->context, &leak.place);
    return leak;
}

static int compare_leaks(const void *left, const void *right)
{
    const struct leak *a = left, *b = right;
    if (a->size_bytes != b->size_bytes)
        return a->size_bytes > b->size_bytes ? -1 : 1;
    return strcmp(a->path, b->path);
}

static void sort_leaks(struct leak_list *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_leaks);
}

static bool judge(struct leak_finder *finder, const struct routes *routes,
                  const struct collection_lengths *lengths, struct error *err)
{
    struct leaks *leaks = &finder->leaks;
    if (!(finder->history.ids_changed ? leak_find_classes : leak_find_sites)(&finder->history,
                                                                             routes, leaks, err))
        return false;
    leak_find_collections(&finder->history, routes, lengths, leaks);
    if (!finder->history.ids_changed)
        leak_find_replaced(&finder->history, routes, leaks);
    leak_note_pace(&finder->history, lengths, leaks);
    sort_leaks(&leaks->found);
    return true;
}

/* Free the routes either way. */
static bool take_in(struct leak_finder *finder, const struct heap *heap, struct routes *routes,
                    struct error *err)
{
    if (!routes_init(routes, heap, err))
        return false;
    shut_out_our_own(routes);
    routes_reach_app(routes);
    return history_advance(&finder->history, routes, err);
}

bool leak_finder_add(struct leak_finder *finder, const struct heap *heap, struct leak_extras extras,
                     struct error *err)
{
    int last = finder->leaks.snapshot_count - 1;
    assert(finder->history.snapshot < last);
    struct routes routes;
    bool ok = take_in(finder, heap, &routes, err);
    routes.namer = extras.namer;
    ok = ok && (finder->history.snapshot < last || judge(finder, &routes, extras.lengths, err));
    routes_free(&routes);
    return ok;
}

bool leak_finder_recheck(struct leak_finder *finder, const struct heap *heap,
                         const struct collection_lengths *lengths, int repetitions,
                         struct error *err)
{
    struct routes routes;
    bool ok = take_in(finder, heap, &routes, err);
    if (ok)
        leak_set_caches_aside(&finder->history, lengths, repetitions, &finder->leaks);
    routes_free(&routes);
    return ok;
}

struct leaks *leak_finder_result(struct leak_finder *finder)
{
    return &finder->leaks;
}

static void take_list(struct leak_list *list, struct leak_list *other, const char *thread)
{
    for (size_t i = 0; i < other->count; i++) {
        xstrset(&other->items[i].thread, thread);
        VECTOR_PUSH(list, other->items[i]);
    }
    other->count = 0;
    sort_leaks(list);
}

void leaks_take(struct leaks *leaks, struct leaks *other, const char *thread)
{
    take_list(&leaks->found, &other->found, thread);
    take_list(&leaks->caches, &other->caches, thread);
    if (other->extra_repetitions > leaks->extra_repetitions)
        leaks->extra_repetitions = other->extra_repetitions;
}

static void free_list(struct leak_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        struct leak *leak = &list->items[i];
        free(leak->thread);
        free(leak->class_name);
        free(leak->path);
        free(leak->place.url);
        for (size_t content = 0; content < LEAK_MAX_CONTENTS; content++)
            free(leak->contents[content]);
    }
    free(list->items);
}

void leak_finder_free(struct leak_finder *finder)
{
    if (!finder)
        return;
    free_list(&finder->leaks.found);
    free_list(&finder->leaks.caches);
    history_free(&finder->history);
    free(finder);
}

void leaks_write_json(struct buffer *out, const struct leak_list *leaks)
{
    buffer_putc(out, '[');
    for (size_t i = 0; i < leaks->count; i++) {
        const struct leak *leak = &leaks->items[i];
        json_write_separator(out);
        json_write(out,
                   "{class:%s,entriesOnly:%i,countPerRepetition:%f,sizePerRepetition:%zu,id:%u,"
                   "path:%s,contents:[",
                   leak->class_name, leak->entries_only, leak->count ? (double)leak->count : NAN,
                   (size_t)leak->size_bytes, leak->id, leak->path);
        for (size_t content = 0; content < LEAK_MAX_CONTENTS && leak->contents[content]; content++)
            json_write(out, content ? ",%s" : "%s", leak->contents[content]);
        json_write(out, "],thread:%s", leak->thread ? leak->thread : "main");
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
    if (leak->thread)
        buffer_printf(out, "  in       %s\n", leak->thread);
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
    if (count && leaks->extra_repetitions)
        buffer_printf(out, "\nThe growth had not ended after %d more repetitions.\n",
                      leaks->extra_repetitions);
    if (leaks->caches.count)
        buffer_printf(out,
                      "\nThese grew at first, but held within %d more repetitions, as caches do:\n",
                      leaks->extra_repetitions);
    for (size_t i = 0; i < leaks->caches.count; i++)
        buffer_printf(out, "  %s\n", leaks->caches.items[i].path);
}
