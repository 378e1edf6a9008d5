/* How the clocks of a browser on another host stand to ours. Start one as {0}, which is right for a
 * browser on this host. Any thread. */
#pragma once

#include "capture/cdp/cdp.h"

struct browser_clock {
    _Atomic int64_t offset_us;      /* its monotonic clock less clock_now_us() */
    _Atomic int64_t wall_offset_us; /* its wall clock less ours */
    _Atomic int64_t delay_us;       /* one way over the link */
    _Atomic int64_t measured_us;    /* when, by clock_now_us() */
};

/* Takes a few round trips to a window. One that does not answer leaves the clock as it was. */
bool browser_clock_measure(struct browser_clock *clock, const struct cdp_session *window,
                           struct wait wait, struct error *err);

/* When, by clock_now_us(), we would hear of what the browser stamped with `monotonic_us`. Logs,
 * replies and sound are timed by their arrival, so this is what lines up with them. */
int64_t browser_clock_arrival_us(const struct browser_clock *clock, int64_t monotonic_us);

/* The same for a stamp by its wall clock, in microseconds since 1970. */
int64_t browser_clock_wall_arrival_us(const struct browser_clock *clock, int64_t wall_us);
