#include "heap/routes.h"

#include "heap/analysis.h"
#include "util/text.h"

/* A plain object with more properties than this is taken for a dictionary. */
enum {
    MAX_RECORD_EDGES = 64
};

enum reach {
    REACH_APP,
    REACH_ENGINE,
    REACH_INSPECTOR,
};

bool routes_init(struct routes *routes, const struct heap *heap, struct error *err)
{
    *routes = (struct routes){.heap = heap};
    size_t count = heap->node_count;
    if (!roles_find(heap, &routes->role, err) || !HEAP_ALLOC(routes->parent, count, err) ||
        !HEAP_ALLOC(routes->edge, count, err) || !HEAP_ALLOC(routes->depth, count, err) ||
        !HEAP_ALLOC(routes->trunk, count, err) || !HEAP_ALLOC(routes->order, count, err))
        return false;
    memset(routes->parent, 0xFF, count * sizeof *routes->parent);
    return true;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001B3);
    return (hash ^ '.') * UINT64_C(0x100000001B3);
}

bool routes_hash_names(const struct routes *routes, bool with_start, uint64_t **hashes,
                       struct error *err)
{
    const struct heap *heap = routes->heap;
    if (!HEAP_ALLOC(*hashes, heap->node_count, err))
        return false;
    for (uint32_t i = 0; i < routes->count; i++) {
        uint32_t node = routes->order[i], edge = routes->edge[node];
        if (edge == HEAP_NONE) {
            (*hashes)[node] = with_start ? heap->id[node] : 0;
            continue;
        }
        bool named =
            heap->edge_type[edge] == EDGE_PROPERTY || heap->edge_type[edge] == EDGE_CONTEXT;
        (*hashes)[node] =
            hash_text((*hashes)[routes->parent[node]], named ? heap_edge_name(heap, edge) : "");
    }
    return true;
}

void routes_free(struct routes *routes)
{
    free(routes->role);
    free(routes->parent);
    free(routes->edge);
    free(routes->depth);
    free(routes->trunk);
    free(routes->order);
    *routes = (struct routes){0};
}

static void attach(struct routes *routes, uint32_t node, uint32_t parent, uint32_t edge)
{
    bool deep = routes->depth[parent] == ROUTE_END_NODES;
    routes->parent[node] = parent;
    routes->edge[node] = edge;
    routes->depth[node] = routes->depth[parent] + !deep;
    routes->trunk[node] = deep ? routes->trunk[parent] : node;
    routes->order[routes->count++] = node;
}

static void start_at(struct routes *routes, uint32_t node)
{
    if (node != HEAP_NONE && routes->parent[node] == HEAP_NONE)
        attach(routes, node, node, HEAP_NONE);
}

static bool app_follows(const struct routes *routes, uint32_t from, uint32_t edge)
{
    const struct heap *heap = routes->heap;
    uint32_t to = heap->edge_to[edge];
    if (routes->role[to] >= ROLE_ENGINE)
        return false;
    if (routes->role[to] == ROLE_RECORD)
        return heap->type[from] != NODE_NATIVE;
    /* Of a module's tables only the first, its exports, has names; imports are another's exports.
     */
    if (routes->role[from] == ROLE_MODULE && heap->type[to] == NODE_ARRAY)
        return heap_edge_is_indexed(heap, edge) && heap->edge_name[edge] == 0;
    return heap->type[from] != NODE_ARRAY || !heap_is_weak_map_table_edge(heap, from, edge);
}

static bool follows(const struct routes *routes, enum reach reach, uint32_t from, uint32_t edge)
{
    if (routes->heap->edge_type[edge] == EDGE_WEAK)
        return false;
    if (reach == REACH_APP)
        return app_follows(routes, from, edge);
    return reach == REACH_INSPECTOR || routes->role[from] != ROLE_ROOT ||
           !strstr(heap_edge_name(routes->heap, edge), "DevTools console");
}

static void spread(struct routes *routes, enum reach reach, uint32_t first)
{
    const struct heap *heap = routes->heap;
    for (uint32_t i = first; i < routes->count; i++) {
        uint32_t node = routes->order[i];
        HEAP_FOR_EDGES (heap, node, edge)
            if (routes->parent[heap->edge_to[edge]] == HEAP_NONE &&
                follows(routes, reach, node, edge))
                attach(routes, heap->edge_to[edge], node, edge);
    }
}

