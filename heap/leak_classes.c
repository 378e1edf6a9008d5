/* When a window or frame closes, V8 numbers the objects of its process afresh. Then no object can
 * be followed from one snapshot to the next, and a leak is a class whose number keeps rising. */
#include "heap/leak_history.h"

#include "heap/analysis.h"

static uint32_t find_group(struct history *history, uint64_t holder_route, uint32_t kind)
{
    uint64_t key[] = {holder_route, kind};
    uint32_t group = history->snapshot == 0 ? intern_add(&history->group_keys, key, sizeof key)
                                            : intern_find(&history->group_keys, key, sizeof key);
    if (group == history->group_counts.count)
        VECTOR_PUSH(&history->group_counts, (struct trend){0});
    return group == INTERN_NONE ? HEAP_NONE : group;
}

bool history_count_groups(struct history *history, const struct routes *routes, struct error *err)
{
    uint32_t node_count = routes->heap->node_count;
    uint64_t *hashes = NULL;
    uint32_t *counts = NULL;
    free(history->group_of);
    bool ok = HEAP_ALLOC(history->group_of, node_count, err) &&
              routes_hash_names(routes, false, &hashes, err);
    for (uint32_t node = 0; ok && node < node_count; node++) {
        uint32_t kind = history->kind_of[node];
        history->group_of[node] =
            kind == HEAP_NONE ? HEAP_NONE : find_group(history, hashes[routes->parent[node]], kind);
    }
    ok = ok && HEAP_ALLOC(counts, history->group_counts.count, err);
    for (uint32_t node = 0; ok && node < node_count; node++) {
        if (history->group_of[node] != HEAP_NONE)
            counts[history->group_of[node]]++;
    }
    for (size_t group = 0; ok && group < history->group_counts.count; group++)
        trend_add(&history->group_counts.items[group], history->snapshot, counts[group]);
    free(counts);
    free(hashes);
    return ok;
}

/* Stores for each group that keeps growing its last node plus one. What its members hold grows with
 * it, and is left out. */
static bool find_growing_groups(const struct history *history, const struct routes *routes,
                                uint32_t *examples, struct error *err)
{
    bool *in_leak;
    if (!HEAP_ALLOC(in_leak, routes->heap->node_count, err))
        return false;
    for (uint32_t i = 0; i < routes->count; i++) {
        uint32_t node = routes->order[i], group = history->group_of[node];
        in_leak[node] = in_leak[routes->parent[node]];
        /* The whole class must grow too, since routes shift between snapshots. */
        if (!in_leak[node] && group != HEAP_NONE &&
            trend_is_steady(history, &history->group_counts.items[group]) &&
            trend_is_steady(history, &history->kind_counts.items[history->kind_of[node]])) {
            in_leak[node] = true;
            examples[group] = node + 1;
        }
    }
    free(in_leak);
    return true;
}

/* The same for each kind, wherever its things are: those of a linked list have no one place. */
static void find_growing_kinds(const struct history *history, const struct routes *routes,
                               uint32_t *examples)
{
    for (uint32_t i = 0; i < routes->count; i++) {
        uint32_t node = routes->order[i], kind = history->kind_of[node];
        if (kind != HEAP_NONE && trend_is_steady(history, &history->kind_counts.items[kind]))
            examples[kind] = node + 1;
    }
}

static void report(const struct history *history, const struct routes *routes, uint32_t example,
                   struct leak_gauge gauge, const struct trend *count, struct leaks *leaks)
{
    struct leak leak = leak_describe(routes, example);
    leak.count = (count->latest - count->first) / history->snapshot;
    leak.size_bytes = leak.count * routes->heap->retained_size[example];
    leak.gauge = gauge;
    VECTOR_PUSH(&leaks->found, leak);
}

bool leak_find_classes(const struct history *history, const struct routes *routes,
                       struct leaks *leaks, struct error *err)
{
    uint32_t *of_group = NULL, *of_kind = NULL;
    bool ok = HEAP_ALLOC(of_group, history->group_counts.count, err) &&
              HEAP_ALLOC(of_kind, history->kind_counts.count, err) &&
              find_growing_groups(history, routes, of_group, err);
    for (uint32_t group = 0; ok && group < history->group_counts.count; group++) {
        if (of_group[group])
            report(history, routes, of_group[group] - 1, (struct leak_gauge){GAUGE_GROUP, group},
                   &history->group_counts.items[group], leaks);
    }
    if (ok && !leaks->found.count)
        find_growing_kinds(history, routes, of_kind);
    for (uint32_t kind = 0; ok && kind < history->kind_counts.count; kind++) {
        if (of_kind[kind])
            report(history, routes, of_kind[kind] - 1, (struct leak_gauge){GAUGE_KIND, kind},
                   &history->kind_counts.items[kind], leaks);
    }
    free(of_group);
    free(of_kind);
    return ok;
}
