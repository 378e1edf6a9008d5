#include "heap/leak_history.h"

#include "heap/analysis.h"
#include "util/text.h"

void trend_add(struct trend *trend, int snapshot, uint64_t amount)
{
    uint32_t value = amount < UINT32_MAX ? amount : UINT32_MAX;
    if (snapshot == 0) {
        trend->first = value;
    } else if (value > trend->latest) {
        trend->rises++;
        trend->last_rise = snapshot;
    } else if (value < trend->latest) {
        trend->fell = true;
    }
    trend->latest = value;
}

bool leak_is_our_script(const char *url)
{
    return url && (strstr(url, "/.vitexec/code/") || strstr(url, "tabcap-run-"));
}

uint32_t leak_backing_store(const struct heap *heap, uint32_t node)
{
    if (heap->type[node] != NODE_OBJECT || text_starts_with(heap_name(heap, node), "Weak"))
        return HEAP_NONE;
    HEAP_FOR_EDGES (heap, node, edge) {
        uint32_t to = heap->edge_to[edge];
        if (heap->edge_type[edge] == EDGE_INTERNAL && heap->type[to] == NODE_ARRAY &&
            (text_equals(heap_edge_name(heap, edge), "elements") ||
             text_equals(heap_edge_name(heap, edge), "table")))
            return to;
    }
    return HEAP_NONE;
}

/* A value, or a browser object that a script holds. */
static bool is_app_thing(const struct routes *routes, uint32_t node)
{
    if (routes->role[node] == ROLE_PLATFORM || routes->role[node] == ROLE_RECORD) {
        uint32_t edge = routes->edge[node];
        uint8_t holder_type = routes->heap->type[routes->parent[node]];
        return edge != HEAP_NONE && (holder_type == NODE_OBJECT || holder_type == NODE_ARRAY ||
                                     routes->heap->edge_type[edge] == EDGE_PROPERTY);
    }
    /* React queues a setState that changes nothing, until the component next renders. */
    if (strstr(heap_class_name(routes->heap, routes->heap->class_of[node]), "eagerState, next}"))
        return false;
    /* V8 makes up nodes of no size for each snapshot, such as the text of a number. */
    return routes->role[node] == ROLE_VALUE && routes->heap->self_size[node] > 0;
}

static uint32_t find_kind(struct history *history, const struct heap *heap, uint32_t node,
                          struct buffer *key)
{
    const char *name = heap_class_name(heap, heap->class_of[node]);
    buffer_truncate(key, 0);
    buffer_append(key, name, strlen(name) + 1);
    if (heap->location[node] != HEAP_NONE) {
        struct heap_location at = heap->locations.items[heap->location[node]];
        /* Each repetition of our script has an id of its own. */
        if (at.script_name != HEAP_NONE &&
            leak_is_our_script(heap_string(heap, at.script_name).data))
            at.script_id = 0;
        buffer_append(key, &at, offsetof(struct heap_location, script_name));
    }
    uint32_t kind = intern_add(&history->kind_keys, key->data, key->size);
    if (kind == history->kind_counts.count)
        VECTOR_PUSH(&history->kind_counts, (struct trend){0});
    return kind;
}

static bool count_kinds(struct history *history, const struct routes *routes, struct error *err)
{
    struct buffer key = {0};
    memset(history->kind_of, 0xFF, routes->heap->node_count * sizeof *history->kind_of);
    for (uint32_t i = 0; i < routes->count; i++)
        if (is_app_thing(routes, routes->order[i]))
            history->kind_of[routes->order[i]] =
                find_kind(history, routes->heap, routes->order[i], &key);
    buffer_free(&key);

    uint32_t *counts;
    if (!HEAP_ALLOC(counts, history->kind_counts.count, err))
        return false;
    for (uint32_t node = 0; node < routes->heap->node_count; node++)
        if (history->kind_of[node] != HEAP_NONE)
            counts[history->kind_of[node]]++;
    for (size_t kind = 0; kind < history->kind_counts.count; kind++)
        trend_add(&history->kind_counts.items[kind], history->snapshot, counts[kind]);
    free(counts);
    return true;
}

static bool measure_nodes(struct history *history, const struct routes *routes, struct error *err)
{
    const struct heap *heap = routes->heap;
    uint32_t *holdings;
    if (!HEAP_ALLOC(holdings, heap->node_count, err))
        return false;
    for (uint32_t i = routes->count; i-- > 0;) {
        uint32_t node = routes->order[i];
        if (routes->parent[node] != node)
            holdings[routes->parent[node]] +=
                holdings[node] + (history->kind_of[node] != HEAP_NONE);
    }
    for (uint32_t node = 0; node < heap->node_count; node++) {
        struct life *life = &history->lives[node];
        uint32_t store = leak_backing_store(heap, node);
        trend_add(&life->holdings, history->snapshot, holdings[node]);
        if (store == HEAP_NONE)
            continue;
        /* In some snapshots the owner is given the store's bytes. */
        trend_add(&life->capacity, history->snapshot,
                  heap->self_size[node] + heap->self_size[store]);
        trend_add(&life->entries, history->snapshot,
                  heap->first_edge[store + 1] - heap->first_edge[store]);
    }
    free(holdings);
    return true;
}

static bool carry_lives_over(struct history *history, const struct heap *heap, struct error *err)
{
    struct life *lives;
    if (!HEAP_ALLOC(lives, heap->node_count, err))
        return false;
    uint32_t retyped = 0;
    for (uint32_t node = 0; node < heap->node_count; node++) {
        uint32_t earlier =
            history->lives ? id_index_find(&history->index, heap->id[node]) : HEAP_NONE;
        lives[node] = earlier != HEAP_NONE
                          ? history->lives[earlier]
                          : (struct life){.type = heap->type[node], .born = history->snapshot};
        /* Only a string changes its type, as when its pieces are joined. */
        retyped += lives[node].type != heap->type[node] && !heap_is_string(heap, node);
        lives[node].type = heap->type[node];
    }
    history->ids_changed |= retyped > heap->node_count / 200;
    free(history->lives);
    history->lives = lives;
    free(history->ids);
    id_index_free(&history->index);
    if (!HEAP_ALLOC(history->ids, heap->node_count, err))
        return false;
    memcpy(history->ids, heap->id, heap->node_count * sizeof *heap->id);
    return id_index_build(&history->index, history->ids, heap->node_count, err);
}

bool history_advance(struct history *history, const struct routes *routes, struct error *err)
{
    history->snapshot++;
    free(history->kind_of);
    return HEAP_ALLOC(history->kind_of, routes->heap->node_count, err) &&
           carry_lives_over(history, routes->heap, err) && count_kinds(history, routes, err) &&
           measure_nodes(history, routes, err) && history_count_groups(history, routes, err) &&
           history_measure_slots(history, routes, err);
}

void history_free(struct history *history)
{
    free(history->ids);
    id_index_free(&history->index);
    free(history->lives);
    free(history->kind_of);
    intern_free(&history->kind_keys);
    free(history->kind_counts.items);
    free(history->group_of);
    intern_free(&history->group_keys);
    free(history->group_counts.items);
    intern_free(&history->slot_keys);
    free(history->slots.items);
}