static void start_at_global(struct routes *routes, uint32_t native_context)
{
    const struct heap *heap = routes->heap;
    uint32_t proxy = heap_child(heap, native_context, "global_proxy_object");
    /* A removed frame's window is no root: something keeps it. */
    if (proxy != HEAP_NONE && heap->dom_state[proxy] == DOM_DETACHED)
        return;
    start_at(routes, heap_child(heap, native_context, "global_object"));
    start_at(routes, proxy);
    start_at(routes, heap_child(heap, native_context, "script_context_table"));
}

void routes_reach_app(struct routes *routes)
{
    const struct heap *heap = routes->heap;
    for (uint32_t node = 0; node < heap->node_count; node++)
        if (routes->role[node] == ROLE_NATIVE_CONTEXT)
            start_at_global(routes, node);
    HEAP_FOR_EDGES (heap, heap->root, edge)
        if (heap->type[heap->edge_to[edge]] == NODE_OBJECT)
            start_at(routes, heap->edge_to[edge]);
    for (uint32_t node = 0; node < heap->node_count; node++)
        if (routes->role[node] == ROLE_MODULE)
            start_at(routes, node);
    spread(routes, REACH_APP, 0);

    /* Sockets, observers and the like. V8's own roots have their names in brackets. */
    uint32_t first = routes->count;
    for (uint32_t node = 0; node < heap->node_count; node++)
        if (routes->role[node] == ROLE_ROOT && node != heap->root &&
            (*heap_name(heap, node) != '(' || heap_is_user_root(heap, node)))
            start_at(routes, node);
    spread(routes, REACH_APP, first);
    routes->app_count = routes->count;
}

static void bridge_gaps(struct routes *routes)
{
    const struct heap *heap = routes->heap;
    VECTOR(uint32_t) chain = {0};
    for (uint32_t node = 0; node < heap->node_count; node++) {
        for (uint32_t at = node; routes->parent[at] == HEAP_NONE; at = heap->dominator[at])
            VECTOR_PUSH(&chain, at);
        while (chain.count) {
            uint32_t at = chain.items[--chain.count];
            if (routes->parent[at] != HEAP_NONE)
                continue;
            attach(routes, at, heap->dominator[at], HEAP_NONE);
            spread(routes, REACH_INSPECTOR, routes->count - 1);
        }
    }
    free(chain.items);
}

void routes_reach_all(struct routes *routes)
{
    routes_reach_app(routes);
    start_at(routes, routes->heap->root);
    spread(routes, REACH_ENGINE, 0);
    spread(routes, REACH_INSPECTOR, routes->app_count);
    bridge_gaps(routes);
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ (value + 1)) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 29;
}

/* What a node's last step has in common with others of its kind. */
static uint64_t hash_step(const struct routes *routes, uint32_t node)
{
    const struct heap *heap = routes->heap;
    uint32_t parent = routes->parent[node];
    uint32_t edge = routes->edge[node];
    if (edge == HEAP_NONE)
        return mix(UINT64_MAX, parent);
    bool named = heap->edge_type[edge] == EDGE_PROPERTY || heap->edge_type[edge] == EDGE_CONTEXT;
    bool dictionary = heap->first_edge[parent + 1] - heap->first_edge[parent] > MAX_RECORD_EDGES &&
                      text_equals(heap_name(heap, parent), "Object");
    /* An export's cell is told from its neighbours by its place. */
    bool exported =
        routes->role[routes->parent[parent]] == ROLE_MODULE && heap->type[parent] == NODE_ARRAY;
    uint32_t label = (named && !dictionary) || exported ? heap->edge_name[edge] : HEAP_NONE;
    return mix((uint64_t)heap->class_of[parent] << 32, label);
}

bool routes_hash(const struct routes *routes, uint64_t **hashes, struct error *err)
{
    if (!HEAP_ALLOC(*hashes, routes->heap->node_count, err))
        return false;
    uint64_t *hash = *hashes;
    for (uint32_t i = 0; i < routes->count; i++) {
        uint32_t node = routes->order[i];
        uint32_t parent = routes->parent[node];
        uint64_t step = hash_step(routes, node);
        bool repeats = parent != node && step == hash_step(routes, parent);
        hash[node] = repeats ? hash[parent] : mix(hash[parent], step);
    }
    return true;
}
