/* The JavaScript heaps of a page: its window's, and those of workers and of other sites' frames. */
#pragma once

#include "capture/page/page.h"

struct heap_target {
    struct target target;
    char isolate_id[CDP_ID_SIZE];
    char *name; /* as a trace's threads are called: "main", "worker sort.js" */
};

struct heap_targets {
    struct heap_target *items;
    size_t count, capacity;
};

/* One target for each heap, the window first. Another that does not answer is left out, with a
 * note. */
struct heap_targets heap_targets_find(const struct page *page, struct log_queue *log_queue);

void heap_targets_free(struct heap_targets *targets);

/* Returns false if the session does not answer in time. */
bool heap_isolate_id(const struct cdp_session *session, struct wait wait, char id[CDP_ID_SIZE]);
