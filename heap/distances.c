#include "heap/analysis.h"

#include "util/text.h"

/* Where distances start for what only the engine holds, so that it sorts after the page's. */
#define SYSTEM_DISTANCE 100000000

struct walk {
    const struct heap *heap;
    int32_t *distance;
    uint32_t *queue;
    size_t head, tail;
    struct intern weak_map_pairs; /* those of which one edge has been met */
};

static bool follows(struct walk *walk, uint32_t node, uint32_t edge)
{
    const struct heap *heap = walk->heap;
    if (heap->edge_type[edge] == EDGE_WEAK)
        return false;
    if (heap->type[node] == NODE_HIDDEN &&
        text_equals(heap_edge_name(heap, edge), "sloppy_function_map") &&
        text_equals(heap_name(heap, node), "system / NativeContext"))
        return false;
    /* Maps share descriptor arrays, and these slots may belong to another map. */
    if (heap->type[node] == NODE_ARRAY && text_equals(heap_name(heap, node), "(map descriptors)")) {
        unsigned long slot = heap_edge_is_indexed(heap, edge)
                                 ? heap->edge_name[edge]
                                 : strtoul(heap_edge_name(heap, edge), NULL, 10);
        return slot < 2 || slot % 3 != 1;
    }
    /* A WeakMap's value is as far as the farther of its key and its table. */
    const char *pair = heap_weak_map_pair(heap, edge);
    uint32_t met = intern_count(&walk->weak_map_pairs);
    return !pair || intern_add(&walk->weak_map_pairs, pair, strlen(pair)) < met;
}

static void reach(struct walk *walk, uint32_t node, int32_t distance)
{
    walk->distance[node] = distance;
    walk->queue[walk->tail++] = node;
}

static void spread(struct walk *walk)
{
    const struct heap *heap = walk->heap;
    while (walk->head < walk->tail) {
        uint32_t node = walk->queue[walk->head++];
        HEAP_FOR_EDGES (heap, node, edge)
            if (walk->distance[heap->edge_to[edge]] == HEAP_UNREACHED && follows(walk, node, edge))
                reach(walk, heap->edge_to[edge], walk->distance[node] + 1);
    }
}

bool heap_measure_distances(const struct heap *heap, int32_t **distances, struct error *err)
{
    if (!HEAP_ALLOC(*distances, heap->node_count, err))
        return false;
    if (heap->pruned_distance) {
        memcpy(*distances, heap->pruned_distance, heap->node_count * sizeof **distances);
        return true;
    }
    struct walk walk = {.heap = heap, .distance = *distances};
    if (!HEAP_ALLOC(walk.queue, heap->node_count, err))
        return false;
    for (uint32_t node = 0; node < heap->node_count; node++)
        walk.distance[node] = HEAP_UNREACHED;
    HEAP_FOR_EDGES (heap, heap->root, edge)
        if (heap_is_user_root(heap, heap->edge_to[edge]) && walk.distance[heap->edge_to[edge]] != 1)
            reach(&walk, heap->edge_to[edge], 1);
    spread(&walk);
    reach(&walk, heap->root, walk.tail ? SYSTEM_DISTANCE : 0);
    spread(&walk);
    free(walk.queue);
    intern_free(&walk.weak_map_pairs);
    return true;
}
