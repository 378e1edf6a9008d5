/* The best way to reach each node: the shortest from the app's roots (global objects, and the
 * top-level variables of modules and scripts); failing that from the browser's, then through the
 * engine, and last from the inspector. It borrows the heap. One thread at a time. */
#pragma once

#include "heap/namer.h"
#include "heap/roles.h"

/* A longer route is told by this many nodes from each of its ends. */
#define ROUTE_END_NODES 48

struct routes {
    const struct heap *heap;
    const struct heap_namer *namer; /* for their words; may be NULL */
    uint8_t *role;
    uint32_t *parent; /* the node itself where a route starts; HEAP_NONE if not reached */
    uint32_t *edge;   /* from the parent; HEAP_NONE at a start, and across a gap */
    uint8_t *depth;   /* stops at ROUTE_END_NODES */
    uint32_t *trunk;  /* the last node of the route's first ROUTE_END_NODES */
    uint32_t *order;  /* the nodes reached, best first */
    uint32_t count;
    uint32_t app_count; /* the first so many are held by the app, or by the browser for it */
};

/* Finds the roles and no route yet. A node that the caller then makes ROLE_ENGINE is shut to the
 * app's routes. */
bool routes_init(struct routes *routes, const struct heap *heap, struct error *err);

void routes_reach_app(struct routes *routes);

/* Reaches every node. One with no strong path, in a pruned file say, hangs from its dominator. */
void routes_reach_all(struct routes *routes);

/* Stores for each node reached a hash of its route, which leaves out indexes, keys and how often a
 * step repeats. The caller frees the array. */
bool routes_hash(const struct routes *routes, uint64_t **hashes, struct error *err);

/* The same, of the names of its properties and variables, which hold from one snapshot to the next.
 * `with_start` adds the id of the node at which it starts. */
bool routes_hash_names(const struct routes *routes, bool with_start, uint64_t **hashes,
                       struct error *err);

/* Accepts {0}. */
void routes_free(struct routes *routes);
