/* Places timestamped pictures on a constant-rate grid of slots. Each slot is worked out from the
 * picture's own time, so nothing drifts. Pure: no clock, no I/O. Start one as {.fps = ...}. One
 * thread at a time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define PACER_TOO_LATE (-1)

struct pacer {
    int fps;
    bool started;
    int64_t last_at_us;
    int64_t last_slot;
    int64_t settled;
};

/* Returns the slot from which the picture taken at `at_us` shows. If that is the slot of the
 * picture before, it replaces that one. A picture older than the one before is PACER_TOO_LATE. */
int64_t pacer_place(struct pacer *pacer, int64_t at_us);

/* Takes note that all pictures before `until_us` are placed, and returns how many slots can no
 * longer change. The last slot of a video that ends at `until_us` is not among them. */
int64_t pacer_settle(struct pacer *pacer, int64_t until_us);

/* The number of slots in a video of this length: at least one. */
int64_t pacer_slot_count(int fps, int64_t duration_us);

int64_t pacer_slot_time_us(int fps, int64_t slot);
