/* Which stretches of a video a cut keeps, and where they land. Pure. */
#pragma once

#include "encode/video_info.h"

struct cut_plan {
    video_spans kept; /* in the source's time, in order */
    int64_t duration_us;
    int shortened_count; /* of waits */
};

/* Keeps what `info` describes, from `from_us` on. A wait is a stretch with neither a change nor a
 * sound. One that is longer than `max_wait_us`, unless that is 0, loses its middle. */
struct cut_plan cut_plan_make(const struct video_info *info, int64_t from_us, int64_t max_wait_us);

/* Where a moment of the source lands. One that is cut out lands on the cut. */
int64_t cut_plan_place(const struct cut_plan *plan, int64_t source_us);

void cut_plan_free(struct cut_plan *plan);
