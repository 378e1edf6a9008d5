/* Finds nodes by their ids. It borrows the array of ids, and is read-only once built. */
#pragma once

#include "heap/heap.h"

struct id_index {
    const uint32_t *ids;
    uint32_t *slots; /* a node plus one, or 0 */
    size_t slot_count;
};

bool id_index_build(struct id_index *index, const uint32_t *ids, uint32_t count, struct error *err);

/* Returns the first node with that id, or HEAP_NONE. */
uint32_t id_index_find(const struct id_index *index, uint32_t id);

/* Accepts {0}. */
void id_index_free(struct id_index *index);
