#include "tests/unit/unit.h"

#include "heap/dominators.h"

enum {
    MAX_NODES = 40,
    MAX_EDGES = MAX_NODES * 5
};

/* Floods from the root and the nodes with no edge into them, never entering `removed`. */
static void flood(const struct flow_graph *graph, uint32_t removed, bool *reached)
{
    for (uint32_t node = 0; node < graph->node_count; node++)
        reached[node] = node != removed;
    for (uint32_t edge = 0; edge < graph->first_edge[graph->node_count]; edge++)
        if (graph->edge_counts[edge] && graph->edge_to[edge] != graph->root)
            reached[graph->edge_to[edge]] = false;
    for (uint32_t round = 0; round < graph->node_count; round++)
        for (uint32_t node = 0; node < graph->node_count; node++)
            for (uint32_t edge = graph->first_edge[node]; edge < graph->first_edge[node + 1];
                 edge++)
                if (reached[node] && graph->edge_counts[edge] && graph->edge_to[edge] != removed)
                    reached[graph->edge_to[edge]] = true;
}

/* By the definition: of the nodes whose removal cuts a node off, the one that cuts off the fewest.
 */
static void find_naively(const struct flow_graph *graph, uint32_t *dominator)
{
    bool reachable[MAX_NODES];
    uint32_t fewest[MAX_NODES];
    flood(graph, UINT32_MAX, reachable);
    for (uint32_t node = 0; node < graph->node_count; node++) {
        dominator[node] = graph->root;
        fewest[node] = UINT32_MAX;
    }
    for (uint32_t removed = 0; removed < graph->node_count; removed++) {
        bool still[MAX_NODES];
        uint32_t lost = 0;
        flood(graph, removed, still);
        for (uint32_t node = 0; node < graph->node_count; node++)
            lost += reachable[node] && !still[node];
        for (uint32_t node = 0; node < graph->node_count && removed != graph->root; node++) {
            if (node != removed && reachable[node] && !still[node] && lost < fewest[node]) {
                fewest[node] = lost;
                dominator[node] = removed;
            }
        }
    }
}

TEST(agrees_with_the_definition_on_random_graphs)
{
    uint64_t seed = 1;
    size_t below_others = 0;
    for (int round = 0; round < 1500; round++) {
        uint32_t first_edge[MAX_NODES + 1] = {0};
        uint32_t edge_to[MAX_EDGES];
        bool counts[MAX_EDGES];
        uint32_t nodes = 1 + seeded_below(&seed, MAX_NODES);
        uint32_t degrees = 2 + seeded_below(&seed, 4);
        for (uint32_t node = 0; node < nodes; node++) {
            first_edge[node + 1] = first_edge[node] + seeded_below(&seed, degrees + 1);
            for (uint32_t edge = first_edge[node]; edge < first_edge[node + 1]; edge++) {
                /* Near neighbours make deep trees. */
                edge_to[edge] =
                    (node + seeded_below(&seed, seeded_below(&seed, 3) ? 3 : nodes)) % nodes;
                counts[edge] = seeded_below(&seed, 8) > 0;
            }
        }
        struct flow_graph graph = {nodes, seeded_below(&seed, nodes), first_edge, edge_to, counts};
        uint32_t found[MAX_NODES], order[MAX_NODES], expected[MAX_NODES];
        assert_true(dominators_find(&graph, found, order, NULL));
        find_naively(&graph, expected);
        assert_memory_equal(found, expected, nodes * sizeof *found);

        bool placed[MAX_NODES] = {0};
        for (uint32_t i = 0; i < nodes; i++) {
            assert_false(placed[order[i]]);
            placed[order[i]] = true;
            assert_true(placed[found[order[i]]]);
            below_others += found[order[i]] != graph.root;
        }
    }
    assert_true(below_others > 5000);
}

TEST(a_doubly_linked_list_of_a_million_needs_no_deep_stack)
{
    const uint32_t nodes = 1000000;
    uint32_t *first_edge = xalloc((nodes + 1) * sizeof *first_edge);
    uint32_t *edge_to = xalloc(nodes * sizeof *edge_to * 2);
    bool *counts = xalloc(nodes * sizeof *counts * 2);
    uint32_t *dominator = xalloc(nodes * sizeof *dominator);
    uint32_t *order = xalloc(nodes * sizeof *order);
    for (uint32_t node = 0; node < nodes; node++) {
        first_edge[node + 1] = 2 * node + 2;
        edge_to[2 * node] = node + 1 < nodes ? node + 1 : 2;
        edge_to[2 * node + 1] = node ? node - 1 : 0;
        counts[2 * node] = counts[2 * node + 1] = true;
    }
    assert_true(dominators_find(&(struct flow_graph){nodes, 0, first_edge, edge_to, counts},
                                dominator, order, NULL));
    for (uint32_t node = 1; node < nodes; node++)
        assert_int_equal(dominator[node], node - 1);
    free(first_edge);
    free(edge_to);
    free(counts);
    free(dominator);
    free(order);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_the_definition_on_random_graphs),
        cmocka_unit_test(a_doubly_linked_list_of_a_million_needs_no_deep_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
