/* The dominator tree of a directed graph, by Lengauer and Tarjan's method: O(E log N) whatever the
 * graph's shape, and with no recursion. Pure. */
#pragma once

#include <stdint.h>

#include "util/error.h"

struct flow_graph {
    uint32_t node_count;
    uint32_t root;
    const uint32_t *first_edge; /* node_count + 1 */
    const uint32_t *edge_to;
    const bool *edge_counts; /* other edges are as if absent */
};

/* Fills `dominator`, and `order` with the nodes, each after its dominator. A node with no edge into
 * it is taken to be a child of the root. The root dominates whatever is still out of reach, and
 * the edges of those nodes are ignored. */
bool dominators_find(const struct flow_graph *graph, uint32_t *dominator, uint32_t *order,
                     struct error *err);
