/* Heap snapshots of a window or worker, taken as Chromium sends them: the text is never whole in
 * memory. */
#pragma once

#include "capture/sources/source.h"
#include "heap/heap.h"

#define HEAP_LEASE "the heap profiler"

/* Whether --heap-snapshot with this name asks for Chromium's own format, not the decoded one. */
bool heap_is_raw_name(const char *path);

/* A thread that is stuck would keep heap_capture waiting for as long as a huge heap may. */
bool heap_answers(const struct cdp_session *session, struct error *err);

/* Collects garbage, takes a snapshot and analyses it. The caller holds HEAP_LEASE. */
struct heap *heap_capture(const struct cdp_session *window, const struct progress *progress,
                          struct error *err);
