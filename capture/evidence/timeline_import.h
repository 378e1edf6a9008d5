/* The rows of a timeline that are read from a run's other files, once those are whole. */
#pragma once

#include "capture/evidence/timeline.h"

bool timeline_add_requests(struct timeline *timeline, const char *har_path, struct error *err);

/* How the line that takes the blame for a long task is quoted. */
struct quoting {
    const char *root;   /* the app's folder; NULL to quote nothing */
    bool quotes_mapped; /* also from a file that only a source map names */
};

/* Tasks from `until_us` on are ours, and left out. */
bool timeline_add_long_tasks(struct timeline *timeline, const char *trace_path,
                             struct quoting quoting, int64_t until_us, struct error *err);
