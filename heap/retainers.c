#include "heap/retainers.h"

#include "heap/analysis.h"
#include "heap/decode.h"
#include "heap/path.h"
#include "heap/ranking.h"
#include "util/json_write.h"
#include "util/text.h"

struct group {
    uint32_t nearest;
    uint32_t count;
    uint64_t retained_bytes;
};

static void write_head(struct buffer *json, const struct heap *heap, size_t count)
{
    json_write(json, "{schemaVersion:%d,minRetainedSize:%zu,count:%zu,paths:[", HEAP_SCHEMA_VERSION,
               (size_t)heap->pruned_below_bytes, count);
}

static void write_group(struct buffer *json, const struct heap *heap, struct group group,
                        const struct buffer *path)
{
    json_write_separator(json);
    json_write(json, "{id:%u,class:%s,count:%u,retainedSize:%zu,path:%.*s}",
               heap->id[group.nearest], heap_class_name(heap, heap->class_of[group.nearest]),
               group.count, (size_t)group.retained_bytes, (int)path->size, path->data);
}

static const char *pruning_hint(const struct heap *heap)
{
    return heap->pruned_below_bytes ? "; this file is pruned, and lacks small nodes" : "";
}

static bool write_paths_to(const struct routes *routes, uint32_t target, size_t top,
                           struct buffer *json, struct error *err)
{
    enum {
        HOLDS = 1,
        BEYOND = 2
    };
    const struct heap *heap = routes->heap;
    uint8_t *mark; /* a node holds the target, or its own route passes through the target */
    if (!HEAP_ALLOC(mark, heap->node_count, err))
        return false;
    struct group group = {target, 1, heap->retained_size[target]};
    struct intern said = {0};
    struct buffer path = {0};
    path_write(&path, routes, target);
    intern_add(&said, path.data, path.size);
    write_group(json, heap, group, &path);

    /* If the app holds it, what the engine also does is beside the point. */
    uint32_t end = routes->count;
    for (uint32_t i = 0; i < end && intern_count(&said) != top; i++) {
        uint32_t from = routes->order[i];
        uint8_t above = mark[routes->parent[from]];
        if (from == target && i < routes->app_count)
            end = routes->app_count;
        if (from == target || above == BEYOND) {
            mark[from] = BEYOND;
            continue;
        }
        /* A backing store or a cell only repeats its owner's edge. */
        if (above == HOLDS && routes->role[from] == ROLE_PLUMBING) {
            mark[from] = HOLDS;
            continue;
        }
        HEAP_FOR_EDGES (heap, from, edge) {
            if (heap->edge_to[edge] != target || heap->edge_type[edge] == EDGE_WEAK)
                continue;
            mark[from] = heap->edge_type[edge] == EDGE_CONTEXT ? 0 : HOLDS;
            buffer_truncate(&path, 0);
            path_write_through(&path, routes, from, edge);
            uint32_t count = intern_count(&said);
            if (count != top && intern_add(&said, path.data, path.size) == count)
                write_group(json, heap, group, &path);
        }
    }
    free(mark);
    intern_free(&said);
    buffer_free(&path);
    return true;
}

bool heap_retainers_of_id(const struct heap *heap, uint32_t id, size_t top, struct buffer *json,
                          struct error *err)
{
    uint32_t target = 0;
    while (target < heap->node_count && heap->id[target] != id)
        target++;
    if (target == heap->node_count)
        return error_set(err, ERROR_USAGE, "the heap has no node with id %u%s", id,
                         pruning_hint(heap));
    struct routes routes;
    bool ok = routes_init(&routes, heap, err);
    if (ok) {
        routes_reach_all(&routes);
        write_head(json, heap, 1);
        ok = write_paths_to(&routes, target, top, json, err);
        buffer_puts(json, "]}");
    }
    routes_free(&routes);
    return ok;
}

/* Marks the classes of that name, and returns whether there is one. */
static bool match_classes(const struct heap *heap, const char *name, bool *matches)
{
    bool any = false;
    for (uint32_t i = 0; i < intern_count(&heap->classes); i++)
        any |= matches[i] = text_equals(heap_class_name(heap, i), name);
    return any;
}

/* Whether another instance dominates the node, so that its bytes are counted already. `known` keeps
 * the answer for the nodes passed on the way. */
static bool inside_instance(const struct heap *heap, const bool *matches, uint8_t *known,
                            uint32_t node)
{
    enum {
        OUTSIDE = 1,
        INSIDE
    };
    uint32_t top = heap->dominator[node];
    while (top != heap->root && !known[top] && !matches[heap->class_of[top]])
        top = heap->dominator[top];
    uint8_t answer = known[top] ? known[top] : top != heap->root ? INSIDE : OUTSIDE;
    for (uint32_t at = heap->dominator[node]; at != top; at = heap->dominator[at])
        known[at] = answer;
    return answer == INSIDE;
}

static void write_groups(const struct routes *routes, const uint64_t *hashes, const bool *matches,
                         uint8_t *known, size_t top, struct buffer *json)
{
    const struct heap *heap = routes->heap;
    struct intern keys = {0};
    VECTOR(struct group) groups = {0};
    size_t total = 0;
    for (uint32_t i = 0; i < routes->count; i++) {
        uint32_t node = routes->order[i];
        if (!matches[heap->class_of[node]] || !heap->self_size[node])
            continue;
        uint32_t number = intern_add(&keys, &hashes[node], sizeof *hashes);
        if (number >= groups.count)
            VECTOR_PUSH(&groups, (struct group){.nearest = node});
        groups.items[number].count++;
        if (!inside_instance(heap, matches, known, node))
            groups.items[number].retained_bytes += heap->retained_size[node];
        total++;
    }
    struct ranking ranking = {.limit = top};
    for (size_t i = 0; i < groups.count; i++)
        ranking_offer(&ranking, i, groups.items[i].retained_bytes);
    ranking_sort(&ranking);

    struct buffer path = {0};
    write_head(json, heap, total);
    for (size_t i = 0; i < ranking.best.count && groups.count; i++) {
        struct group group = groups.items[ranking.best.items[i].item];
        buffer_truncate(&path, 0);
        path_write(&path, routes, group.nearest);
        write_group(json, heap, group, &path);
    }
    buffer_puts(json, "]}");
    buffer_free(&path);
    ranking_free(&ranking);
    free(groups.items);
    intern_free(&keys);
}

bool heap_retainers_of_class(const struct heap *heap, const char *name, size_t top,
                             struct buffer *json, struct error *err)
{
    bool *matches = NULL;
    uint8_t *known = NULL;
    uint64_t *hashes = NULL;
    struct routes routes = {0};
    bool ok = HEAP_ALLOC(matches, intern_count(&heap->classes), err);
    if (ok && !match_classes(heap, name, matches))
        ok = error_set(err, ERROR_USAGE, "the heap has no class \"%s\"%s", name,
                       heap->pruned_below_bytes
                           ? pruning_hint(heap)
                           : "; \"tabcap heap summary --top 0\" lists its classes");
    ok = ok && HEAP_ALLOC(known, heap->node_count, err) && routes_init(&routes, heap, err);
    if (ok)
        routes_reach_all(&routes);
    ok = ok && routes_hash(&routes, &hashes, err);
    if (ok)
        write_groups(&routes, hashes, matches, known, top, json);
    free(matches);
    free(known);
    free(hashes);
    routes_free(&routes);
    return ok;
}
