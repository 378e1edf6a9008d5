/* Writes a heap as flat JSON for jq: the summary, and then one node or edge a line. docs/heap.md
 * has the schema. */
#pragma once

#include "heap/heap.h"
#include "util/outfile.h"

/* Of the decoded form and of every answer about a heap. */
#define HEAP_SCHEMA_VERSION 1

/* Leaves out the nodes that retain less than `min_retained_bytes`, and their edges; 0 keeps all.
 * The caller finishes `file`. `progress` may be NULL. */
bool heap_decode(const struct heap *heap, struct outfile *file, uint64_t min_retained_bytes,
                 const struct progress *progress, struct error *err);
