/* When a window or frame closes, V8 numbers the objects of its process afresh. Then no object can
 * be followed from one snapshot to the next, and a leak is a class whose number keeps rising. */
#include "heap/leak_history.h"

#include "heap/analysis.h"

struct crowd {
    uint32_t example; /* plus one */
    uint32_t size;    /* of the largest group of its kind that one holder has */
};

/* The nodes that one holder reached lie side by side in the order of the routes. */
static void find_crowds(const struct history *history, const struct routes *routes,
                        struct crowd *crowds, struct crowd *runs)
{
    for (uint32_t i = 0; i < routes->count; i++) {
        uint32_t node = routes->order[i], kind = history->kind_of[node];
        if (kind == HEAP_NONE)
            continue;
        struct crowd *run = &runs[kind];
        bool same_holder = run->example && routes->parent[run->example - 1] == routes->parent[node];
        *run = (struct crowd){node + 1, same_holder ? run->size + 1 : 1};
        if (run->size >= crowds[kind].size)
            crowds[kind] = *run;
    }
}

bool leak_find_classes(const struct history *history, const struct routes *routes,
                       struct leaks *leaks, struct error *err)
{
    size_t kind_count = history->kind_counts.count;
    struct crowd *crowds = NULL, *runs = NULL;
    bool ok = HEAP_ALLOC(crowds, kind_count, err) && HEAP_ALLOC(runs, kind_count, err);
    if (ok)
        find_crowds(history, routes, crowds, runs);
    /* What leaks holds things too, one by one. Those count only if nothing gathers in one place. */
    for (int gathered = 1; ok && gathered >= 0 && !leaks->found.count; gathered--) {
        for (uint32_t kind = 0; kind < kind_count; kind++) {
            const struct trend *count = &history->kind_counts.items[kind];
            if (!trend_is_steady(history, count) ||
                (gathered && crowds[kind].size * 2 < count->latest - count->first))
                continue;
            struct leak leak = leak_describe(routes, crowds[kind].example - 1);
            leak.count = (count->latest - count->first) / history->snapshot;
            leak.size_bytes = leak.count * routes->heap->retained_size[crowds[kind].example - 1];
            leak.gauge = (struct leak_gauge){GAUGE_KIND, kind};
            VECTOR_PUSH(&leaks->found, leak);
        }
    }
    free(crowds);
    free(runs);
    return ok;
}
