/* What fills a heap. For a pruned file, the answers are those of the whole heap that it came from.
 */
#pragma once

#include "heap/heap.h"

/* Appends a JSON object, with at most `top` rows in each list (0 for all):
 *
 *     {schemaVersion, nodeCount, edgeCount, totalSize, detachedDomNodeCount,
 *      classes: [{name, count, selfSize, retainedSize, location?}],
 *      biggestRetainers: [{id, class, selfSize, retainedSize, path}],
 *      duplicatedStrings: [{value, count, selfSize, wastedSize}]} */
bool heap_summarize(const struct heap *heap, size_t top, struct buffer *json, struct error *err);

/* Appends the members of the decoded form's summary, but for "pruned", each after a comma unless it
 * comes first. */
bool heap_summarize_for_file(const struct heap *heap, struct buffer *json, struct error *err);
