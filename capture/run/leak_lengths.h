/* Asks a page for the lengths of the collections in one heap, which its snapshots do not show. What
 * cannot be asked is left out. One thread at a time. */
#pragma once

#include "capture/sources/heap_targets.h"
#include "heap/leaks.h"

struct leak_lengths;

/* Notes the length of every array, map and set. NULL if the page does not allow that. The other
 * functions accept NULL. */
struct leak_lengths *leak_lengths_start(const struct page *page, const struct heap_target *heap,
                                        struct wait wait);

/* Measures again. With `only_growing`, forgets those that have not grown since the last time. */
void leak_lengths_measure(struct leak_lengths *lengths, bool only_growing, struct wait wait);

/* Those that are still followed, by their ids in the snapshot that was just taken. Valid until the
 * next call. */
const struct collection_lengths *leak_lengths_report(struct leak_lengths *lengths,
                                                     struct wait wait);

void leak_lengths_free(struct leak_lengths *lengths);
