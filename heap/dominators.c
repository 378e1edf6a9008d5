#include "heap/dominators.h"

#include "heap/analysis.h"

/* A vertex is a node's place in depth-first order, from 1. Vertex 0 is none. */
struct vertex {
    uint32_t semi;     /* the semidominator */
    uint32_t ancestor; /* at first the parent; path compression then moves it up */
    uint32_t label;    /* the vertex of least semidominator on the compressed path */
    uint32_t bucket;   /* the first vertex whose semidominator this is */
};

struct search {
    const struct flow_graph *graph;
    uint32_t count; /* of vertices */
    uint32_t *vertex_of;
    uint32_t *node_of; /* less 1, as an index */
    struct vertex *vertices;
    uint32_t *stack;
    /* Predecessors that come later in the order. An earlier one is settled when it is met. */
    uint32_t *later_end;
    uint32_t *later;
};

static uint32_t add_vertex(struct search *search, uint32_t node, uint32_t parent)
{
    uint32_t vertex = search->vertex_of[node] = ++search->count;
    search->node_of[vertex - 1] = node;
    search->vertices[vertex] = (struct vertex){parent, parent, vertex, 0};
    return vertex;
}

static void visit_from(struct search *search, uint32_t start, uint32_t parent)
{
    const struct flow_graph graph = *search->graph;
    size_t depth = 0;
    uint32_t vertex = add_vertex(search, start, parent);
    uint32_t edge = graph.first_edge[start];
    uint32_t end = graph.first_edge[start + 1];
    while (edge < end || depth) {
        if (edge == end) {
            vertex = search->vertices[vertex].ancestor;
            edge = search->stack[--depth];
            end = graph.first_edge[search->node_of[vertex - 1] + 1];
            continue;
        }
        if (!graph.edge_counts[edge++])
            continue;
        uint32_t to = graph.edge_to[edge - 1];
        uint32_t target = search->vertex_of[to];
        if (!target) {
            search->stack[depth++] = edge;
            vertex = add_vertex(search, to, vertex);
            edge = graph.first_edge[to];
            end = graph.first_edge[to + 1];
        } else if (vertex < search->vertices[target].semi) {
            search->vertices[target].semi = vertex;
        }
    }
}

static bool visit_orphans(struct search *search, struct error *err)
{
    const struct flow_graph *graph = search->graph;
    bool *has_parent;
    if (!HEAP_ALLOC(has_parent, graph->node_count, err))
        return false;
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (!search->vertex_of[node])
            HEAP_FOR_EDGES (graph, node, edge)
                has_parent[graph->edge_to[edge]] |= graph->edge_counts[edge];
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (!search->vertex_of[node] && !has_parent[node])
            visit_from(search, node, 1);
    free(has_parent);
    return true;
}

/* Counts the later predecessors of each vertex, or stores them once there is room. */
static void scan_later_predecessors(struct search *search)
{
    const struct flow_graph graph = *search->graph;
    for (uint32_t node = 0; node < graph.node_count; node++) {
        uint32_t vertex = search->vertex_of[node];
        HEAP_FOR_EDGES (&graph, node, edge) {
            uint32_t target = search->vertex_of[graph.edge_to[edge]];
            /* Nothing improves on the root. */
            if (target >= vertex || !graph.edge_counts[edge] || search->vertices[target].semi <= 1)
                continue;
            uint32_t at = search->later_end[target]++;
            if (search->later)
                search->later[at] = vertex;
        }
    }
}

static bool list_later_predecessors(struct search *search, struct error *err)
{
    if (!HEAP_ALLOC(search->later_end, search->count, err))
        return false;
    scan_later_predecessors(search);
    uint32_t total = 0;
    for (uint32_t vertex = 1; vertex <= search->count; vertex++) {
        uint32_t count = search->later_end[vertex];
        search->later_end[vertex] = total;
        total += count;
    }
    if (!HEAP_ALLOC(search->later, total, err))
        return false;
    scan_later_predecessors(search);
    return true;
}

/* The vertex of least semidominator from `vertex` up to, but without, its first ancestor that is
 * not after `current`. */
static uint32_t evaluate(struct search *search, uint32_t vertex, uint32_t current)
{
    struct vertex *vertices = search->vertices;
    size_t depth = 0;
    for (uint32_t at = vertex; vertices[at].ancestor > current; at = vertices[at].ancestor)
        search->stack[depth++] = at;
    while (depth) {
        struct vertex *below = &vertices[search->stack[--depth]];
        const struct vertex *above = &vertices[below->ancestor];
        if (vertices[above->label].semi < vertices[below->label].semi)
            below->label = above->label;
        below->ancestor = above->ancestor;
    }
    return vertices[vertex].label;
}

/* A vertex's place in `idom` first links the bucket that it waits in. */
static void find_immediate_dominators(struct search *search, uint32_t *idom)
{
    struct vertex *vertices = search->vertices;
    for (uint32_t vertex = search->count; vertex >= 1; vertex--) {
        struct vertex *current = &vertices[vertex];
        for (uint32_t waiting = current->bucket, next; waiting; waiting = next) {
            next = idom[waiting];
            uint32_t least = evaluate(search, waiting, vertex);
            idom[waiting] = vertices[least].semi < vertex ? least : vertex;
        }
        for (uint32_t i = search->later_end[vertex - 1]; i < search->later_end[vertex]; i++) {
            uint32_t semi = vertices[evaluate(search, search->later[i], vertex)].semi;
            current->semi = semi < current->semi ? semi : current->semi;
        }
        if (current->semi == current->ancestor) {
            idom[vertex] = current->semi;
        } else {
            idom[vertex] = vertices[current->semi].bucket;
            vertices[current->semi].bucket = vertex;
        }
    }
    idom[1] = 1;
    for (uint32_t vertex = 2; vertex <= search->count; vertex++)
        if (idom[vertex] != vertices[vertex].semi)
            idom[vertex] = idom[idom[vertex]];
}

bool dominators_find(const struct flow_graph *graph, uint32_t *dominator, uint32_t *order,
                     struct error *err)
{
    struct search search = {.graph = graph, .node_of = order};
    bool ok = HEAP_ALLOC(search.vertex_of, graph->node_count, err) &&
              HEAP_ALLOC(search.vertices, graph->node_count, err) &&
              HEAP_ALLOC(search.stack, graph->node_count, err);
    if (ok)
        visit_from(&search, graph->root, 0);
    ok = ok && visit_orphans(&search, err) && list_later_predecessors(&search, err);
    if (ok) {
        for (uint32_t node = 0, placed = search.count; node < graph->node_count; node++) {
            if (!search.vertex_of[node]) {
                order[placed++] = node;
                dominator[node] = graph->root;
            }
        }
        uint32_t *idom = search.vertex_of; /* which has served */
        find_immediate_dominators(&search, idom);
        for (uint32_t vertex = 1; vertex <= search.count; vertex++)
            dominator[order[vertex - 1]] = order[idom[vertex] - 1];
    }
    free(search.vertex_of);
    free(search.vertices);
    free(search.stack);
    free(search.later_end);
    free(search.later);
    return ok;
}
