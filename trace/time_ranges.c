#include "trace/time_ranges.h"

#include <math.h>

#include "trace/sort.h"
#include "util/mem.h"

void time_ranges_add(struct time_ranges *ranges, struct time_range range)
{
    if (ranges->count && ranges->items[ranges->count - 1].end_us == range.start_us)
        ranges->items[ranges->count - 1].end_us = range.end_us;
    else
        VECTOR_PUSH(ranges, range);
}

double time_ranges_overlap(const struct time_ranges *ranges, struct time_range window,
                           struct time_ranges *parts)
{
    double covered_us = 0;
    size_t after = VECTOR_AFTER(ranges, window.start_us);
    for (size_t i = after ? after - 1 : 0;
         i < ranges->count && ranges->items[i].start_us < window.end_us; i++) {
        struct time_range part = {fmax(ranges->items[i].start_us, window.start_us),
                                  fmin(ranges->items[i].end_us, window.end_us)};
        if (part.end_us <= part.start_us)
            continue;
        covered_us += part.end_us - part.start_us;
        if (parts)
            time_ranges_add(parts, part);
    }
    return covered_us;
}
