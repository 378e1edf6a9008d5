#include "heap/summary_lists.h"

#include "heap/analysis.h"
#include "heap/path.h"
#include "heap/ranking.h"
#include "util/json_write.h"

enum {
    MIN_RETAINER_SHARE = 1000, /* a big retainer has at least one part in so many of the heap */
};

struct class_total {
    uint32_t count;
    uint32_t open; /* instances among the current node and its dominators */
    uint64_t self_bytes, retained_bytes;
};

/* Walks the dominator tree, so that an instance inside another is not counted twice. */
static void total_classes(const struct heap *heap, uint32_t *first_child, uint32_t *next_sibling,
                          struct class_total *totals)
{
    /* The links hold a node plus one. */
    for (uint32_t node = heap->node_count; node-- > 0;) {
        if (node == heap->root)
            continue;
        next_sibling[node] = first_child[heap->dominator[node]];
        first_child[heap->dominator[node]] = node + 1;
    }
    for (uint32_t node = heap->root;;) {
        struct class_total *total = &totals[heap->class_of[node]];
        if (heap->self_size[node]) {
            total->count++;
            total->self_bytes += heap->self_size[node];
            total->retained_bytes += total->open++ ? 0 : heap->retained_size[node];
        }
        uint32_t next = first_child[node];
        for (; !next; node = heap->dominator[node]) {
            if (node == heap->root)
                return;
            totals[heap->class_of[node]].open -= heap->self_size[node] > 0;
            next = next_sibling[node];
        }
        node = next - 1;
    }
}

static void write_classes(const struct heap *heap, const struct class_total *totals, size_t top,
                          struct buffer *json)
{
    struct ranking ranking = {.limit = top};
    for (uint32_t i = 0; i < intern_count(&heap->classes); i++)
        if (totals[i].count)
            ranking_offer(&ranking, i, totals[i].retained_bytes);
    ranking_sort(&ranking);
    for (size_t i = 0; i < ranking.best.count; i++) {
        uint32_t number = ranking.best.items[i].item;
        struct heap_place place = heap_place(heap, heap_class(heap, number).location);
        json_write_separator(json);
        json_write(json, "{name:%s,count:%u,selfSize:%zu,retainedSize:%zu",
                   heap_class_name(heap, number), totals[number].count,
                   (size_t)totals[number].self_bytes, (size_t)totals[number].retained_bytes);
        heap_place_write_json(json, &place);
        buffer_putc(json, '}');
        free(place.url);
    }
    ranking_free(&ranking);
}

bool list_classes(const struct heap *heap, size_t top, struct buffer *json, struct error *err)
{
    uint32_t *first_child = NULL;
    uint32_t *next_sibling = NULL;
    struct class_total *totals = NULL;
    bool ok = HEAP_ALLOC(first_child, heap->node_count, err) &&
              HEAP_ALLOC(next_sibling, heap->node_count, err) &&
              HEAP_ALLOC(totals, intern_count(&heap->classes), err);
    if (ok) {
        total_classes(heap, first_child, next_sibling, totals);
        write_classes(heap, totals, top, json);
    }
    free(first_child);
    free(next_sibling);
    free(totals);
    return ok;
}

bool list_biggest_retainers(const struct heap *heap, size_t top, struct buffer *json,
                            struct error *err)
{
    struct routes routes;
    if (!routes_init(&routes, heap, err)) {
        routes_free(&routes);
        return false;
    }
    routes_reach_all(&routes);
    struct ranking ranking = {.limit = top,
                              .floor = heap->retained_size[heap->root] / MIN_RETAINER_SHARE + 1};
    for (uint32_t node = 0; node < heap->node_count; node++) {
        /* The first link of a chain speaks for the rest. */
        if (routes.role[node] <= ROLE_SCRIPTS &&
            heap->class_of[node] != heap->class_of[heap->dominator[node]])
            ranking_offer(&ranking, node, heap->retained_size[node]);
    }
    ranking_sort(&ranking);
    struct buffer path = {0};
    for (size_t i = 0; i < ranking.best.count; i++) {
        uint32_t node = ranking.best.items[i].item;
        buffer_truncate(&path, 0);
        path_write(&path, &routes, node);
        json_write_separator(json);
        json_write(json, "{id:%u,class:%s,selfSize:%zu,retainedSize:%zu,path:%.*s}", heap->id[node],
                   heap_class_name(heap, heap->class_of[node]), (size_t)heap->self_size[node],
                   (size_t)heap->retained_size[node], (int)path.size, path.data);
    }
    buffer_free(&path);
    ranking_free(&ranking);
    routes_free(&routes);
    return true;
}

struct copies {
    uint32_t first; /* a node */
    uint32_t count;
};

bool list_duplicated_strings(const struct heap *heap, size_t top, struct buffer *json,
                             struct error *err)
{
    struct copies *of_text;
    if (!HEAP_ALLOC(of_text, heap_string_count(heap), err))
        return false;
    for (uint32_t node = 0; node < heap->node_count; node++) {
        if (heap->type[node] != NODE_STRING || !heap->self_size[node])
            continue;
        struct copies *copies = &of_text[heap->name[node]];
        if (!copies->count)
            copies->first = node;
        /* V8 cuts a long string's text short, so the size must agree too. */
        copies->count += heap->self_size[node] == heap->self_size[copies->first];
    }
    struct ranking ranking = {.limit = top};
    for (uint32_t i = 0; i < heap_string_count(heap); i++)
        if (of_text[i].count > 1)
            ranking_offer(&ranking, of_text[i].first,
                          heap->self_size[of_text[i].first] * (of_text[i].count - 1));
    ranking_sort(&ranking);
    for (size_t i = 0; i < ranking.best.count; i++) {
        struct ranked row = ranking.best.items[i];
        struct copies copies = of_text[heap->name[row.item]];
        struct json_text text = heap_string(heap, heap->name[row.item]);
        json_write_separator(json);
        json_write(json, "{value:%.*s,count:%u,selfSize:%zu,wastedSize:%zu}", (int)text.size,
                   text.data, copies.count, (size_t)(row.score + heap->self_size[copies.first]),
                   (size_t)row.score);
    }
    ranking_free(&ranking);
    free(of_text);
    return true;
}
