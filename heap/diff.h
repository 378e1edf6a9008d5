/* What came and went between two snapshots. Objects are matched by id, so both must be of one page
 * load or one Node process. */
#pragma once

#include "heap/heap.h"

/* Appends a JSON object, with at most `top` classes (0 for all), the one that grew most first:
 *
 *     {schemaVersion, added, removed, sizeDelta,
 *      classes: [{name, added, removed, addedSize, removedSize, sizeDelta, location?}]}
 *
 * It gives the plain objects of `before` the class names of `after`. Pruned heaps are refused. */
bool heap_diff(struct heap *before, const struct heap *after, size_t top, struct buffer *json,
               struct error *err);
