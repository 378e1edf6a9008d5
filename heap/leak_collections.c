/* Collections that grow with no new object in them: numbers, or the same things again and again. */
#include "heap/leak_history.h"

#include "util/text.h"

/* Steady growth must outgrow its capacity at least once in the second half of the repetitions; a
 * cache that has filled up does not. */
static bool keeps_outgrowing(const struct history *history, const struct trend *capacity)
{
    return !capacity->fell && capacity->rises >= 2 &&
           capacity->last_rise * 2 + 1 >= history->snapshot;
}

bool leak_holds_new_things(const struct history *history, const struct heap *heap,
                           uint32_t collection)
{
    HEAP_FOR_EDGES (heap, leak_backing_store(heap, collection), edge) {
        uint32_t to = heap->edge_to[edge];
        if (history->kind_of[to] != HEAP_NONE &&
            (history->ids_changed
                 ? trend_is_steady(history, &history->kind_counts.items[history->kind_of[to]])
                 : history->lives[to].born > 0))
            return true;
    }
    return false;
}

const struct collection_length *collection_lengths_find(const struct collection_lengths *lengths,
                                                        uint32_t id)
{
    for (size_t i = 0; lengths && i < lengths->count; i++) {
        if (lengths->items[i].id == id)
            return &lengths->items[i];
    }
    return NULL;
}

static bool has_length(const struct heap *heap, uint32_t node)
{
    const char *name = heap_name(heap, node);
    return text_equals(name, "Array") || text_equals(name, "Map") || text_equals(name, "Set");
}

void leak_find_collections(const struct history *history, const struct routes *routes,
                           const struct collection_lengths *lengths, struct leaks *leaks)
{
    const struct heap *heap = routes->heap;
    for (uint32_t i = 0; i < routes->count; i++) {
        uint32_t node = routes->order[i];
        const struct life *life = &history->lives[node];
        if ((life->born > 0 && !history->ids_changed) || history->kind_of[node] == HEAP_NONE ||
            leak_backing_store(heap, node) == HEAP_NONE)
            continue;
        const struct collection_length *length = collection_lengths_find(lengths, heap->id[node]);
        /* The gaps of a sparse array take no memory. */
        if (length && length->latest > life->capacity.latest)
            length = NULL;
        bool counted = trend_is_steady(history, &life->entries);
        bool outgrows =
            !(lengths && has_length(heap, node)) && keeps_outgrowing(history, &life->capacity);
        if (!(length || ((counted || outgrows) && !history->ids_changed)) ||
            leak_holds_new_things(history, heap, node))
            continue;
        struct leak leak = leak_describe(routes, node);
        leak.entries_only = true;
        leak.gauge = (struct leak_gauge){length    ? GAUGE_LENGTH
                                         : counted ? GAUGE_ENTRIES
                                                   : GAUGE_CAPACITY,
                                         heap->id[node]};
        if (length) {
            leak.count = (length->latest - length->first) / history->snapshot;
            leak.size_bytes = (uint64_t)leak.count * life->capacity.latest / length->latest;
        } else {
            leak.count =
                counted ? (life->entries.latest - life->entries.first) / history->snapshot : 0;
            leak.size_bytes = life->capacity.fell ? 0
                                                  : (life->capacity.latest - life->capacity.first) /
                                                        history->snapshot;
        }
        VECTOR_PUSH(&leaks->found, leak);
    }
}
