/* The entries of an endless HAR that are worth keeping: those of the last seconds, and the load of
 * the document in which those seconds begin. One thread at a time. */
#pragma once

#include "trace/har_writer.h"
#include "util/rolling_log.h"

struct har_window {
    int64_t span_us;
    struct rolling_log recent;
    struct rolling_log load; /* of one page: what has left `recent` */
};

/* The entries wait beside `neighbour_path`, which is borrowed. */
struct har_window har_window_make(const char *neighbour_path, int64_t span_us);

/* `json` is `entry` as it is written. */
bool har_window_add(struct har_window *window, const struct har_entry *entry,
                    const struct buffer *json, struct error *err);

/* Adds to `writer` what went on from `from_us`, and the loads of the pages from `first_page` on. */
bool har_window_copy(const struct har_window *window, int64_t from_us, size_t first_page,
                     struct har_writer *writer, struct error *err);

void har_window_free(struct har_window *window);
