#include "trace/async_pairs.h"

#include "trace/sort.h"

static int compare_edges(const void *left, const void *right)
{
    const struct async_edge *a = left, *b = right;
    if (a->key != b->key)
        return COMPARE(a->key, b->key);
    return a->at_us != b->at_us ? COMPARE(a->at_us, b->at_us) : COMPARE(a->order, b->order);
}

struct async_pairs async_pairs_find(struct async_edges *edges)
{
    VECTOR_SORT(edges, compare_edges);
    struct async_pairs pairs = {0};
    VECTOR(const struct async_edge *) open = {0};
    for (size_t i = 0; i < edges->count; i++) {
        const struct async_edge *edge = &edges->items[i];
        if (open.count && open.items[0]->key != edge->key)
            open.count = 0;
        if (edge->is_begin)
            VECTOR_PUSH(&open, edge);
        else if (open.count)
            VECTOR_PUSH(&pairs, (struct async_pair){open.items[--open.count], edge->at_us});
    }
    free(open.items);
    return pairs;
}
