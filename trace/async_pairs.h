/* Joins the begin and the end of what does not nest in a thread's spans. */
#pragma once

#include "trace/trace_file_data.h"

struct async_pair {
    const struct async_edge *begin;
    double end_us;
};

struct async_pairs {
    struct async_pair *items;
    size_t count, capacity;
};

/* Ids recur, so an end belongs to the latest open begin with its key. Sorts `edges`, and points
 * into them. Free the result's `items`. */
struct async_pairs async_pairs_find(struct async_edges *edges);
