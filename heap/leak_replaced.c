/* Collections that are replaced by a larger copy each time, as immutable state is. No one object
 * grows, so they are followed by the names on the route to them. */
#include "heap/leak_history.h"

#include "heap/analysis.h"

bool history_measure_slots(struct history *history, const struct routes *routes, struct error *err)
{
    uint64_t *hashes;
    if (!routes_hash_names(routes, true, &hashes, err))
        return false;
    for (size_t i = 0; i < history->slots.count; i++)
        history->slots.items[i].node = HEAP_NONE;
    for (uint32_t i = 0; i < routes->count; i++) {
        uint32_t node = routes->order[i];
        if (history->kind_of[node] == HEAP_NONE ||
            leak_backing_store(routes->heap, node) == HEAP_NONE)
            continue;
        uint32_t number = history->snapshot == 0
                              ? intern_add(&history->slot_keys, &hashes[node], sizeof *hashes)
                              : intern_find(&history->slot_keys, &hashes[node], sizeof *hashes);
        if (number == INTERN_NONE)
            continue;
        if (number == history->slots.count)
            VECTOR_PUSH(&history->slots, (struct slot){.node = HEAP_NONE});
        struct slot *slot = &history->slots.items[number];
        slot->is_shared |= slot->node != HEAP_NONE;
        if (slot->node == HEAP_NONE)
            trend_add(&slot->size, history->snapshot, history->lives[node].capacity.latest);
        slot->node = node;
    }
    free(hashes);
    return true;
}

void leak_find_replaced(const struct history *history, const struct routes *routes,
                        struct leaks *leaks)
{
    for (size_t i = 0; i < history->slots.count; i++) {
        const struct slot *slot = &history->slots.items[i];
        if (slot->is_shared || slot->node == HEAP_NONE ||
            history->lives[slot->node].born != history->snapshot ||
            !trend_is_steady(history, &slot->size) ||
            leak_holds_new_things(history, routes->heap, slot->node))
            continue;
        struct leak leak = leak_describe(routes, slot->node);
        leak.entries_only = true;
        leak.size_bytes = (slot->size.latest - slot->size.first) / history->snapshot;
        leak.gauge = (struct leak_gauge){GAUGE_SLOT, i};
        VECTOR_PUSH(&leaks->found, leak);
    }
}
