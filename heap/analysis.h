/* Private to heap/: the steps from a bare graph to DevTools' view of it, and what they share. */
#pragma once

#include "heap/heap.h"

#define DETACHED_PREFIX "Detached "

/* A distance that no path gives. */
#define HEAP_UNREACHED (-5)

struct heap *heap_new(void);

/* Stores a zeroed array, with one item to spare, in the T * that `items_pointer` points to. */
bool heap_alloc(void *items_pointer, size_t count, size_t item_size, struct error *err);
#define HEAP_ALLOC(items, count, err) heap_alloc(&(items), count, sizeof *(items), err)

/* Appends a string, which must not be one of the heap's own. */
bool heap_add_string(struct heap *heap, struct json_text text, struct error *err);

/* A script node's sourceURL, URL or file name, or NULL. */
const char *heap_script_name(const struct heap *heap, uint32_t script);

/* A WeakMap's value has two edges, from the key and from the table, named alike but for a leading
 * number. Returns the name without it, or NULL for any other edge. */
const char *heap_weak_map_pair(const struct heap *heap, uint32_t edge);
bool heap_is_weak_map_table_edge(const struct heap *heap, uint32_t from, uint32_t edge);

/* For a child of the root. */
bool heap_is_user_root(const struct heap *heap, uint32_t node);

/* Spreads the DOM states through the browser's objects, and renames the detached ones. */
bool heap_spread_dom_states(struct heap *heap, struct error *err);

/* Gives the bytes of backing stores and other hidden parts to their only owner. */
bool heap_transfer_sizes(struct heap *heap, struct error *err);

/* Fills `dominator` and `retained_size`. */
bool heap_measure_retention(struct heap *heap, struct error *err);

/* Stores each node's distance in a new array, which the caller frees. */
bool heap_measure_distances(const struct heap *heap, int32_t **distances, struct error *err);

/* Fills `class_of`, but for the names of plain objects. */
bool heap_classify(struct heap *heap, struct error *err);
uint32_t heap_add_class(struct heap *heap, struct json_text name, uint32_t location);

/* Names plain objects after their properties, as in "{x, y}": by the common sets of properties in
 * `model`, which is `heap` itself or one that has been named. */
bool heap_name_plain_objects(struct heap *heap, const struct heap *model, struct error *err);
void heap_interfaces_free(struct heap_interfaces *interfaces);
