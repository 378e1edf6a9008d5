/* The rows of a timeline that are read from a run's other files, once those are whole. */
#pragma once

#include "capture/evidence/timeline.h"

bool timeline_add_requests(struct timeline *timeline, const char *har_path, struct error *err);

/* `root` is the app's folder, from which the line that takes the blame is quoted; or NULL.
 * Tasks from `until_us` on are ours, and left out. */
bool timeline_add_long_tasks(struct timeline *timeline, const char *trace_path, const char *root,
                             int64_t until_us, struct error *err);
