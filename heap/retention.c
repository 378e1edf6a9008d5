/* Which edges keep a node alive, and so what each node retains. */
#include "heap/analysis.h"

#include "heap/dominators.h"

static void mark_page_objects(const struct heap *heap, bool *of_page, uint32_t *stack)
{
    size_t depth = 0;
    HEAP_FOR_EDGES (heap, heap->root, edge) {
        uint32_t to = heap->edge_to[edge];
        bool dom_trees = heap->edge_type[edge] == EDGE_ELEMENT &&
                         heap->type[to] == NODE_SYNTHETIC && heap_is_user_root(heap, to);
        if (!of_page[to] && (dom_trees || heap->edge_type[edge] == EDGE_SHORTCUT)) {
            of_page[to] = true;
            stack[depth++] = to;
        }
    }
    while (depth) {
        uint32_t node = stack[--depth];
        HEAP_FOR_EDGES (heap, node, edge) {
            uint32_t to = heap->edge_to[edge];
            if (!of_page[to] && heap->edge_type[edge] != EDGE_WEAK) {
                of_page[to] = true;
                stack[depth++] = to;
            }
        }
    }
}

static bool retains(const struct heap *heap, const bool *of_page, uint32_t from, uint32_t edge)
{
    uint32_t to = heap->edge_to[edge];
    uint8_t type = heap->edge_type[edge];
    if (type == EDGE_WEAK || to == from)
        return false;
    /* What the debugger or the engine also holds of the page must not hide the page's own hold. */
    if (from != heap->root && (type == EDGE_SHORTCUT || of_page[to] > of_page[from]))
        return false;
    /* It is the key that keeps a WeakMap's value. */
    return heap->type[from] != NODE_ARRAY || !heap_is_weak_map_table_edge(heap, from, edge);
}

static void mark_retaining_edges(const struct heap *heap, const bool *of_page, bool *restrict marks)
{
    for (uint32_t node = 0; node < heap->node_count; node++)
        HEAP_FOR_EDGES (heap, node, edge)
            marks[edge] = retains(heap, of_page, node, edge);
}

bool heap_measure_retention(struct heap *heap, struct error *err)
{
    bool *of_page = NULL;
    bool *retaining = NULL;
    uint32_t *order = NULL;
    bool ok = HEAP_ALLOC(of_page, heap->node_count, err) &&
              HEAP_ALLOC(retaining, heap->edge_count, err) &&
              HEAP_ALLOC(order, heap->node_count, err);
    if (ok) {
        mark_page_objects(heap, of_page, order);
        mark_retaining_edges(heap, of_page, retaining);
        struct flow_graph graph = {heap->node_count, heap->root, heap->first_edge, heap->edge_to,
                                   retaining};
        ok = dominators_find(&graph, heap->dominator, order, err);
    }
    if (ok) {
        memcpy(heap->retained_size, heap->self_size, heap->node_count * sizeof *heap->self_size);
        for (uint32_t i = heap->node_count - 1; i > 0; i--)
            heap->retained_size[heap->dominator[order[i]]] += heap->retained_size[order[i]];
    }
    free(of_page);
    free(retaining);
    free(order);
    return ok;
}
