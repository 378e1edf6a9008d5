/* V8 knows only whether a DOM node's wrapper is in a document. The rest follows from the graph. */
#include "heap/analysis.h"

#include "util/text.h"

static void spread(struct heap *heap, enum heap_dom_state state, uint32_t *stack)
{
    size_t depth = 0;
    for (uint32_t node = 0; node < heap->node_count; node++)
        if (heap->dom_state[node] == state && heap->type[node] == NODE_NATIVE)
            stack[depth++] = node;
    while (depth) {
        uint32_t node = stack[--depth];
        HEAP_FOR_EDGES (heap, node, edge) {
            uint32_t to = heap->edge_to[edge];
            if (heap->type[to] != NODE_NATIVE || heap->dom_state[to] != DOM_UNKNOWN ||
                heap->edge_type[edge] == EDGE_HIDDEN || heap->edge_type[edge] == EDGE_WEAK)
                continue;
            heap->dom_state[to] = state;
            stack[depth++] = to;
        }
    }
}

/* Older files have no states, and say it in the name. */
static void trust_names(struct heap *heap)
{
    for (uint32_t node = 0; node < heap->node_count; node++)
        if (heap->type[node] == NODE_NATIVE &&
            text_starts_with(heap_name(heap, node), DETACHED_PREFIX))
            heap->dom_state[node] = DOM_DETACHED;
}

static bool rename_detached(struct heap *heap, struct error *err)
{
    uint32_t *renamed; /* for each string; 0 until it is needed */
    struct buffer name = {0};
    bool ok = HEAP_ALLOC(renamed, heap_string_count(heap), err);
    for (uint32_t node = 0; ok && node < heap->node_count; node++) {
        if (heap->dom_state[node] != DOM_DETACHED || heap->type[node] != NODE_NATIVE)
            continue;
        uint32_t *string = &renamed[heap->name[node]];
        if (!*string) {
            *string = heap_string_count(heap);
            buffer_truncate(&name, 0);
            buffer_printf(&name, DETACHED_PREFIX "%s", heap_name(heap, node));
            ok = heap_add_string(heap, (struct json_text){name.data, name.size}, err);
        }
        heap->name[node] = *string;
    }
    buffer_free(&name);
    free(renamed);
    return ok;
}

bool heap_spread_dom_states(struct heap *heap, struct error *err)
{
    if (!memchr(heap->dom_state, DOM_ATTACHED, heap->node_count) &&
        !memchr(heap->dom_state, DOM_DETACHED, heap->node_count)) {
        trust_names(heap);
        return true;
    }
    uint32_t *stack;
    if (!HEAP_ALLOC(stack, heap->node_count, err))
        return false;
    /* Attached first: what both kinds of node reach is in use. */
    spread(heap, DOM_ATTACHED, stack);
    spread(heap, DOM_DETACHED, stack);
    free(stack);
    return rename_detached(heap, err);
}
