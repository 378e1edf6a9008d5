/* Why objects are alive. Each call appends a JSON object, with at most `top` paths (0 for all):
 *
 *     {schemaVersion, minRetainedSize, count, paths: [{id, class, count, retainedSize, path}]}
 *
 * An id or a class that the heap lacks fails with ERROR_USAGE. */
#pragma once

#include "heap/heap.h"

/* A path through each of the node's direct retainers, shortest first. */
bool heap_retainers_of_id(const struct heap *heap, uint32_t id, size_t top, struct buffer *json,
                          struct error *err);

/* The instances of a class, grouped by how they are held, with the path to the nearest of each
 * group. The group that retains most comes first. */
bool heap_retainers_of_class(const struct heap *heap, const char *name, size_t top,
                             struct buffer *json, struct error *err);
