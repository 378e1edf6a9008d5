/* Measures how fast the machine is while a page works. The cores of a shared or throttled machine
 * change their speed by half from one second to the next, and each by itself, so a benchmark before
 * the run says little. This times a few microseconds of fixed work, again and again, on whichever
 * core is running a page's main thread. */
#pragma once

#include "capture/page/page.h"
#include "util/thread.h"

/* Start one as {0}. */
struct speed_gauge {
    struct cdp *cdp;
    struct thread thread;
    atomic_bool stopping;
    double speed_sum;
    size_t sample_count;
};

/* Does nothing for a browser that we did not start, which may be on another machine. */
void speed_gauge_start(struct speed_gauge *gauge, const struct page *page);

/* Does not wait. */
void speed_gauge_stop(struct speed_gauge *gauge);

/* Ends it, and gives the mean speed in rounds of that work a microsecond, or NaN if the page was
 * never found at work. May be called again. */
double speed_gauge_finish(struct speed_gauge *gauge);
