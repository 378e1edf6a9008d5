/* Collections that grow with no new object in them: numbers, or the same things again and again. */
#include "heap/leak_history.h"

/* Steady growth must outgrow its capacity at least once in the second half of the repetitions; a
 * cache that has filled up does not. */
static bool keeps_outgrowing(const struct history *history, const struct trend *capacity)
{
    return !capacity->fell && capacity->rises >= 2 &&
           capacity->last_rise * 2 + 1 >= history->snapshot;
}

static bool holds_new_things(const struct history *history, const struct heap *heap, uint32_t store)
{
    HEAP_FOR_EDGES (heap, store, edge) {
        uint32_t to = heap->edge_to[edge];
        if (history->lives[to].born > 0 && history->kind_of[to] != HEAP_NONE)
            return true;
    }
    return false;
}

void leak_find_collections(const struct history *history, const struct routes *routes,
                           struct leaks *leaks)
{
    for (uint32_t i = 0; i < routes->count; i++) {
        uint32_t node = routes->order[i];
        const struct life *life = &history->lives[node];
        bool counted = trend_is_steady(history, &life->entries);
        if (life->born > 0 || history->kind_of[node] == HEAP_NONE ||
            !(counted || keeps_outgrowing(history, &life->capacity)))
            continue;
        uint32_t store = leak_backing_store(routes->heap, node);
        if (store == HEAP_NONE || holds_new_things(history, routes->heap, store))
            continue;
        struct leak leak = leak_describe(routes, node);
        leak.entries_only = true;
        leak.count = counted ? (life->entries.latest - life->entries.first) / history->snapshot : 0;
        leak.size_bytes = life->capacity.fell
                              ? 0
                              : (life->capacity.latest - life->capacity.first) / history->snapshot;
        VECTOR_PUSH(&leaks->found, leak);
    }
}
