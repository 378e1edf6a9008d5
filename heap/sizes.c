#include "heap/analysis.h"

#include "util/text.h"

#define NO_OWNER HEAP_NONE
#define MANY_OWNERS (HEAP_NONE - 1)

static bool has_user_roots(const struct heap *heap)
{
    HEAP_FOR_EDGES (heap, heap->root, edge)
        if (heap_is_user_root(heap, heap->edge_to[edge]))
            return true;
    return false;
}

static bool is_part(const struct heap *heap, uint32_t node)
{
    return heap->type[node] == NODE_HIDDEN || heap->type[node] == NODE_ARRAY ||
           (heap->type[node] == NODE_NATIVE &&
            text_equals(heap_name(heap, node), "system / ExternalStringData"));
}

/* A part changes its owner at most twice, so `stack` needs two places for each node. */
static void claim_parts(const struct heap *heap, uint32_t start, uint32_t *owner, uint32_t *stack)
{
    size_t depth = 0;
    stack[depth++] = start;
    while (depth) {
        uint32_t node = stack[--depth];
        HEAP_FOR_EDGES (heap, node, edge) {
            uint32_t to = heap->edge_to[edge];
            if (owner[to] == to || owner[to] == owner[node] || owner[to] == MANY_OWNERS ||
                heap->edge_type[edge] == EDGE_WEAK)
                continue;
            owner[to] = owner[to] == NO_OWNER ? owner[node] : MANY_OWNERS;
            stack[depth++] = to;
        }
    }
}

bool heap_transfer_sizes(struct heap *heap, struct error *err)
{
    /* A snapshot without them was taken to show V8's internals. */
    if (!has_user_roots(heap))
        return true;
    uint32_t *owner = NULL;
    uint32_t *stack = NULL;
    bool ok = HEAP_ALLOC(owner, heap->node_count, err) &&
              HEAP_ALLOC(stack, (size_t)heap->node_count * 2, err);
    for (uint32_t node = 0; ok && node < heap->node_count; node++)
        owner[node] = is_part(heap, node) ? NO_OWNER : node;
    for (uint32_t node = 0; ok && node < heap->node_count; node++)
        if (owner[node] == node)
            claim_parts(heap, node, owner, stack);
    for (uint32_t node = 0; ok && node < heap->node_count; node++) {
        uint32_t to = owner[node];
        if (to >= MANY_OWNERS || to == node || to == heap->root || heap->type[to] == NODE_SYNTHETIC)
            continue;
        heap->self_size[to] += heap->self_size[node];
        heap->self_size[node] = 0;
    }
    free(owner);
    free(stack);
    return ok;
}
