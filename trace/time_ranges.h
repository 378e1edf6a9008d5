/* Stretches of a trace's time. Start a list as {0}, and free its `items`. */
#pragma once

#include <stddef.h>

struct time_range {
    double start_us, end_us;
};

struct time_ranges {
    struct time_range *items;
    size_t count, capacity;
};

/* Appends a range, or lengthens the last one if it ends where this starts. */
void time_ranges_add(struct time_ranges *ranges, struct time_range range);

/* How much of `window` the sorted ranges cover. Adds those parts to `parts`, which may be NULL. */
double time_ranges_overlap(const struct time_ranges *ranges, struct time_range window,
                           struct time_ranges *parts);
